import { shortfallOf } from '../../kit/contradictions.js';
import { type IbmSnapshot, isUpgradable, type Nodes, workerIdOf } from './snapshot.js';

/** Says how IBM's records of a cluster contradict each other or its Nodes, if they do. */
export function contradictionIn(
  { cluster, workers, pools }: IbmSnapshot,
  { nodes, problem }: Nodes,
): string | undefined {
  if (!isUpgradable(cluster)) return undefined;
  const ids = new Set(workers.map(({ id }) => id));
  const strays = nodes.filter((node) => {
    const id = workerIdOf(node);
    return id !== undefined && !ids.has(id);
  });
  const counted = cluster.workerCount ?? 0;
  const poolless = workers.find(
    ({ phase, poolId }) => phase === 'deployed' && poolId && !pools.some(({ id }) => id === poolId),
  );
  return (
    shortfallOf({ noun: 'workers', listed: workers.length, counted, strays: problem ? undefined : strays }) ??
    (poolless && `it does not list the pool of worker ${poolless.id}`)
  );
}

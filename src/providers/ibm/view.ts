import { isCordoned } from '../../kubernetes/drain.js';
import { isReady } from '../../kubernetes/objects.js';
import type { ClusterView, NodeView } from '../port.js';
import {
  dateOf,
  isUnobjectionable,
  isUpgradable,
  minorsAhead,
  newerPatch,
  offerFor,
  type Reading,
  type Worker,
} from './reading.js';

export function healthOf(worker: Worker, { kubernetesProblem }: Reading): Pick<NodeView, 'health' | 'detail'> {
  const { phase, health, detail, node } = worker;
  if (phase === 'transit' || phase === 'leaving') return { health: 'unsure', detail };
  if (kubernetesProblem) {
    return {
      health: phase === 'failed' || health === 'critical' ? 'down' : health === 'normal' ? 'ready' : 'unsure',
      detail,
    };
  }
  if (!node)
    return {
      health: phase === 'failed' || health === 'critical' ? 'down' : 'unsure',
      detail: `${detail}, with no Node`,
    };
  if (!isReady(node)) return { health: 'down', detail: 'its Node is not Ready' };
  // IBM shows a cordoned worker as `warning`.
  const well = phase === 'deployed' && (isUnobjectionable(health) || (health === 'warning' && isCordoned(node)));
  return { health: well ? 'ready' : 'unsure', detail };
}

/** The operators wait for every Node, so they must not hold back the worker that is down. */
export const awaitedOperators = (reading: Reading): string | undefined =>
  reading.workers.some((worker) => healthOf(worker, reading).health === 'down')
    ? undefined
    : reading.operators.updating;

function controlPlaneOf(reading: Reading): ClusterView['controlPlane'] {
  const { unharmed, state, status } = reading.master;
  const own = { state: unharmed ? 'ready' : state, detail: status };
  const updating = own.state === 'ready' && awaitedOperators(reading);
  return updating ? { state: 'busy', detail: updating } : own;
}

function vacanciesOf({ pools, workers }: Reading): ClusterView['vacancies'] {
  // Nothing refills a zone with auto-rebalance off, and an autoscaled pool has no fixed size.
  return pools
    .filter((pool) => !pool.autoscaleEnabled)
    .flatMap((pool) =>
      (pool.zones ?? [])
        .filter((zone) => zone.autobalanceEnabled !== false)
        .flatMap((zone) => {
          const present = workers.filter((worker) => worker.poolId === pool.id && worker.zone === zone.id).length;
          // A zone's own count may be of the workers that it has, not of those that it should have.
          const length = Math.max(0, Math.max(zone.workerCount ?? 0, pool.workerCount ?? 0) - present);
          return Array.from({ length }, () => ({ pool: pool.poolName, zone: zone.id }));
        }),
    );
}

export function toView(reading: Reading): ClusterView {
  const { cluster, master, workers, pools, kubernetesProblem } = reading;
  return {
    version: master.version?.text ?? '',
    state: cluster.state ?? '',
    controlPlane: controlPlaneOf(reading),
    kubernetesProblem,
    availableVersions: minorsAhead(reading),
    endOfSupport: offerFor(reading, master.version)?.endOfSupport ?? dateOf(cluster.versionEOS),
    changes: isUpgradable(cluster) ? ['kubernetes-version', 'patch', 'image'] : [],
    pools: pools.map((pool) => ({
      name: pool.poolName,
      kind: cluster.provider ?? undefined,
      size: workers.filter((worker) => worker.poolId === pool.id).length,
      image: pool.operatingSystem || undefined,
      autoscaled: pool.autoscaleEnabled ?? false,
    })),
    nodes: workers.map((worker) => ({
      id: worker.id,
      name: worker.id,
      pool: worker.pool,
      zone: worker.zone,
      ...healthOf(worker, reading),
      version: worker.actual?.text ?? '',
      newest: newerPatch(reading, worker)?.text,
      image: worker.operatingSystem || undefined,
      incarnation: `${worker.actual?.text} ${worker.operatingSystem}`,
      kube: worker.node,
    })),
    vacancies: vacanciesOf(reading),
  };
}

import { isCordoned } from '../../../kubernetes/drain.js';
import { isReady } from '../../../kubernetes/objects.js';
import { whyNotReady } from '../../../kubernetes/readiness.js';
import { minorsOf } from '../../kit/versions.js';
import type { ClusterView, NodeView } from '../../port/index.js';
import {
  dateOf,
  isHealthy,
  isUpgradable,
  minorsAhead,
  newerPatch,
  offerFor,
  type IbmSnapshot,
  type Worker,
} from './snapshot.js';

export function healthOf(worker: Worker, { kubernetesProblem }: IbmSnapshot): Pick<NodeView, 'health' | 'detail'> {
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
  if (!isReady(node)) return { health: 'down', detail: `${whyNotReady(node)}, and IBM reports ${detail}` };
  // IBM shows a cordoned worker as `warning`.
  const well = phase === 'deployed' && (isHealthy(health) || (health === 'warning' && isCordoned(node)));
  return { health: well ? 'ready' : 'unsure', detail };
}

/** The operators wait for every Node, so waiting for them while a worker is down would never end. */
export const awaitedOperators = (snapshot: IbmSnapshot): string | undefined =>
  snapshot.workers.some((worker) => healthOf(worker, snapshot).health === 'down')
    ? undefined
    : snapshot.operators.updating;

function controlPlaneOf(snapshot: IbmSnapshot): ClusterView['controlPlane'] {
  const { unharmed, state, status } = snapshot.master;
  const own = { state: unharmed ? 'ready' : state, detail: status };
  const { updating } = snapshot.operators;
  if (own.state !== 'ready' || !updating) return own;
  return awaitedOperators(snapshot)
    ? { state: 'busy', detail: updating }
    : { ...own, detail: updating, awaitsNode: true };
}

function vacanciesOf({ pools, workers }: IbmSnapshot): ClusterView['vacancies'] {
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

export function toView(snapshot: IbmSnapshot): ClusterView {
  const { cluster, master, workers, pools, kubernetesProblem } = snapshot;
  return {
    version: master.version?.text ?? '',
    state: cluster.state ?? '',
    controlPlane: controlPlaneOf(snapshot),
    kubernetesProblem,
    availableVersions: minorsAhead(snapshot),
    offeredMinors: minorsOf(snapshot.offered.map(({ text }) => text)),
    endOfSupport: offerFor(snapshot, master.version)?.endOfSupport ?? dateOf(cluster.versionEOS),
    changes: isUpgradable(cluster) ? ['kubernetes-version', 'patch', 'image', 'recycle'] : [],
    pools: pools.map((pool) => ({
      name: pool.poolName,
      kind: cluster.provider ?? undefined,
      size: workers.filter((worker) => worker.poolId === pool.id).length,
      image: pool.operatingSystem || undefined,
      autoscaled: pool.autoscaleEnabled ?? false,
      takesSpares: !snapshot.inPlace && !pool.autoscaleEnabled,
    })),
    nodes: workers.map((worker) => ({
      id: worker.id,
      name: worker.id,
      pool: worker.pool,
      zone: worker.zone,
      ...healthOf(worker, snapshot),
      version: worker.actual?.text ?? '',
      newest: newerPatch(snapshot, worker)?.text,
      image: worker.operatingSystem || undefined,
      incarnation: `${worker.actual?.text} ${worker.operatingSystem}`,
      boot: worker.node?.status?.nodeInfo?.bootID,
      kube: worker.node,
    })),
    vacancies: vacanciesOf(snapshot),
  };
}

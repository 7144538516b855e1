import { isCordoned } from '../../kubernetes/drain.js';
import { isReady } from '../../kubernetes/objects.js';
import type { ClusterView, NodeView } from '../port.js';
import { dateOf, isUpgradable, minorsAhead, newerPatch, offerFor, type Reading, type Worker } from './reading.js';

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
  const well = phase === 'deployed' && (health === 'normal' || (health === 'warning' && isCordoned(node)));
  return { health: well ? 'ready' : 'unsure', detail };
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
          const length = Math.max(0, (zone.workerCount ?? pool.workerCount ?? 0) - present);
          return Array.from({ length }, () => ({ pool: pool.poolName, zone: zone.id }));
        }),
    );
}

export function toView(reading: Reading): ClusterView {
  const { cluster, master, workers, pools, kubernetesProblem } = reading;
  return {
    version: master.version?.text ?? '',
    state: cluster.state ?? '',
    controlPlane: { state: master.unharmed ? 'ready' : master.state, detail: master.status },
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

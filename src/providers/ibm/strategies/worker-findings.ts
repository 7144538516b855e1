import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import type { WirePool } from '../client/wire.js';
import { isSameSystem, isUnsupportedSystem } from '../operating-system.js';
import type { IbmSnapshot, Worker } from '../snapshot/snapshot.js';
import { compareMinors, parseVersion } from '../version.js';
import { type IbmStep, isWorkerStep, type WorkerStep } from './stored.js';
import { isInPlace } from './worker-steps.js';

/** Kubernetes, IBM, the autoscaler, device operators and Drover set these keys again on a new Node. */
const SYSTEM_KEYS = [
  /^(?!node-role\.|node-restriction\.)([^/]+\.)?(kubernetes\.io|k8s\.io|openshift\.io|k8s\.ovn\.org|ibm\.com|nvidia\.com|drover\.io)\//,
  /^node-role\.kubernetes\.io\/(master|control-plane|worker)$/,
  /^(arch|privateVLAN|publicVLAN|\w+ClusterAutoscaler)$/,
];

interface Planned {
  step: WorkerStep;
  worker: Worker;
}

export function autobalanceOff(pool: WirePool, { cluster }: IbmSnapshot, zone?: string | null): Finding | undefined {
  if (!pool.zones?.some(({ id, autobalanceEnabled }) => autobalanceEnabled === false && (!zone || id === zone)))
    return undefined;
  const command = `ibmcloud ks worker-pool rebalance --cluster ${cluster.id} --worker-pool ${pool.poolName}`;
  return blocker(
    'AUTOBALANCE_OFF',
    `Pool "${pool.poolName}" has auto-rebalance off, so IBM would delete a worker and create none in its place.`,
    pool.autoscaleEnabled
      ? `An autoscaled pool cannot be rebalanced. Disable it in ConfigMap kube-system/iks-ca-configmap until the upgrade has ended, and then run: ${command}`
      : `Turn it back on with: ${command}`,
  );
}

/** The pool's operating system comes only with an update or a replace onto the master's minor. */
function systemAfter({ step, worker }: Planned, pool: WirePool, { master }: IbmSnapshot): string {
  const { operatingSystem, minor, reload } = step.data;
  const wanted = parseVersion(minor);
  const keepsOwn = reload || (wanted && master.version && compareMinors(wanted, master.version) < 0);
  return operatingSystem ?? (keepsOwn ? worker.operatingSystem : (pool.operatingSystem ?? ''));
}

function unsupportedSystem(planned: Planned[], pool: WirePool, snapshot: IbmSnapshot): Finding | undefined {
  const { cluster } = snapshot;
  const isUnsupported = (system: string): boolean => isUnsupportedSystem(cluster, system);
  const kept = planned.map((one) => systemAfter(one, pool, snapshot)).find(isUnsupported);
  const system = kept ?? planned.map(({ worker }) => worker.operatingSystem).find(isUnsupported);
  if (!system) return undefined;
  const fact = `IBM Cloud does not support ${system}, which pool "${pool.poolName}" runs, and`;
  return kept
    ? blocker(
        'UNSUPPORTED_OPERATING_SYSTEM',
        `${fact} does not replace, update or reload a worker onto it.`,
        `Move the pool to ${cluster.supportedOperatingSystems?.join(' or ')} first, with an image intent or a new pool.`,
      )
    : warning(
        'UNSUPPORTED_OPERATING_SYSTEM',
        `${fact} may refuse to replace or update its workers.`,
        'If it does, move the workloads to a new pool.',
      );
}

function pendingSystem(planned: Planned[], pool: WirePool, snapshot: IbmSnapshot): Finding | undefined {
  const other = planned.find((one) => {
    const [has, gets] = [one.worker.operatingSystem, systemAfter(one, pool, snapshot)];
    return !one.step.data.operatingSystem && has && gets && !isSameSystem(has, gets);
  });
  return (
    other &&
    warning(
      'OPERATING_SYSTEM_CHANGES',
      `Pool "${pool.poolName}" is set to ${pool.operatingSystem}, so its workers on ${other.worker.operatingSystem} get that too.`,
      'If that is not meant, set the pool back with an image intent first.',
    )
  );
}

/** Lists the labels and taints of a worker's Node that its replacement would not get. */
function ownMetadata({ node }: Worker, { labels, taints }: WirePool): string[] {
  const isCustom = (key: string): boolean => !SYSTEM_KEYS.some((pattern) => pattern.test(key));
  return [
    ...Object.entries(node?.metadata.labels ?? {})
      .filter(([key, value]) => labels?.[key] !== value && isCustom(key))
      .map(([key, value]) => `${key}=${value}`),
    ...(node?.spec?.taints ?? [])
      .filter(({ key, value = '', effect }) => taints?.[key] !== `${value}:${effect}` && isCustom(key))
      .map(({ key, value = '', effect }) => `${key}=${value}:${effect}`),
  ];
}

function lostMetadata(replaced: Worker[], pool: WirePool): Finding | undefined {
  const losers = replaced.filter((worker) => ownMetadata(worker, pool).length > 0);
  if (losers.length === 0) return undefined;
  const lost = new Set(losers.flatMap((worker) => ownMetadata(worker, pool)));
  const names = losers.map(({ id }) => id);
  return warning(
    'NODE_METADATA_LOST',
    `A new worker gets only the labels and taints of pool "${pool.poolName}", so ${listSome(names, 3)} would lose ${listSome([...lost])}.`,
    'Set them on the pool with "ibmcloud ks worker-pool label set" and "taint set", unless a controller sets them again.',
  );
}

/** Checks, pool by pool, what taking down the planned workers would lose, and what IBM would refuse. */
export function reviewWorkers(steps: IbmStep[], snapshot: IbmSnapshot): Finding[] {
  const workers = new Map(snapshot.workers.map((worker) => [worker.id, worker]));
  const all = steps.filter(isWorkerStep).flatMap((step): Planned[] => {
    const worker = workers.get(step.node ?? '');
    return worker ? [{ step, worker }] : [];
  });
  return snapshot.pools.flatMap((pool) => {
    const planned = all.filter(({ worker }) => worker.poolId === pool.id);
    const replaced = new Set(planned.filter(({ step }) => !isInPlace(step, snapshot)).map(({ worker }) => worker));
    return [
      replaced.size > 0 ? autobalanceOff(pool, snapshot) : undefined,
      unsupportedSystem(planned, pool, snapshot),
      pendingSystem(planned, pool, snapshot),
      lostMetadata([...replaced], pool),
    ].flatMap((finding) => finding ?? []);
  });
}

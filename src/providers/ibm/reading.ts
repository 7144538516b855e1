import type { KubeNode } from '../../kubernetes/objects.js';
import { parseVersion, parseVersionField, type Version } from './version.js';
import type { WireCluster, WirePool, WireVersions, WireWorker } from './wire.js';

export interface Records {
  cluster: WireCluster;
  workers: WireWorker[];
  pools: WirePool[];
  versions: WireVersions;
}

export interface Master {
  version: Version | undefined;
  state: 'ready' | 'busy' | 'failed';
  status: string;
  /** Tells one failure from the next, even where the text is the same. */
  stamp: string;
}

export interface Worker {
  id: string;
  poolId: string;
  pool: string;
  zone: string;
  phase: 'deployed' | 'transit' | 'leaving' | 'failed';
  health: string;
  detail: string;
  actual: Version | undefined;
  desired: Version | undefined;
  /** The newest worker fix pack of the master's minor. */
  target: Version | undefined;
  operatingSystem: string;
  node: KubeNode | undefined;
}

/** IBM's records and the cluster's Nodes, joined. */
export interface Reading {
  cluster: WireCluster;
  master: Master;
  workers: Worker[];
  pools: WirePool[];
  offered: Version[];
  kubernetesProblem: string | undefined;
}

const WORKER_ID_LABEL = 'ibm-cloud.kubernetes.io/worker-id';

function readMaster(cluster: WireCluster): Master {
  const field = (key: keyof NonNullable<WireCluster['lifecycle']>): string =>
    cluster.lifecycle?.[key] || cluster[key] || '';
  const { running, pending } = parseVersionField(cluster.masterKubeVersion);
  const [state, status] = [field('masterState'), field('masterStatus')];
  // A failure may also leave the master `deployed`, and show only in the status text.
  const failed =
    /^update_(failed|cancell?ed)$/.test(state) ||
    (state === 'deployed' && /^Version update (failed|cancell?ed)/.test(status));
  const ready =
    state === 'deployed' && status === 'Ready' && !pending && !['error', 'unavailable'].includes(field('masterHealth'));
  return {
    version: running,
    state: failed ? 'failed' : ready ? 'ready' : 'busy',
    status: status === 'Ready' && !ready ? `${state}, health ${field('masterHealth')}` : status || state,
    stamp: `${state} ${status} ${field('masterStatusModifiedDate')}`,
  };
}

function phaseOf({ lifecycle, kubeVersion }: WireWorker): Worker['phase'] {
  const state = lifecycle?.actualState ?? '';
  if (lifecycle?.desiredState === 'deleted' || /^(undeploy|delet)/.test(state)) return 'leaving';
  if (state.endsWith('_failed')) return 'failed';
  return state === 'deployed' && !lifecycle?.pendingOperation && !parseVersionField(kubeVersion?.actual).pending
    ? 'deployed'
    : 'transit';
}

/** By worker id. Addresses are reused, so a name counts only for a Node that carries no id. */
function indexNodes(nodes: KubeNode[]): Map<string, KubeNode> {
  const idOf = ({ metadata, spec }: KubeNode): string | undefined =>
    metadata.labels?.[WORKER_ID_LABEL] ??
    (spec?.providerID?.startsWith('ibm://') ? spec.providerID.split('/').at(-1) : undefined);
  return new Map(nodes.map((node) => [idOf(node) ?? node.metadata.name, node]));
}

function readWorker(worker: WireWorker, pools: WirePool[], nodes: Map<string, KubeNode>): Worker {
  const { id, lifecycle, kubeVersion, health, networkInterfaces, networkInformation } = worker;
  const address =
    (networkInterfaces?.find(({ primary }) => primary) ?? networkInterfaces?.[0])?.ipAddress ??
    networkInformation?.privateIP;
  const pool =
    pools.find((known) => known.id === worker.poolID) ?? pools.find((known) => known.poolName === worker.poolName);
  return {
    id,
    poolId: pool?.id ?? worker.poolID ?? '',
    pool: pool?.poolName ?? worker.poolName ?? '',
    zone: worker.location ?? '',
    phase: phaseOf(worker),
    health: health?.state ?? '',
    detail: [lifecycle?.actualState, lifecycle?.message, health?.state].filter(Boolean).join(', '),
    actual: parseVersionField(kubeVersion?.actual).running,
    desired: parseVersion(kubeVersion?.desired?.split('-->').at(-1)),
    target: parseVersion(kubeVersion?.target?.split('-->').at(-1)),
    operatingSystem: lifecycle?.actualOperatingSystem ?? '',
    node: nodes.get(id) ?? nodes.get(address ?? ''),
  };
}

export function toReading(
  { cluster, workers, pools, versions }: Records,
  nodes: KubeNode[],
  kubernetesProblem?: string,
): Reading {
  const byWorker = indexNodes(nodes);
  const order = ({ pool, zone, id }: Worker): string => `${pool}\n${zone}\n${id}`;
  return {
    cluster,
    master: readMaster(cluster),
    workers: workers
      .filter(({ lifecycle }) => lifecycle?.actualState !== 'deleted')
      .map((worker) => readWorker(worker, pools, byWorker))
      .sort((a, b) => (order(a) < order(b) ? -1 : 1)),
    pools,
    offered: (versions[cluster.type || 'kubernetes'] ?? []).flatMap(
      ({ major, minor, patch }) => parseVersion(`${major}.${minor}.${patch}`) ?? [],
    ),
    kubernetesProblem,
  };
}

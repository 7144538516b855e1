import { minorOf } from '../../../contract/versions.js';
import type { KubernetesClient } from '../../../kubernetes/client.js';
import type { NodesRead } from '../../../kubernetes/node-watch.js';
import type { KubeNode } from '../../../kubernetes/objects.js';
import { compareVersions } from '../../kit/versions.js';
import type { WireAddon, WireCluster, WirePool, WireVersions, WireWorker } from '../client/wire.js';
import { compareMinors, parseVersion, parseVersionField, type Version } from '../version.js';
import { type ClusterVersion, type Operators, readOperators } from './operators.js';

export interface Records {
  cluster: WireCluster;
  workers: WireWorker[];
  pools: WirePool[];
  versions: WireVersions;
  /** The add-ons are read only for a plan. */
  addons?: WireAddon[] | { problem: string };
}

export interface Nodes extends NodesRead {
  /** Only OpenShift has a ClusterVersion. */
  clusterVersion?: ClusterVersion;
  client?: KubernetesClient;
  problem?: string;
}

interface Master {
  version: Version | undefined;
  state: 'ready' | 'busy' | 'failed';
  status: string;
  /** An idle master can show a notice in place of `Ready`, such as one about high memory use. */
  notice: string | undefined;
  /** Tells one failure from the next, even where the text is the same. */
  stamp: string;
  unsupported: boolean;
  /** Its last update was cancelled or rolled back, and it runs well on the old version. */
  unharmed: boolean;
}

/** An offer is the newest master patch that IBM has for a minor. */
interface Offer extends Version {
  endOfSupport: string | undefined;
}

export interface Worker {
  id: string;
  poolId: string;
  pool: string;
  zone: string;
  phase: 'deployed' | 'transit' | 'leaving' | 'failed';
  /** IBM does not document a closed set of values for this. */
  health: string;
  detail: string;
  actual: Version | undefined;
  desired: Version | undefined;
  /** IBM names the newest worker fix pack of the master's minor here. */
  target: Version | undefined;
  operatingSystem: string;
  bareMetal: boolean;
  node: KubeNode | undefined;
}

/** Joins IBM's records with the cluster's Nodes. */
export interface IbmSnapshot {
  cluster: WireCluster;
  openShift: boolean;
  /** Classic workers are reimaged; those on VPC are replaced. */
  inPlace: boolean;
  master: Master;
  operators: Operators;
  workers: Worker[];
  pools: WirePool[];
  offered: Offer[];
  /** Maps each minor to the newest version that a worker runs. */
  newestInUse: Map<string, Version>;
  addons: Records['addons'];
  kubernetesProblem: string | undefined;
}

const WORKER_ID_LABEL = 'ibm-cloud.kubernetes.io/worker-id';

export const isUpgradable = ({ provider }: WireCluster): boolean => provider === 'vpc-gen2' || provider === 'classic';

export const versionOf = (worker: Worker): Version | undefined => worker.actual ?? worker.desired;

/** The result differs after each restart of the machine. */
export const bootOf = ({ metadata, status }: KubeNode): string =>
  [metadata.uid, status?.nodeInfo?.bootID, status?.nodeInfo?.kubeletVersion].join(' ');

export const dateOf = (text: string | null | undefined): string | undefined => /^\d{4}-\d\d-\d\d/.exec(text ?? '')?.[0];

/** Spells a minor as IBM's API and Terraform want it. */
export const spellMinor = ({ openShift }: IbmSnapshot, minor: string): string =>
  openShift ? `${minor}_openshift` : minor;

export const offerFor = ({ offered }: IbmSnapshot, version: Version | undefined): Offer | undefined =>
  version && offered.find((offer) => compareMinors(offer, version) === 0);

/** Lists the offered minors, starting with the master's own. */
export const minorsAhead = ({ offered, master }: IbmSnapshot): string[] =>
  offered
    .filter((version) => !master.version || compareMinors(version, master.version) >= 0)
    .sort(compareMinors)
    .map(({ text }) => minorOf(text));

/** Gives the version that this worker would get on that minor. IBM names the fix pack only for the master's minor. */
export function newestFor(snapshot: IbmSnapshot, { target }: Worker, minor: Version): Version | undefined {
  if (target && compareMinors(target, minor) === 0) return target;
  const [offer, inUse] = [offerFor(snapshot, minor), snapshot.newestInUse.get(minorOf(minor.text))];
  // The list of offers can trail what workers get.
  return offer && inUse && compareVersions(inUse.text, offer.text) > 0 ? inUse : offer;
}

/** Any other health counts as good, because a value such as `unsupported` is about the worker's version. */
export const isHealthy = (health: string): boolean =>
  !['', 'pending', 'unknown', 'warning', 'critical'].includes(health);

/** Gives the newest patch of the worker's own minor, if the worker does not run it yet. */
export function newerPatch(snapshot: IbmSnapshot, worker: Worker): Version | undefined {
  const version = versionOf(worker);
  if (!version) return undefined;
  const newest = newestFor(snapshot, worker, version);
  return newest && compareVersions(newest.text, version.text) > 0 ? newest : undefined;
}

function readMaster(cluster: WireCluster): Master {
  const field = (key: keyof NonNullable<WireCluster['lifecycle']>): string =>
    cluster.lifecycle?.[key] || cluster[key] || '';
  const { running, pending } = parseVersionField(cluster.masterKubeVersion);
  const [state, status] = [field('masterState'), field('masterStatus')];
  // A failure may also leave the master `deployed`, and show only in the status text.
  const failed =
    /^update_(failed|cancell?ed)$/.test(state) ||
    (state === 'deployed' && /^Version update (failed|cancell?ed)/.test(status));
  const health = field('masterHealth');
  // Any other text is a standing notice, which a healthy master can show for good.
  const isWorking = /requested|in progress/i.test(status);
  const notice = status && status !== 'Ready' ? status : undefined;
  const ready = state === 'deployed' && !isWorking && !pending && !['error', 'unavailable'].includes(health);
  return {
    version: running,
    state: failed ? 'failed' : ready ? 'ready' : 'busy',
    status:
      ready || failed || isWorking
        ? status || state
        : [state, health && `health ${health}`, notice].filter(Boolean).join(', '),
    notice: ready && !failed ? notice : undefined,
    stamp: `${state} ${status} ${field('masterStatusModifiedDate')}`,
    unharmed: failed && state !== 'update_failed' && !pending && ['normal', 'unsupported'].includes(health),
    unsupported: cluster.state === 'unsupported' || health === 'unsupported',
  };
}

function phaseOf({ lifecycle, kubeVersion }: WireWorker): Worker['phase'] {
  const state = lifecycle?.actualState ?? '';
  // `undeploying` and `undeployed` are the first states of a reload, and say nothing about a removal.
  if (lifecycle?.desiredState === 'deleted' || state.startsWith('delet')) return 'leaving';
  if (state.endsWith('_failed')) return 'failed';
  return state === 'deployed' && !lifecycle?.pendingOperation && !parseVersionField(kubeVersion?.actual).pending
    ? 'deployed'
    : 'transit';
}

export const workerIdOf = ({ metadata, spec }: KubeNode): string | undefined =>
  metadata.labels?.[WORKER_ID_LABEL] ??
  (spec?.providerID?.startsWith('ibm://') ? spec.providerID.split('/').at(-1) : undefined);

/** Indexes Nodes by worker id. Addresses are reused, so a Node's name counts only if it carries no id. */
function indexNodes(nodes: KubeNode[]): Map<string, KubeNode> {
  return new Map(nodes.map((node) => [workerIdOf(node) ?? node.metadata.name, node]));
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
    operatingSystem:
      lifecycle?.actualOperatingSystem || (phaseOf(worker) !== 'deployed' && lifecycle?.desiredOperatingSystem) || '',
    bareMetal: /\bmetal\b/.test(worker.flavor ?? ''),
    node: nodes.get(id) ?? nodes.get(address ?? ''),
  };
}

export function toSnapshot(
  { cluster, workers, pools, versions, addons }: Records,
  { nodes, clusterVersion, problem: kubernetesProblem }: Nodes,
): IbmSnapshot {
  const byWorker = indexNodes(nodes);
  const order = ({ pool, zone, id }: Worker): string => `${pool}\n${zone}\n${id}`;
  const master = readMaster(cluster);
  const listed = workers
    .filter(({ lifecycle }) => lifecycle?.actualState !== 'deleted')
    .map((worker) => readWorker(worker, pools, byWorker))
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
  const inUse = listed.flatMap(({ actual }) => actual ?? []).sort((a, b) => compareVersions(a.text, b.text));
  return {
    cluster,
    openShift: cluster.type === 'openshift',
    inPlace: cluster.provider === 'classic',
    master,
    operators: readOperators(clusterVersion, master.version),
    workers: listed,
    pools,
    offered: (versions[cluster.type === 'openshift' ? 'openshift' : 'kubernetes'] ?? []).flatMap(
      ({ major, minor, patch, end_of_service }) => {
        const version = parseVersion(`${major}.${minor}.${patch}`);
        return version ? { ...version, endOfSupport: dateOf(end_of_service) } : [];
      },
    ),
    newestInUse: new Map(inUse.map((version) => [minorOf(version.text), version])),
    addons,
    kubernetesProblem,
  };
}

import { minorOf, OPERATING_SYSTEMS } from './catalogue.js';
import type { SimIksCluster, SimPool, SimWorker } from './cluster.js';

const ibmDate = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, '+0000');

export function clusterSummary(cluster: SimIksCluster): object {
  const { id, name, provider, type, resourceGroup, master, pendingForm, releases } = cluster;
  const masterKubeVersion = master.movingTo
    ? pendingForm.replace('A', master.version).replace('B', master.movingTo)
    : master.version;
  return {
    id,
    name,
    region: 'eu-de',
    resourceGroup,
    provider,
    type,
    state: master.movingTo ? 'updating' : releases.has(minorOf(master.version)) ? 'normal' : 'unsupported',
    status: 'All Workers Normal',
    workerCount: cluster.liveWorkers.length,
    masterKubeVersion,
    targetVersion: master.version,
    versionEOS: releases.get(minorOf(master.version))?.endOfService ?? '',
  };
}

export function clusterDetail(cluster: SimIksCluster, origin: string): object {
  const { state, status, statusAt } = cluster.master;
  const lifecycle = {
    masterState: state,
    masterStatus: status,
    masterHealth: 'normal',
    masterStatusModifiedDate: ibmDate(statusAt),
  };
  const url = (kind: 'public' | 'private'): string =>
    cluster.endpoints.includes(kind) ? kubeUrl(cluster, origin, kind) : '';
  return {
    ...clusterSummary(cluster),
    addons: null,
    disableAutoUpdate: false,
    supportedOperatingSystems: OPERATING_SYSTEMS[cluster.type],
    lifecycle,
    serviceEndpoints: {
      publicServiceEndpointEnabled: url('public') !== '',
      publicServiceEndpointURL: url('public'),
      privateServiceEndpointEnabled: url('private') !== '',
      privateServiceEndpointURL: url('private'),
    },
  };
}

export const kubeUrl = ({ id }: SimIksCluster, origin: string, kind: 'public' | 'private'): string =>
  `${origin}/iks${kind === 'private' ? '-private' : ''}/${id}`;

function shownHealth({ kube }: SimIksCluster, { ip, health }: SimWorker): string {
  const node = kube.nodes.get(ip);
  return health !== 'normal' || !node
    ? health
    : !node.ready
      ? 'critical'
      : node.spec.unschedulable
        ? 'warning'
        : health;
}

const shownVersion = ({ pendingForm }: SimIksCluster, { actual, desired }: SimWorker): string =>
  actual && actual !== desired ? pendingForm.replace('A', actual).replace('B', desired) : actual;

export function workerShape(cluster: SimIksCluster, worker: SimWorker): object {
  const { id, pool, zone, ip, state, actual, desired, operatingSystem } = worker;
  const health = shownHealth(cluster, worker);
  return {
    id,
    provider: cluster.provider,
    flavor: 'bx2.4x16',
    location: zone,
    poolID: pool.id,
    poolName: pool.name,
    health: { state: health, message: health === 'normal' ? 'Ready' : '' },
    kubeVersion: {
      actual: shownVersion(cluster, worker),
      desired,
      target: cluster.newestWorker(),
      eos: '',
      masterEOS: '',
    },
    lifecycle: {
      actualState: state,
      desiredState: 'deployed',
      pendingOperation: '',
      message: '',
      actualOperatingSystem: actual && operatingSystem,
      desiredOperatingSystem: pool.operatingSystem,
    },
    ...(cluster.provider === 'vpc-gen2'
      ? { networkInterfaces: [{ ipAddress: ip, primary: true }] }
      : { networkInformation: { privateIP: ip, privateVLAN: '2200001', publicIP: '', publicVLAN: '' } }),
  };
}

/** Version 1 mixes the lifecycle and the health in one `state`. */
export function workerShapeV1(cluster: SimIksCluster, worker: SimWorker): object {
  const state = (worker.state === 'deployed' && shownHealth(cluster, worker)) || worker.state;
  return {
    id: worker.id,
    state,
    status: state === 'normal' ? 'Ready' : '',
    kubeVersion: shownVersion(cluster, worker),
    targetVersion: cluster.newestWorker(),
    location: worker.zone,
    poolid: worker.pool.id,
    poolName: worker.pool.name,
    machineType: 'b3c.4x16',
    privateIP: worker.ip,
    publicIP: '',
  };
}

export const poolShape = ({ provider }: SimIksCluster, pool: SimPool): object => ({
  id: pool.id,
  poolName: pool.name,
  provider,
  flavor: 'bx2.4x16',
  workerCount: pool.perZone,
  isBalanced: true,
  autoscaleEnabled: pool.autoscale,
  operatingSystem: pool.operatingSystem,
  labels: {},
  taints: null,
  lifecycle: { desiredState: 'active', actualState: '' },
  zones: pool.zones.map((id) => ({
    id,
    workerCount: pool.perZone,
    autobalanceEnabled: pool.autobalance,
    messages: null,
  })),
});

import { minorOf } from './catalogue.js';
import type { SimIksCluster } from './cluster.js';
import type { SimPool, SimWorker } from './spec.js';
import type { Endpoint } from './endpoints.js';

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
    masterStatus: status === 'Ready' ? (cluster.notice ?? status) : status,
    masterHealth: cluster.releases.has(minorOf(cluster.master.version)) ? 'normal' : 'unsupported',
    masterStatusModifiedDate: ibmDate(statusAt),
  };
  const url = (endpoint: Endpoint): string => cluster.endpoints.url(endpoint, origin);
  return {
    ...clusterSummary(cluster),
    addons: null,
    disableAutoUpdate: false,
    supportedOperatingSystems: cluster.supportedSystems,
    caCertRotationStatus: { status: cluster.caRotation, actionTriggerDate: '', actionCompletedDate: '' },
    virtualPrivateEndpointURL: url('vpe'),
    lifecycle,
    serviceEndpoints: {
      publicServiceEndpointEnabled: url('public') !== '',
      publicServiceEndpointURL: url('public'),
      privateServiceEndpointEnabled: url('private') !== '',
      privateServiceEndpointURL: url('private'),
    },
  };
}

function shownHealth({ kube, releases }: SimIksCluster, { ip, health, actual }: SimWorker): string {
  const node = kube.nodes.get(ip);
  if (health !== 'normal' || !node) return health;
  if (!releases.has(minorOf(actual))) return 'unsupported';
  return !node.ready ? 'critical' : node.spec.unschedulable ? 'warning' : health;
}

const shownVersion = ({ pendingForm }: SimIksCluster, { actual, desired }: SimWorker): string =>
  actual && actual !== desired ? pendingForm.replace('A', actual).replace('B', desired) : actual;

export function workerShape(cluster: SimIksCluster, worker: SimWorker): object {
  const { id, pool, zone, ip, state, actual, desired, operatingSystem } = worker;
  const health = shownHealth(cluster, worker);
  return {
    id,
    provider: cluster.provider,
    flavor: pool.flavor,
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

export const poolShape = ({ provider, zonesCountAttached, liveWorkers }: SimIksCluster, pool: SimPool): object => ({
  id: pool.id,
  poolName: pool.name,
  provider,
  flavor: pool.flavor,
  workerCount: pool.perZone,
  isBalanced: true,
  autoscaleEnabled: pool.autoscale,
  operatingSystem: pool.operatingSystem,
  labels: pool.labels,
  taints: Object.keys(pool.taints).length > 0 ? pool.taints : null,
  lifecycle: { desiredState: 'active', actualState: '' },
  zones: pool.zones.map((id) => ({
    id,
    workerCount: zonesCountAttached
      ? liveWorkers.filter((worker) => worker.pool === pool && worker.zone === id).length
      : pool.perZone,
    autobalanceEnabled: pool.autobalance,
    messages: null,
  })),
});

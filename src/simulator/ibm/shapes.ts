import type { SimIksCluster, SimPool, SimWorker } from './cluster.js';

const ibmDate = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, '+0000');

export function clusterSummary(cluster: SimIksCluster): object {
  const { id, name, resourceGroup, master, pendingForm } = cluster;
  const masterKubeVersion = master.movingTo
    ? pendingForm.replace('A', master.version).replace('B', master.movingTo)
    : master.version;
  return {
    id,
    name,
    region: 'eu-de',
    resourceGroup,
    provider: 'vpc-gen2',
    type: 'kubernetes',
    state: master.movingTo ? 'updating' : 'normal',
    status: 'All Workers Normal',
    workerCount: cluster.liveWorkers.length,
    masterKubeVersion,
    targetVersion: master.version,
    versionEOS: '',
  };
}

export function clusterDetail(cluster: SimIksCluster): object {
  const { state, status, statusAt } = cluster.master;
  const lifecycle = {
    masterState: state,
    masterStatus: status,
    masterHealth: 'normal',
    masterStatusModifiedDate: ibmDate(statusAt),
  };
  return { ...clusterSummary(cluster), addons: null, disableAutoUpdate: false, lifecycle };
}

export function workerShape(
  cluster: SimIksCluster,
  { id, pool, zone, ip, state, health, actual, desired }: SimWorker,
): object {
  const node = cluster.kube.nodes.get(ip);
  const shown =
    health !== 'normal' || !node ? health : !node.ready ? 'critical' : node.spec.unschedulable ? 'warning' : health;
  const system = 'UBUNTU_24_64';
  return {
    id,
    provider: 'vpc-gen2',
    flavor: 'bx2.4x16',
    location: zone,
    poolID: pool.id,
    poolName: pool.name,
    health: { state: shown, message: shown === 'normal' ? 'Ready' : '' },
    kubeVersion: { actual, desired, target: cluster.newestWorker(), eos: '', masterEOS: '' },
    lifecycle: {
      actualState: state,
      desiredState: 'deployed',
      pendingOperation: '',
      message: '',
      actualOperatingSystem: actual && system,
      desiredOperatingSystem: system,
    },
    networkInterfaces: [{ ipAddress: ip, primary: true }],
  };
}

export const poolShape = ({ id, name, zones, perZone, autobalance, autoscale }: SimPool): object => ({
  id,
  poolName: name,
  provider: 'vpc-gen2',
  flavor: 'bx2.4x16',
  workerCount: perZone,
  isBalanced: true,
  autoscaleEnabled: autoscale,
  operatingSystem: 'UBUNTU_24_64',
  labels: {},
  taints: null,
  lifecycle: { desiredState: 'active', actualState: '' },
  zones: zones.map((zone) => ({ id: zone, workerCount: perZone, autobalanceEnabled: autobalance, messages: null })),
});

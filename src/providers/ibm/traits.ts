import type { Change } from '../../contract/changes.js';
import type { Traits } from '../port/index.js';

export const IBM_CLUSTER_TYPES = ['iks', 'roks', 'satellite'];

export const ibmTraits = (clusterType: string, change: Change['type']): Traits => ({
  typicalMinutes: clusterType === 'iks' ? { controlPlane: 45, node: 15 } : { controlPlane: 60, node: 30 },
  capacity: 'delete-first',
  erasesDisks: true,
  drain: 'required',
  parallel: true,
  installsNewestPatch: ['patch', 'kubernetes-version', 'recycle', 'combined'].includes(change),
  autoscalerHint: 'IBM advises disabling the pool in ConfigMap kube-system/iks-ca-configmap and rebalancing it first.',
});

import type { Traits } from '../../port/index.js';

/** Nothing lists the versions of EKS, so this keeps a typo from starting an upgrade through many minors. */
export const EKS_MINORS_AT_ONCE = 3;

export const hostedTraits = (clusterType: string): Traits => ({
  typicalMinutes: { controlPlane: 30, node: 45 },
  capacity: 'surge',
  erasesDisks: true,
  drain: 'cloud',
  parallel: false,
  minorsAtOnce: clusterType === 'eks' ? EKS_MINORS_AT_ONCE : undefined,
  takesLaunchTemplate: clusterType === 'eks',
});

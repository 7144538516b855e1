import type { Traits } from '../../port/index.js';

export const hostedTraits = (clusterType: string): Traits => ({
  typicalMinutes: { controlPlane: 30, node: 45 },
  capacity: 'surge',
  erasesDisks: true,
  drain: 'cloud',
  parallel: false,
  takesLaunchTemplate: clusterType === 'eks',
});

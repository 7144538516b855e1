import type { Change } from '../contract/changes.js';
import type { ClusterRef } from '../contract/cluster.js';
import { IBM_CLUSTER_TYPES, ibmTraits } from './ibm/traits.js';
import type { Step, Traits } from './port/index.js';
import { hostedTraits } from './rancher/hosted/traits.js';
import { RKE2_CLUSTER_TYPES, rke2Traits } from './rancher/rke2/traits.js';

export { misfitOf } from './fit.js';

/** It needs no connection, so that a forecast also works while the provider is down. */
export function traitsOf({ provider }: Pick<ClusterRef, 'provider'>, change: Change['type']): Traits {
  if (IBM_CLUSTER_TYPES.includes(provider)) return ibmTraits(provider, change);
  return RKE2_CLUSTER_TYPES.includes(provider) ? rke2Traits(provider, change) : hostedTraits(provider);
}

/** The steps of a combined change that replace nodes have the traits of an image change, whatever its other steps do. */
export function traitsOfSteps(cluster: Pick<ClusterRef, 'provider'>, change: Change['type'], steps: Step[]): Traits {
  const replaces = steps.every(({ kind, action }) => kind !== 'node' || action === 'replace');
  return traitsOf(cluster, change === 'combined' && replaces ? 'image' : change);
}

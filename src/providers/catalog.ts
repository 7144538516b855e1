import type { Change } from '../contract/changes.js';
import type { ClusterRef } from '../contract/cluster.js';
import { IBM_CLUSTER_TYPES, ibmTraits } from './ibm/traits.js';
import type { Traits } from './port/index.js';
import { hostedTraits } from './rancher/hosted/traits.js';
import { RKE2_CLUSTER_TYPES, rke2Traits } from './rancher/rke2/traits.js';

/** It needs no connection, so that a forecast also works while the provider is down. */
export function traitsOf({ provider }: Pick<ClusterRef, 'provider'>, change: Change['type']): Traits {
  if (IBM_CLUSTER_TYPES.includes(provider)) return ibmTraits(provider, change);
  return RKE2_CLUSTER_TYPES.includes(provider) ? rke2Traits(provider, change) : hostedTraits(provider);
}

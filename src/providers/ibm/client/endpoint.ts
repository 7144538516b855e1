import { KubernetesError } from '../../../kubernetes/client.js';
import type { IbmConnection } from './connection.js';
import type { WireCluster } from './wire.js';

const privateUrlOf = ({ serviceEndpoints, privateServiceEndpointURL }: WireCluster): string =>
  serviceEndpoints?.privateServiceEndpointURL || privateServiceEndpointURL || '';

/** Tells which of the cluster's private addresses this is, if it is one. */
export function endpointAt(server: string, cluster: WireCluster): 'private' | 'vpe' | undefined {
  const is = (url: string | null | undefined): boolean => url?.replace(/\/+$/, '') === server;
  return is(privateUrlOf(cluster)) ? 'private' : is(cluster.virtualPrivateEndpointURL) ? 'vpe' : undefined;
}

/**
 * Chooses the address of the Kubernetes API, given the one in IBM's kubeconfig. Drover does not ask IBM for a private
 * kubeconfig, because that call also rewrites the cluster's RBAC.
 */
export function chooseServer(given: string, cluster: WireCluster, { endpointType = 'public' }: IbmConnection): string {
  if (endpointType === 'public') return given;
  const hasPublic = cluster.serviceEndpoints?.publicServiceEndpointEnabled ?? cluster.publicServiceEndpointEnabled;
  // On OpenShift this is a second name of the private endpoint, which has a publicly trusted certificate.
  if (endpointType === 'private' && hasPublic === false && endpointAt(given, cluster) !== 'vpe') return given;
  const url = endpointType === 'vpe' ? cluster.virtualPrivateEndpointURL : privateUrlOf(cluster);
  if (url) return url;
  const lacking = endpointType === 'vpe' ? 'VPE gateway' : 'private endpoint';
  throw new KubernetesError(`the connection says endpointType: ${endpointType}, and the cluster has no ${lacking}`);
}

import { KubernetesError } from '../../../kubernetes/client.js';
import type { IbmConnection } from './connection.js';
import type { WireCluster } from './wire.js';

const privateUrlOf = ({ serviceEndpoints, privateServiceEndpointURL }: WireCluster): string =>
  serviceEndpoints?.privateServiceEndpointURL || privateServiceEndpointURL || '';

/** Which of the addresses in IBM's record of the cluster this is, if it is a private one. */
export function endpointAt(server: string, cluster: WireCluster): 'private' | 'vpe' | undefined {
  const is = (url: string | null | undefined): boolean => url?.replace(/\/+$/, '') === server;
  return is(privateUrlOf(cluster)) ? 'private' : is(cluster.virtualPrivateEndpointURL) ? 'vpe' : undefined;
}

/**
 * The address of the Kubernetes API, given the one in IBM's kubeconfig.
 * IBM's call for a private kubeconfig also rewrites the cluster's RBAC, so the address is chosen here.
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

import type { ClusterRef } from '../../../contract/cluster.js';
import type { Focus, ListedCluster, Observation, Outcome } from '../../port.js';
import type { RancherApi } from '../api.js';
import type { ApiWrite } from '../writes.js';

/** The EKS, AKS and GKE clusters of one Rancher server. */
export class HostedClusters {
  constructor(private readonly api: RancherApi) {}

  list(): Promise<ListedCluster[]> {
    return Promise.resolve([]);
  }

  observe({ name }: ClusterRef, _focus: Focus): Promise<Observation> {
    return Promise.reject(this.api.gone(name));
  }

  send(_cluster: ClusterRef, write: ApiWrite, notAfter: number): Promise<Outcome> {
    return this.api.send(write, notAfter);
  }
}

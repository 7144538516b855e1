import type { HttpAnswer } from '../../../platform/transport.js';
import { json, type SimRequest } from '../../world.js';
import type { RancherServer } from '../server.js';
import { SimHostedCluster } from './cluster.js';
import { builtInClusters, type HostedSpec } from './spec.js';

/** Holds the EKS, AKS and GKE clusters of a site. */
export class SimHosted {
  /** The keys are management cluster ids. */
  readonly clusters = new Map<string, SimHostedCluster>();
  /** The token may read the cloud credentials. Without that, a version list needs `update` on a cluster that uses one. */
  readsCredentials = false;
  /** Rancher's proxy lets no request for a management cluster through without `get` on the cluster `local`. */
  getsLocalCluster = true;

  constructor(readonly site: RancherServer) {
    site.store.watch((object) => {
      const cluster = this.clusters.get(object.metadata.name);
      if (cluster?.object === object) cluster.notice();
    });
    site.routes.push((request, cluster) => this.serve(request, cluster));
  }

  /** Adds a cluster that is settled and healthy. */
  add(spec: HostedSpec): SimHostedCluster {
    const cluster = new SimHostedCluster(spec, this.site);
    this.clusters.set(cluster.id, cluster);
    this.site.downstream.set(cluster.id, cluster.cloud.kube);
    return cluster;
  }

  addBuiltInFleet(): void {
    for (const spec of builtInClusters()) this.add(spec);
  }

  cluster(name: string): SimHostedCluster {
    const cluster = [...this.clusters.values()].find(({ object }) => object.spec.displayName === name);
    if (!cluster) throw new Error(`The simulator has no EKS, AKS or GKE cluster ${name}.`);
    return cluster;
  }

  private serve(request: SimRequest, id: string | undefined): HttpAnswer | undefined {
    const { path } = request;
    if (id === undefined) return this.versions(request);
    if (id === 'local' && !this.getsLocalCluster && path.startsWith('/apis/management.cattle.io/v3/clusters'))
      return { status: 403, headers: {}, body: '' };
    if (id === 'local') this.clusters.get(path.split('/').at(-1) ?? '')?.wake();
    const cloud = this.clusters.get(id)?.cloud;
    return path === '/version' && cloud?.kube.reachable
      ? json(200, { gitVersion: cloud.gitVersionOf(cloud.version) })
      : undefined;
  }

  private versions({ path, query }: SimRequest): HttpAnswer | undefined {
    const provider = /^\/meta\/(aks|gke)Versions$/.exec(path)?.[1];
    if (!provider) return undefined;
    const needed = provider === 'aks' ? ['cloudCredentialId', 'region'] : ['cloudCredentialId', 'projectId'];
    const missing = needed.find((name) => !query.get(name));
    if (missing) return json(400, { error: `${missing} is required` });
    if (!this.mayUseCredential(provider, query.get('clusterID')))
      return json(422, { error: 'cloud credential not found' });
    const clouds = [...this.clusters.values()].map(({ cloud }) => cloud).filter((cloud) => cloud.provider === provider);
    const versions = [...new Set(clouds.flatMap(({ listed }) => listed))];
    return json(200, provider === 'aks' ? versions : { validMasterVersions: versions, validNodeVersions: versions });
  }

  /** Only for GKE does Rancher search for the cluster itself. */
  private mayUseCredential(provider: string, clusterId: string | null): boolean {
    if (this.readsCredentials) return true;
    const isNamed = clusterId ? this.clusters.get(clusterId)?.cloud.provider === provider : provider === 'gke';
    return isNamed && !this.site.denied.has('update clusters.management.cattle.io');
  }
}

import { KubernetesClient, KubernetesError } from '../../kubernetes/client.js';
import { accessFromKubeconfig } from '../../kubernetes/kubeconfig.js';
import type { KubeNode } from '../../kubernetes/objects.js';
import { Cache } from '../../platform/cache.js';
import { ProviderError, type ProviderParts } from '../port.js';
import type { IbmApi } from './api.js';
import type { IbmConnection } from './connection.js';
import { isUpgradable } from './reading.js';
import type { WireCluster } from './wire.js';

const KUBECONFIG_LASTS_MS = 3_600_000;

export interface Nodes {
  nodes: KubeNode[];
  client?: KubernetesClient;
  problem?: string;
}

function problemOf(error: unknown): string {
  if (error instanceof ProviderError && error.code === 'PROVIDER_DENIED')
    return 'IBM gives the admin kubeconfig only to the Administrator role';
  if (error instanceof KubernetesError) return error.message;
  throw error;
}

/** Reads a cluster's Nodes with the admin kubeconfig, which costs a request to IBM and so is kept. */
export class NodeReader {
  /** A client, or why there is none. */
  private readonly clients: Cache<KubernetesClient | string>;
  private readonly failing = new Set<string>();

  constructor(
    private readonly settings: IbmConnection,
    private readonly api: IbmApi,
    private readonly parts: ProviderParts,
  ) {
    this.clients = new Cache(parts.clock);
  }

  /** Whether the Nodes can be read without asking IBM. */
  hasKubeconfig(id: string): boolean {
    return this.clients.has(id);
  }

  /** With `renew`, a kubeconfig that is old or has just failed is fetched again. */
  async read(cluster: WireCluster, { renew }: { renew: boolean }): Promise<Nodes> {
    const { id } = cluster;
    if (!isUpgradable(cluster)) return { nodes: [], problem: 'Drover does not connect to this kind of cluster' };
    const maxAgeMs = !renew ? Infinity : this.failing.has(id) ? 0 : KUBECONFIG_LASTS_MS;
    const client = await this.clients.get(id, maxAgeMs, () => this.connect(cluster).catch(problemOf));
    if (typeof client === 'string') return this.fail(id, client);
    const nodes = await client.nodes().catch(problemOf);
    if (typeof nodes === 'string') return this.fail(id, nodes);
    this.failing.delete(id);
    return { nodes, client };
  }

  private fail(id: string, problem: string): Nodes {
    this.failing.add(id);
    return { nodes: [], problem };
  }

  /** IBM's call for a private kubeconfig also rewrites the cluster's RBAC, so only the address is swapped here. */
  private async connect(cluster: WireCluster): Promise<KubernetesClient> {
    const isPrivate = this.settings.endpointType === 'private';
    const privateUrl = cluster.serviceEndpoints?.privateServiceEndpointURL || cluster.privateServiceEndpointURL;
    if (isPrivate && !privateUrl)
      throw new KubernetesError('the connection says endpointType: private, and the cluster has no private endpoint');
    const path = `/v2/getKubeconfig?cluster=${encodeURIComponent(cluster.id)}&admin=true&format=json`;
    const kubeconfig = await this.api.text(path, cluster.resourceGroup ?? undefined);
    return new KubernetesClient(this.parts.transport, accessFromKubeconfig(kubeconfig, isPrivate ? privateUrl : null));
  }
}

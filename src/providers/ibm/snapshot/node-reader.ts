import { rootCertificates } from 'node:tls';
import { KubernetesClient, KubernetesError } from '../../../kubernetes/client.js';
import { accessFromKubeconfig } from '../../../kubernetes/kubeconfig.js';
import { NodeWatch } from '../../../kubernetes/node-watch.js';
import { Cache } from '../../../platform/cache.js';
import { text, wire } from '../../../platform/wire.js';
import type { ProviderParts } from '../../port/index.js';
import { Forbidden, type IbmApi } from '../client/api.js';
import type { IbmConnection } from '../client/connection.js';
import { chooseServer, endpointAt } from '../client/endpoint.js';
import { fetchClusterVersion } from './operators.js';
import { isUpgradable, type Nodes } from './snapshot.js';
import type { WireCluster } from '../client/wire.js';

const KUBECONFIG_LASTS_MS = 3_600_000;

const caSchema = wire({ caCert: text });

function problemOf(error: unknown): string {
  if (error instanceof Forbidden)
    return `IBM denied its admin credentials (${error.answer}), which need the Administrator role and a network that the account's context-based restrictions allow`;
  if (error instanceof KubernetesError) return error.message;
  throw error;
}

/** Reads a cluster's Nodes with the admin kubeconfig, which is cached because it costs a request to IBM. */
export class NodeReader {
  /** Each cluster has a client, or the reason why it has none. */
  private readonly clients: Cache<KubernetesClient | string>;
  private readonly watch: NodeWatch;
  private readonly failing = new Set<string>();

  constructor(
    private readonly settings: IbmConnection,
    private readonly api: IbmApi,
    private readonly parts: ProviderParts,
  ) {
    this.clients = new Cache(parts.clock);
    this.watch = new NodeWatch(parts.clock);
  }

  /** With a cached kubeconfig the Nodes can be read without asking IBM. */
  hasKubeconfig(id: string): boolean {
    return this.clients.has(id);
  }

  /** With `renew`, a kubeconfig that is old or has just failed is fetched again, and the Nodes are always listed. */
  async read(cluster: WireCluster, { renew }: { renew: boolean }): Promise<Nodes> {
    const { id } = cluster;
    if (!isUpgradable(cluster)) return { nodes: [], problem: 'Drover does not connect to this kind of cluster' };
    const maxAgeMs = !renew ? Infinity : this.failing.has(id) ? 0 : KUBECONFIG_LASTS_MS;
    const client = await this.clients.get(id, maxAgeMs, () => this.connect(cluster).catch(problemOf));
    if (typeof client === 'string') return this.fail(id, client);
    const seen = await Promise.all([
      this.watch.read(id, client, !renew),
      cluster.type === 'openshift' ? fetchClusterVersion(client) : undefined,
    ]).catch(problemOf);
    if (typeof seen === 'string') return this.fail(id, seen);
    this.failing.delete(id);
    const [nodes, clusterVersion] = seen;
    return { ...nodes, clusterVersion, client };
  }

  private fail(id: string, problem: string): Nodes {
    this.failing.add(id);
    return { nodes: [], problem };
  }

  private async connect(cluster: WireCluster): Promise<KubernetesClient> {
    const path = `/v2/getKubeconfig?cluster=${encodeURIComponent(cluster.id)}&admin=true&format=json`;
    const kubeconfig = await this.api.text(path, cluster.resourceGroup);
    const access = accessFromKubeconfig(kubeconfig, (server) => chooseServer(server, cluster, this.settings));
    const ca = access.tls?.ca ?? (await this.trustFor(access.server, cluster));
    return new KubernetesClient(this.parts.transport, { ...access, tls: { ...access.tls, ca } });
  }

  /** OpenShift's kubeconfig holds no CA, although the cluster's own CA signs its private endpoint. */
  private async trustFor(server: string, cluster: WireCluster): Promise<string[] | undefined> {
    const endpoint = endpointAt(server, cluster);
    if (!endpoint || !server.startsWith('https:')) return undefined;
    const path = `/v2/getCACert?cluster=${encodeURIComponent(cluster.id)}`;
    const { caCert } = await this.api.get(path, caSchema, cluster.resourceGroup);
    if (!caCert) throw new KubernetesError('IBM gives no CA certificate for the cluster');
    const ca = Buffer.from(caCert, 'base64').toString();
    // IBM's own client trusts the public CAs at a VPE gateway.
    return endpoint === 'vpe' ? [...rootCertificates, ca] : [ca];
  }
}

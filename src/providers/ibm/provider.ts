import type { ClusterRef } from '../../contract/cluster.js';
import { messageOf } from '../../contract/errors.js';
import { KubernetesClient, KubernetesError } from '../../kubernetes/client.js';
import { accessFromKubeconfig } from '../../kubernetes/kubeconfig.js';
import { isReady, type KubeNode } from '../../kubernetes/objects.js';
import { Cache } from '../../platform/cache.js';
import { sha256 } from '../../platform/json.js';
import {
  type Focus,
  type ListedCluster,
  type Observation,
  type Outcome,
  type Provider,
  ProviderError,
  type ProviderParts,
} from '../port.js';
import { IbmApi } from './api.js';
import type { IbmConnection } from './connection.js';
import { ibmMechanism } from './mechanism.js';
import { isUpgradable, type Records, toReading } from './reading.js';
import type { RequestBudget } from './request-budget.js';
import { parseVersionField } from './version.js';
import { toView } from './view.js';
import type { WireAddon, WireCluster, WirePool, WireVersions, WireWorker } from './wire.js';
import { type IbmWrite, toCall } from './writes.js';

const HOUR_MS = 3_600_000;
const LONGEST_MEMORY_MS = 120_000;

interface Nodes {
  nodes: KubeNode[];
  client?: KubernetesClient;
  problem?: string;
}

interface Memory {
  records: Records;
  readAt: number;
  nodesPrint: string;
  nodesChangedAt: number;
}

const printOf = ({ nodes }: Nodes): string =>
  sha256(nodes.map((node) => `${node.metadata.uid} ${isReady(node)} ${node.status?.nodeInfo?.kubeletVersion}`).join());

export class IbmProvider implements Provider<IbmWrite> {
  readonly connection: string;
  readonly readOnly: boolean;
  private readonly api: IbmApi;
  private readonly versions: Cache<WireVersions>;
  private readonly clients: Cache<KubernetesClient>;
  private readonly memory = new Map<string, Memory>();

  constructor(
    private readonly settings: IbmConnection,
    private readonly budget: RequestBudget,
    private readonly parts: ProviderParts,
  ) {
    this.connection = settings.name;
    this.readOnly = settings.readOnly;
    this.api = new IbmApi(settings, budget, parts);
    this.versions = new Cache(parts.clock);
    this.clients = new Cache(parts.clock);
  }

  async list(): Promise<ListedCluster[]> {
    const lists = await Promise.all([
      this.api.list<WireCluster>('/v2/vpc/getClusters?provider=vpc-gen2'),
      this.api.list<WireCluster>('/v2/classic/getClusters'),
      // Accounts without Satellite get an error here.
      this.api.list<WireCluster>('/v2/satellite/getClusters').catch(() => []),
    ]);
    return [...new Map(lists.flat().map((cluster) => [cluster.id, cluster])).values()].map((cluster) => ({
      id: cluster.id,
      name: cluster.name,
      connection: this.connection,
      provider: cluster.provider === 'satellite' ? 'satellite' : cluster.type === 'openshift' ? 'roks' : 'iks',
      version: parseVersionField(cluster.masterKubeVersion).running?.text ?? '',
      state: cluster.state ?? '',
      nodeCount: cluster.workerCount ?? 0,
    }));
  }

  async observe({ id }: ClusterRef, focus: Focus): Promise<Observation<IbmWrite>> {
    const known = this.memory.get(id);
    if (focus.purpose === 'watch' && known && this.mayRemember(known, focus)) {
      const nodes = await this.readNodes(known.records.cluster);
      if (printOf(nodes) === known.nodesPrint) return { ...this.observation(known.records, nodes), remembered: true };
    }
    // The Nodes come last, since IBM's rate limit can delay the rest.
    const records = await this.readRecords(id, focus);
    const nodes = await this.readNodes(records.cluster);
    const [readAt, nodesPrint] = [this.parts.clock.now(), printOf(nodes)];
    this.memory.set(id, {
      records,
      readAt,
      nodesPrint,
      nodesChangedAt: known?.nodesPrint === nodesPrint ? known.nodesChangedAt : readAt,
    });
    const needsAddons = focus.purpose === 'plan' && focus.change?.type === 'kubernetes-version';
    return this.observation(needsAddons ? { ...records, addons: await this.readAddons(id) } : records, nodes);
  }

  send({ id }: ClusterRef, write: IbmWrite, notAfter: number): Promise<Outcome> {
    if (this.readOnly)
      return Promise.resolve({ is: 'refused', detail: `connection "${this.connection}" is read-only`, final: true });
    return this.api.send({ ...toCall(id, write), resourceGroup: this.resourceGroup(id) }, notAfter);
  }

  /** While the Nodes stay as they are, IBM rarely has news: the longer they do, the less often it is asked. */
  private mayRemember({ readAt, nodesChangedAt }: Memory, { maxAgeMs = 1000 }: Focus): boolean {
    const now = this.parts.clock.now();
    const whenTight = Math.min(LONGEST_MEMORY_MS, Math.max(1000, (now - nodesChangedAt) / 2));
    return now - readAt < (this.budget.tight ? whenTight : Math.min(maxAgeMs / 2, 500));
  }

  private resourceGroup(id: string): string | undefined {
    return this.memory.get(id)?.records.cluster.resourceGroup ?? undefined;
  }

  private observation(records: Records, { nodes, client, problem }: Nodes): Observation<IbmWrite> {
    const reading = toReading(records, nodes, problem);
    return { view: toView(reading), kubernetes: client, mechanism: (goal) => ibmMechanism(goal, reading) };
  }

  private async readRecords(id: string, { purpose }: Focus): Promise<Records> {
    const query = `?cluster=${encodeURIComponent(id)}`;
    const cluster = await this.api.get<WireCluster>(`/v2/getCluster${query}`, this.resourceGroup(id));
    const [base, group] = [cluster.provider === 'vpc-gen2' ? '/v2/vpc' : '/v2', cluster.resourceGroup ?? undefined];
    const list = <Item>(path: string): Promise<Item[]> =>
      this.api.list<Item>(base + path, group).catch((error: unknown) => {
        // A cluster that will be refused anyway should be refused for the right reason.
        if (isUpgradable(cluster)) throw error;
        return [];
      });
    const [workers, pools, versions] = await Promise.all([
      list<WireWorker>(`/getWorkers${query}&showDeleted=false`),
      list<WirePool>(`/getWorkerPools${query}`),
      this.versions.get('', purpose === 'plan' ? 10_000 : HOUR_MS / 6, () => this.api.get('/v1/versions')),
    ]);
    return { cluster, workers, pools, versions };
  }

  private readAddons(id: string): Promise<Records['addons']> {
    return this.api
      .list<WireAddon>(`/v1/clusters/${encodeURIComponent(id)}/addons`, this.resourceGroup(id))
      .catch((error: unknown) => ({ problem: messageOf(error) }));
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

  private async readNodes(cluster: WireCluster): Promise<Nodes> {
    const { id } = cluster;
    if (!isUpgradable(cluster)) return { nodes: [], problem: 'Drover does not connect to this kind of cluster' };
    try {
      const client = await this.clients.get(id, HOUR_MS, () => this.connect(cluster));
      return { nodes: await client.nodes(), client };
    } catch (error) {
      if (error instanceof ProviderError && error.code === 'PROVIDER_DENIED') {
        return { nodes: [], problem: 'IBM gives the admin kubeconfig only to the Administrator role' };
      }
      if (!(error instanceof KubernetesError)) throw error;
      this.clients.forget(id);
      return { nodes: [], problem: error.message };
    }
  }
}

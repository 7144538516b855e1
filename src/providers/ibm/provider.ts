import type { ClusterRef } from '../../contract/cluster.js';
import { messageOf } from '../../contract/errors.js';
import { KubernetesClient, KubernetesError } from '../../kubernetes/client.js';
import { accessFromKubeconfig } from '../../kubernetes/kubeconfig.js';
import type { KubeNode } from '../../kubernetes/objects.js';
import { Cache } from '../../platform/cache.js';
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
import { Memory } from './memory.js';
import { isUpgradable, type Reading, type Records, toReading } from './reading.js';
import type { RequestBudget } from './request-budget.js';
import { parseVersionField } from './version.js';
import { toView } from './view.js';
import type { WireAddon, WireCluster, WirePool, WireVersions, WireWorker } from './wire.js';
import { type IbmWrite, toCall } from './writes.js';

const HOUR_MS = 3_600_000;

interface Nodes {
  nodes: KubeNode[];
  client?: KubernetesClient;
  problem?: string;
}

const observation = (reading: Reading, kubernetes: KubernetesClient | undefined): Observation<IbmWrite> => ({
  view: toView(reading),
  kubernetes,
  mechanism: (goal) => ibmMechanism(goal, reading),
});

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
    const { clock } = this.parts;
    const { purpose, underWay, change } = focus;
    const known = this.memory.get(id);
    if (purpose === 'watch' && known) {
      const { nodes, client, problem } = await this.readNodes(known.records.cluster);
      const reading = toReading(known.records, nodes, problem);
      const willDo = known.willDo(reading, nodes, focus, this.budget.tight, clock.now());
      // A node that is back can wait for its proof while the budget is spent. A drained one must not wait for its write.
      if (willDo || (underWay && !(await this.budget.admit('watch'))))
        return { ...observation(reading, client), remembered: true };
    }
    if (!underWay) await this.api.admit(purpose === 'plan' || purpose === 'inventory' ? purpose : 'start');
    const lasting = this.budget.tight && known?.keepsSettings(focus, clock.now()) ? known.records : undefined;
    const records = (lasting && (await this.withFreshWorkers(lasting))) ?? (await this.readRecords(id, focus));
    const addons = purpose === 'plan' && change?.type === 'kubernetes-version' ? await this.readAddons(id) : undefined;
    // The Nodes come last, since IBM's rate limit can delay the rest.
    const { nodes, client, problem } = await this.readNodes(records.cluster);
    const memory = known ?? new Memory(records, clock.now());
    // A look by somebody else must not use up the news that the upgrade is watching for.
    if (!known || purpose === 'watch' || purpose === 'decide') memory.keep(records, nodes, clock.now());
    this.memory.set(id, memory);
    return observation(toReading({ ...records, addons }, nodes, problem), client);
  }

  send({ id }: ClusterRef, write: IbmWrite, notAfter: number): Promise<Outcome> {
    if (this.readOnly)
      return Promise.resolve({ is: 'refused', detail: `connection "${this.connection}" is read-only`, final: true });
    this.memory.get(id)?.stir(this.parts.clock.now());
    return this.api.send({ ...toCall(id, write), resourceGroup: this.resourceGroup(id) }, notAfter);
  }

  private resourceGroup(id: string): string | undefined {
    return this.memory.get(id)?.records.cluster.resourceGroup ?? undefined;
  }

  /** Undefined when the workers are not the same ones, since then their pools may have changed too. */
  private async withFreshWorkers(records: Records): Promise<Records | undefined> {
    const workers = await this.readList<WireWorker>(records.cluster, 'getWorkers', '&showDeleted=false');
    const ids = new Set(records.workers.map(({ id }) => id));
    return workers.length === ids.size && workers.every(({ id }) => ids.has(id)) ? { ...records, workers } : undefined;
  }

  private readList<Item>(cluster: WireCluster, call: string, more = ''): Promise<Item[]> {
    const path = `${cluster.provider === 'vpc-gen2' ? '/v2/vpc' : '/v2'}/${call}?cluster=${encodeURIComponent(cluster.id)}${more}`;
    return this.api.list<Item>(path, cluster.resourceGroup ?? undefined).catch((error: unknown) => {
      // A cluster that will be refused anyway should be refused for the right reason.
      if (isUpgradable(cluster)) throw error;
      return [];
    });
  }

  private async readRecords(id: string, { purpose }: Focus): Promise<Records> {
    const query = `?cluster=${encodeURIComponent(id)}`;
    const cluster = await this.api.get<WireCluster>(`/v2/getCluster${query}`, this.resourceGroup(id));
    const [workers, pools, versions] = await Promise.all([
      this.readList<WireWorker>(cluster, 'getWorkers', '&showDeleted=false'),
      this.readList<WirePool>(cluster, 'getWorkerPools'),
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

import type { ClusterRef } from '../../contract/cluster.js';
import { messageOf } from '../../contract/errors.js';
import type { KubernetesClient } from '../../kubernetes/client.js';
import { Cache } from '../../platform/cache.js';
import type { Focus, ListedCluster, Observation, Outcome, Provider, ProviderParts } from '../port.js';
import { IbmApi } from './api.js';
import type { IbmConnection } from './connection.js';
import { ibmMechanism } from './mechanism.js';
import { Memory, type Need, onlyStepsOf } from './memory.js';
import { NodeReader } from './node-reader.js';
import { Outages } from './outages.js';
import { isUpgradable, type Reading, type Records, toReading } from './reading.js';
import type { RequestBudget } from './request-budget.js';
import { parseVersionField } from './version.js';
import { toView } from './view.js';
import type { WireAddon, WireCluster, WirePool, WireVersions, WireWorker } from './wire.js';
import { type IbmWrite, toCall } from './writes.js';

const VERSIONS_LAST_MS = { plan: 10_000, look: 600_000 };

function haveSameWorkers(one: Records, other: Records): boolean {
  const ids = new Set(other.workers.map(({ id }) => id));
  return one.workers.length === ids.size && one.workers.every(({ id }) => ids.has(id));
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
  private readonly nodes: NodeReader;
  private readonly outages: Outages;
  private readonly memory = new Map<string, Memory>();

  constructor(
    settings: IbmConnection,
    private readonly budget: RequestBudget,
    private readonly parts: ProviderParts,
  ) {
    this.connection = settings.name;
    this.readOnly = settings.readOnly;
    this.api = new IbmApi(settings, budget, parts);
    this.versions = new Cache(parts.clock);
    this.nodes = new NodeReader(settings, this.api, parts);
    this.outages = new Outages(parts.clock);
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
    const { purpose, underWay } = focus;
    if (purpose === 'watch' && this.budget.tight) this.outages.rest(id);
    const known = purpose === 'watch' ? this.memory.get(id) : undefined;
    let need: Need = 'everything';
    if (known) {
      const { nodes, client, problem } = await this.nodes.read(known.records.cluster, { renew: false });
      const reading = toReading(known.records, nodes, problem);
      need = known.need(reading, nodes, focus, this.budget.tight, this.parts.clock.now());
      // A node that is back can wait for its proof while the budget is spent. A drained one must not wait for its write.
      if (need === 'nothing' || (underWay && !(await this.budget.admit('watch'))))
        return { ...observation(reading, client), remembered: true };
    }
    if (!underWay) await this.api.admit(purpose === 'plan' || purpose === 'inventory' ? purpose : 'start');
    return this.outages.note(id, this.ask(id, focus, need));
  }

  send({ id }: ClusterRef, write: IbmWrite, notAfter: number): Promise<Outcome> {
    if (this.readOnly) return Promise.resolve({ is: 'refused', detail: 'the connection is read-only', final: true });
    return this.api.send({ ...toCall(id, write), resourceGroup: this.resourceGroup(id) }, notAfter);
  }

  private resourceGroup(id: string): string | undefined {
    return this.memory.get(id)?.records.cluster.resourceGroup ?? undefined;
  }

  private async ask(id: string, focus: Focus, need: Need): Promise<Observation<IbmWrite>> {
    const { purpose, change } = focus;
    const { records, remembered } = await this.refresh(id, focus, need);
    const addons = purpose === 'plan' && change?.type === 'kubernetes-version' ? await this.readAddons(id) : undefined;
    // The Nodes come last, since IBM's rate limit can delay the rest.
    const { nodes, client, problem } = await this.nodes.read(records.cluster, { renew: true });
    const [known, now] = [this.memory.get(id), this.parts.clock.now()];
    const memory = known ?? new Memory(records, now);
    // A look by somebody else must not use up the news that the upgrade is watching for.
    if (!known || purpose === 'watch' || purpose === 'decide') memory.keep(records, nodes, now);
    this.memory.set(id, memory);
    return { ...observation(toReading({ ...records, addons }, nodes, problem), client), remembered };
  }

  /** Asks IBM for no more than this look needs. */
  private async refresh(id: string, focus: Focus, need: Need): Promise<{ records: Records; remembered?: boolean }> {
    const known = this.memory.get(id);
    if (known && need === 'glance' && onlyStepsOf('control-plane', focus))
      return { records: { ...known.records, cluster: await this.readCluster(id) }, remembered: true };
    const settingsWillDo = this.budget.tight && known?.keepsSettings(focus, this.parts.clock.now());
    if (known && (need === 'glance' || settingsWillDo)) {
      const records = { ...known.records, workers: await this.readWorkers(known.records.cluster) };
      // With other workers, their pools may have changed too.
      if (settingsWillDo && haveSameWorkers(records, known.records)) return { records };
      if (need === 'glance') return { records, remembered: true };
    }
    return { records: await this.readRecords(id, focus) };
  }

  private readCluster(id: string): Promise<WireCluster> {
    return this.api.get(`/v2/getCluster?cluster=${encodeURIComponent(id)}`, this.resourceGroup(id));
  }

  private readWorkers(cluster: WireCluster): Promise<WireWorker[]> {
    return this.readList(cluster, 'getWorkers', '&showDeleted=false');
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
    const cluster = await this.readCluster(id);
    const [workers, pools, versions] = await Promise.all([
      this.readWorkers(cluster),
      this.readList<WirePool>(cluster, 'getWorkerPools'),
      this.versions.get('', VERSIONS_LAST_MS[purpose === 'plan' ? 'plan' : 'look'], () => this.api.get('/v1/versions')),
    ]);
    return { cluster, workers, pools, versions };
  }

  private readAddons(id: string): Promise<Records['addons']> {
    return this.api
      .list<WireAddon>(`/v1/clusters/${encodeURIComponent(id)}/addons`, this.resourceGroup(id))
      .catch((error: unknown) => ({ problem: messageOf(error) }));
  }
}

import type { Focus, Observation, ProviderParts } from '../../port/index.js';
import type { IbmApi } from '../client/api.js';
import type { IbmConnection } from '../client/connection.js';
import { ibmStrategy } from '../strategies/strategy.js';
import { RecordCaches } from './record-caches.js';
import { type RecordCache, type Need, onlyStepsOf } from './record-cache.js';
import { NodeReader, type Nodes } from './node-reader.js';
import { Outages } from '../client/outages.js';
import { type IbmSnapshot, type Records, toSnapshot } from './snapshot.js';
import { RecordReader } from './record-reader.js';
import type { RequestBudget } from '../client/request-budget.js';
import { toView } from './view.js';
import type { IbmWrite } from '../client/writes.js';

type Seen = Observation<IbmWrite>;

const observation = (snapshot: IbmSnapshot, { client }: Nodes, remembered: Seen['remembered']): Seen => ({
  view: toView(snapshot),
  kubernetes: client,
  strategy: (goal) => ibmStrategy(goal, snapshot),
  remembered,
});

function haveSameWorkers(one: Records, other: Records): boolean {
  const ids = new Set(other.workers.map(({ id }) => id));
  return one.workers.length === ids.size && one.workers.every(({ id }) => ids.has(id));
}

/** Looks at clusters with as few requests to IBM as each look allows. The Nodes are always read afresh. */
export class Observer {
  private readonly caches: RecordCaches;
  private readonly records: RecordReader;
  private readonly nodes: NodeReader;
  private readonly outages: Outages;

  constructor(
    settings: IbmConnection,
    private readonly api: IbmApi,
    private readonly budget: RequestBudget,
    private readonly parts: ProviderParts,
  ) {
    this.caches = new RecordCaches(settings.name, parts.store);
    this.records = new RecordReader(api, parts.clock);
    this.nodes = new NodeReader(settings, api, parts);
    this.outages = new Outages(parts.clock);
  }

  resourceGroupOf(id: string): string | undefined {
    return this.caches.get(id)?.records.cluster.resourceGroup ?? undefined;
  }

  async observe(id: string, focus: Focus): Promise<Seen> {
    const { purpose, underWay } = focus;
    if (purpose === 'watch') return this.watch(id, focus);
    if (purpose !== 'decide' || !underWay) await this.api.admit(purpose === 'decide' ? 'start' : purpose);
    return this.ask(id, focus, 'everything');
  }

  private async watch(id: string, focus: Focus): Promise<Seen> {
    const { underWay } = focus;
    const { budget, parts } = this;
    if (budget.tight) this.outages.rest(id);
    const known = await this.caches.catchUp(id);
    const justPlanned = !underWay && known?.isBrandNew(parts.clock.now());
    const isConnected = this.nodes.hasKubeconfig(id);
    // After a restart every cluster needs a request at once, so even that of a step in flight has to be admitted.
    if (!known || !(isConnected || underWay || justPlanned)) {
      await this.api.admit(underWay ? 'watch' : 'start');
      return this.ask(id, focus, 'everything');
    }
    if (!isConnected) await this.api.admit('glance');
    const nodes = await this.nodes.read(known.records.cluster, { renew: false });
    const snapshot = toSnapshot(known.records, nodes);
    const need = known.need(snapshot, nodes.nodes, focus, budget.tight, parts.clock.now());
    if (justPlanned && budget.tight && !nodes.problem) return observation(snapshot, nodes, 'recent');
    // A node that is back can wait for its proof while the budget is spent. A drained one must not wait for its write.
    if (need === 'nothing' || (underWay && !(await budget.admit(need === 'glance' ? need : 'watch'))))
      return observation(snapshot, nodes, 'old');
    if (!underWay) await this.api.admit('start');
    return this.ask(id, focus, need);
  }

  private ask(id: string, focus: Focus, need: Need): Promise<Seen> {
    return this.outages.note(id, this.read(id, focus, need));
  }

  private async read(id: string, focus: Focus, need: Need): Promise<Seen> {
    const { purpose, change } = focus;
    const { records, remembered } = await this.refresh(id, this.caches.get(id), focus, need);
    const wantsAddons = purpose === 'plan' && change?.type === 'kubernetes-version';
    const addons = wantsAddons ? await this.records.addons(records.cluster) : undefined;
    // The Nodes come last, since IBM's rate limit can delay the rest.
    const nodes = await this.nodes.read(records.cluster, { renew: true });
    // The fleet view reads every cluster, and keeps its own readings.
    if (purpose !== 'inventory') await this.caches.keep(id, records, nodes.nodes, this.parts.clock.now());
    return observation(toSnapshot({ ...records, addons }, nodes), nodes, remembered);
  }

  private async refresh(
    id: string,
    known: RecordCache | undefined,
    focus: Focus,
    need: Need,
  ): Promise<{ records: Records } & Pick<Seen, 'remembered'>> {
    const last = known?.records;
    if (last && need === 'glance' && onlyStepsOf('control-plane', focus))
      return { records: { ...last, cluster: await this.records.cluster(id, last) }, remembered: 'old' };
    const settingsWillDo = this.budget.tight && known?.keepsSettings(focus, this.parts.clock.now());
    if (last && (need === 'glance' || settingsWillDo)) {
      const records = { ...last, workers: await this.records.workers(last.cluster) };
      // With other workers, their pools may have changed too.
      if (settingsWillDo && haveSameWorkers(records, last)) return { records };
      if (need === 'glance') return { records, remembered: 'old' };
    }
    return { records: await this.records.everything(id, last, focus) };
  }
}

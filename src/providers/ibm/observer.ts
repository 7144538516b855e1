import { partOf } from '../../contract/parts.js';
import { contradiction } from '../kit/contradictions.js';
import type { Focus, Observation, ProviderParts } from '../port/index.js';
import type { IbmApi } from './client/api.js';
import type { IbmConnection } from './client/connection.js';
import { Outages } from './client/outages.js';
import type { RequestBudget } from './client/request-budget.js';
import type { IbmWrite } from './client/writes.js';
import { contradictionIn } from './snapshot/contradictions.js';
import { NodeReader } from './snapshot/node-reader.js';
import { type Need, onlyStepsOf, type RecordCache } from './snapshot/record-cache.js';
import { RecordCaches } from './snapshot/record-caches.js';
import { RecordReader } from './snapshot/record-reader.js';
import { type IbmSnapshot, type Nodes, type Records, toSnapshot } from './snapshot/snapshot.js';
import { toView } from './snapshot/view.js';
import { ibmStrategy } from './strategies/index.js';

type IbmObservation = Observation<IbmWrite>;

const observation = (
  snapshot: IbmSnapshot,
  { client, watched }: Nodes,
  remembered: IbmObservation['remembered'],
): IbmObservation => ({
  view: toView(snapshot),
  kubernetes: client,
  strategy: (goal) => ibmStrategy(goal, snapshot),
  remembered: watched ? 'old' : remembered,
});

function haveSameWorkers(one: Records, other: Records): boolean {
  const ids = new Set(other.workers.map(({ id }) => id));
  return one.workers.length === ids.size && one.workers.every(({ id }) => ids.has(id));
}

/** Reads clusters with as few requests to IBM as the purpose allows. */
export class Observer {
  private readonly caches: RecordCaches;
  private readonly records: RecordReader;
  private readonly nodes: NodeReader;
  private readonly outages: Outages;

  constructor(
    private readonly settings: IbmConnection,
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
    return this.caches.get(id)?.records.cluster.resourceGroup;
  }

  async observe(id: string, focus: Focus): Promise<IbmObservation> {
    const { purpose, underWay } = focus;
    if (purpose === 'watch') return this.watch(id, focus);
    if (purpose !== 'decide' || !underWay) await this.api.admit(purpose === 'decide' ? 'start' : purpose);
    return this.readTracked(id, focus, 'everything');
  }

  private async watch(id: string, focus: Focus): Promise<IbmObservation> {
    const { underWay } = focus;
    const { budget, parts } = this;
    if (budget.tight) this.outages.throwIfBackingOff(id);
    const known = await this.caches.load(id);
    const justPlanned = !underWay && known?.isBrandNew(parts.clock.now());
    const isConnected = this.nodes.hasKubeconfig(id);
    // After a restart every cluster needs a request at once, so even a step in flight must be admitted first.
    if (!known || !(isConnected || underWay || justPlanned)) {
      await this.api.admit(underWay ? 'watch' : 'start');
      return this.readTracked(id, focus, 'everything');
    }
    if (!isConnected) await this.api.admit('partial');
    const nodes = await this.nodes.read(known.records.cluster, { renew: false });
    const snapshot = toSnapshot(known.records, nodes);
    const need = known.need(snapshot, nodes.nodes, focus, budget.tight, parts.clock.now());
    if (justPlanned && budget.tight && !nodes.problem) return observation(snapshot, nodes, 'recent');
    // A node that is back can wait for its proof while the budget is spent. A drained one must not wait for its write.
    if (need === 'nothing' || (underWay && !(await budget.admit(need === 'partial' ? need : 'watch'))))
      return observation(snapshot, nodes, 'old');
    if (!underWay) await this.api.admit('start');
    return this.readTracked(id, focus, need, nodes.watched ? nodes : undefined);
  }

  private readTracked(id: string, focus: Focus, need: Need, watched?: Nodes): Promise<IbmObservation> {
    return this.outages.track(id, this.read(id, this.caches.get(id), focus, need, watched));
  }

  private async read(
    id: string,
    known: RecordCache | undefined,
    focus: Focus,
    need: Need,
    watched?: Nodes,
  ): Promise<IbmObservation> {
    const { purpose, change } = focus;
    const { records, remembered } = await this.refresh(id, known, focus, need);
    const wantsAddons = purpose === 'plan' && partOf(change, 'kubernetes-version') !== undefined;
    const addons = wantsAddons ? await this.records.addons(records.cluster) : undefined;
    // The Nodes come last, since IBM's rate limit can delay the rest. Watched ones will do beside cached records.
    const nodes = (remembered && watched) ?? (await this.nodes.read(records.cluster, { renew: true }));
    const snapshot = toSnapshot({ ...records, addons }, nodes);
    const fault = contradictionIn(snapshot, nodes);
    // Records of different ages may disagree for a good reason, so all of them are read again.
    if (fault && records.pools === known?.records.pools) return this.read(id, undefined, focus, 'everything');
    if (fault) throw contradiction(this.settings.name, records.cluster.name, fault);
    // The fleet view reads every cluster and keeps its own copies, so they are not cached here.
    if (purpose !== 'inventory') await this.caches.save(id, records, nodes.nodes, this.parts.clock.now());
    return observation(snapshot, nodes, remembered);
  }

  private async refresh(
    id: string,
    known: RecordCache | undefined,
    focus: Focus,
    need: Need,
  ): Promise<{ records: Records } & Pick<IbmObservation, 'remembered'>> {
    const last = known?.records;
    if (last && need === 'partial' && onlyStepsOf('control-plane', focus))
      return { records: { ...last, cluster: await this.records.cluster(id, last) }, remembered: 'old' };
    const settingsWillDo = this.budget.tight && known?.keepsSettings(focus, this.parts.clock.now());
    if (last && (need === 'partial' || settingsWillDo)) {
      const records = { ...last, workers: await this.records.workers(last.cluster) };
      // If the set of workers has changed, their pools may have changed too.
      if (settingsWillDo && haveSameWorkers(records, last)) return { records };
      if (need === 'partial') return { records, remembered: 'old' };
    }
    return { records: await this.records.everything(id, last, focus) };
  }
}

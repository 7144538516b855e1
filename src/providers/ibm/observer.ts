import type { Focus, Observation, ProviderParts } from '../port.js';
import type { IbmApi } from './api.js';
import type { IbmConnection } from './connection.js';
import { ibmMechanism } from './mechanism.js';
import { Memories } from './memories.js';
import { type Memory, type Need, onlyStepsOf } from './memory.js';
import { NodeReader, type Nodes } from './node-reader.js';
import { Outages } from './outages.js';
import { type Reading, type Records, toReading } from './reading.js';
import { RecordReader } from './record-reader.js';
import type { RequestBudget } from './request-budget.js';
import { toView } from './view.js';
import type { IbmWrite } from './writes.js';

type Seen = Observation<IbmWrite>;

const observation = (reading: Reading, { client }: Nodes, remembered: Seen['remembered']): Seen => ({
  view: toView(reading),
  kubernetes: client,
  mechanism: (goal) => ibmMechanism(goal, reading),
  remembered,
});

function haveSameWorkers(one: Records, other: Records): boolean {
  const ids = new Set(other.workers.map(({ id }) => id));
  return one.workers.length === ids.size && one.workers.every(({ id }) => ids.has(id));
}

/** Looks at clusters with as few requests to IBM as each look allows. The Nodes are always read afresh. */
export class Observer {
  private readonly memories: Memories;
  private readonly records: RecordReader;
  private readonly nodes: NodeReader;
  private readonly outages: Outages;

  constructor(
    settings: IbmConnection,
    private readonly api: IbmApi,
    private readonly budget: RequestBudget,
    private readonly parts: ProviderParts,
  ) {
    this.memories = new Memories(settings.name, parts.store);
    this.records = new RecordReader(api, parts.clock);
    this.nodes = new NodeReader(settings, api, parts);
    this.outages = new Outages(parts.clock);
  }

  resourceGroupOf(id: string): string | undefined {
    return this.memories.get(id)?.records.cluster.resourceGroup ?? undefined;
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
    const known = await this.memories.catchUp(id);
    const justPlanned = !underWay && known?.isBrandNew(parts.clock.now());
    const isConnected = this.nodes.hasKubeconfig(id);
    // After a restart every cluster needs a request at once, so even that of a step in flight has to be admitted.
    if (!known || !(isConnected || underWay || justPlanned)) {
      await this.api.admit(underWay ? 'watch' : 'start');
      return this.ask(id, focus, 'everything');
    }
    if (!isConnected) await this.api.admit('glance');
    const nodes = await this.nodes.read(known.records.cluster, { renew: false });
    const reading = toReading(known.records, nodes);
    const need = known.need(reading, nodes.nodes, focus, budget.tight, parts.clock.now());
    if (justPlanned && budget.tight && !nodes.problem) return observation(reading, nodes, 'recent');
    // A node that is back can wait for its proof while the budget is spent. A drained one must not wait for its write.
    if (need === 'nothing' || (underWay && !(await budget.admit(need === 'glance' ? need : 'watch'))))
      return observation(reading, nodes, 'old');
    if (!underWay) await this.api.admit('start');
    return this.ask(id, focus, need);
  }

  private ask(id: string, focus: Focus, need: Need): Promise<Seen> {
    return this.outages.note(id, this.read(id, focus, need));
  }

  private async read(id: string, focus: Focus, need: Need): Promise<Seen> {
    const { purpose, change } = focus;
    const { records, remembered } = await this.refresh(id, this.memories.get(id), focus, need);
    const wantsAddons = purpose === 'plan' && change?.type === 'kubernetes-version';
    const addons = wantsAddons ? await this.records.addons(records.cluster) : undefined;
    // The Nodes come last, since IBM's rate limit can delay the rest.
    const nodes = await this.nodes.read(records.cluster, { renew: true });
    // The fleet view reads every cluster, and keeps its own readings.
    if (purpose !== 'inventory') await this.memories.keep(id, records, nodes.nodes, this.parts.clock.now());
    return observation(toReading({ ...records, addons }, nodes), nodes, remembered);
  }

  private async refresh(
    id: string,
    known: Memory | undefined,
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

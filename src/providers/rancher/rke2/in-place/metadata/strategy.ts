import { z } from 'zod';
import type { ChangeOf } from '../../../../../contract/changes.js';
import { listSome } from '../../../../../contract/nearest.js';
import { taintId } from '../../../../../contract/node-changes.js';
import { blocker, type Finding, warning } from '../../../../../contract/problem.js';
import { parseJson } from '../../../../../platform/json.js';
import type { PlanInputs } from '../../../../kit/strategy.js';
import type { Request, Step, StrategyPlan } from '../../../../port/index.js';
import type { Machine, MachinePool, Rke2Snapshot } from '../../snapshot.js';
import { annotationOf } from '../../../client/wire.js';
import { sameList, showList } from '../flags.js';
import { configuredFlags, effective, type Labels, labelsOf, listsOf } from '../kubelet/lists.js';
import {
  asChange,
  hasMarks,
  type Marks,
  marksAtStart,
  showMarks,
  valuesIn,
  wantedBy,
  type WantedMarks,
  wantedMarksSchema,
  withMarks,
} from '../marks.js';
import { type InPlaceMove, joined, namesOf, nodeGone, nodeStep, patchNode, unready, wait, write } from '../nodes.js';
import type { PlannerContext, SpecChange } from '../planner/roll.js';
import { definePlannerStrategy, type PlannedChange, type PlannerTypes } from '../planner/strategy.js';
import { poolOperations, poolSourceChanges } from './pools.js';

const byName = z.array(z.tuple([z.string(), wantedMarksSchema]));
/** The values from before the change, by pool, and by Machine for the nodes that differed from their pool. */
export const formerSchema = z.object({ pools: byName, nodes: byName });
type Former = z.infer<typeof formerSchema>;

/** A revert carries the values that it puts back. */
const pinSchema = z.object({ former: formerSchema.optional() }).optional();
type Pin = z.infer<typeof pinSchema>;

/** Rancher copies a pool's labels and taints to annotations of its Machines. One that cannot be read is absent. */
const copiedMarksSchema = z.object({
  labels: z.record(z.string(), z.string()).optional().catch(undefined),
  taints: z
    .array(z.object({ key: z.string(), value: z.string().optional(), effect: z.string() }))
    .optional()
    .catch(undefined),
});

const marksOfNode = ({ node }: Machine): Marks => ({ labels: node?.metadata.labels, taints: node?.spec?.taints });

/** Changing a pool restarts its nodes, but neither adds a taint nor removes anything, so each Node is patched too. */
export class MetadataChange implements PlannedChange<Former, Pin> {
  readonly change: SpecChange<Former>;
  private readonly pools: Map<string, WantedMarks>;
  private readonly nodes: Map<string, WantedMarks>;
  private readonly chosen: Machine[];
  private readonly snapshot: Rke2Snapshot;

  constructor(private readonly inputs: PlanInputs<PlannerTypes<ChangeOf<'node-metadata'>, Former, Pin>>) {
    const { goal, snapshot, held } = inputs;
    const former = goal.pinned?.former;
    const names = goal.pools ?? snapshot.pools.map(({ name }) => name);
    this.snapshot = snapshot;
    this.pools = new Map(former?.pools ?? names.map((name) => [name, wantedBy(goal.change)]));
    this.nodes = new Map(former?.nodes);
    this.chosen = joined(snapshot).filter((machine) => this.poolOf(machine) && this.pools.has(machine.pool));
    this.change = {
      summary: `change the labels and taints of pool ${listSome([...this.pools.keys()])}`,
      operations: poolOperations(snapshot, this.pools),
      before: this.former(),
      operationsBack: poolOperations(snapshot, new Map(held?.before.pools)),
      isPassedOn: this.chosen.every((machine) => this.isPassedOn(machine)),
      isDue: (machine) => this.isDue(machine),
      lacks: (machine) => this.lacks(machine),
      finish: (machine) => this.patch(machine, 'harmless'),
    };
  }

  describe(machine: Machine): Pick<Step, 'action' | 'from' | 'to'> {
    const wanted = this.wantedOn(machine);
    return { action: 'restart', from: showMarks(valuesIn(marksOfNode(machine), wanted)), to: showMarks(wanted) };
  }

  /** An unfinished change can be taken over only by one that names all its pools and keys. */
  adopts(): boolean {
    const { holds, held } = this.inputs;
    const covers = ([pool, { labels, taints }]: Former['pools'][number]): boolean => {
      const wanted = this.pools.get(pool);
      if (!wanted) return !this.snapshot.pools.some(({ name }) => name === pool);
      return (
        Object.keys(labels).every((key) => key in wanted.labels) &&
        Object.keys(taints).every((id) => id in wanted.taints)
      );
    };
    return holds.length === 1 && (held?.before.pools.every(covers) ?? false);
  }

  plan(steps: Step<undefined>[]): StrategyPlan<undefined, Pin> {
    const { goal, held } = this.inputs;
    const patches = this.chosen
      .filter((machine) => machine.node && this.lacksOnNode(machine) && !steps.some(({ node }) => node === machine.id))
      .map((machine) => nodeStep(machine, { ...this.describe(machine), action: 'patch' }));
    const former = held && !goal.pinned?.former && this.adopts() ? held.before : this.change.before;
    const [shown] = former.pools;
    return {
      steps: [...steps, ...patches],
      findings: this.findings(patches),
      sourceChanges: poolSourceChanges(this.snapshot, this.pools),
      undo: shown && { change: asChange(shown[1]), pools: goal.pools, pinned: { former } },
    };
  }

  /** Patches a node that needs no restart. It is drained only for a taint that would evict pods regardless of budgets. */
  next(step: Step, { sent }: PlannerContext): InPlaceMove {
    const machine = this.chosen.find(({ id }) => id === step.node);
    if (!machine) return nodeGone(step, sent.length > 0);
    const why = unready(this.snapshot, machine);
    return (
      this.patch(machine, this.evicts(machine) ? { disrupts: machine.id } : 'commits') ??
      (why ? wait(`Waiting for ${machine.name}: ${why}.`) : { do: 'done', proved: [machine.id] })
    );
  }

  /** The labels of its Machine once Rancher has copied those of the pool. */
  labelsAfter(machine: Machine): Labels {
    const wanted = this.pools.get(machine.pool);
    return wanted ? withMarks({ labels: labelsOf(machine) }, wanted).labels : labelsOf(machine);
  }

  private poolOf(machine: Machine): MachinePool | undefined {
    return this.snapshot.pools.find(({ name }) => name === machine.pool);
  }

  private wantedOn({ id, pool }: Machine): WantedMarks {
    return this.nodes.get(id) ?? this.pools.get(pool) ?? { labels: {}, taints: {} };
  }

  private former(): Former {
    const pools = this.snapshot.pools.flatMap(({ name, spec }): Former['pools'] => {
      const named = this.pools.get(name);
      return named ? [[name, { ...valuesIn(spec, named), order: spec.taints?.map(taintId) }]] : [];
    });
    const nodes = this.chosen.flatMap((machine): Former['nodes'] => {
      const values = valuesIn(marksOfNode(machine), this.wantedOn(machine));
      return machine.node && !hasMarks(this.poolOf(machine)?.spec ?? {}, values) ? [[machine.id, values]] : [];
    });
    return { pools, nodes };
  }

  private isPassedOn(machine: Machine): boolean {
    const read = (key: string): unknown => parseJson(annotationOf(machine.object, `rke.cattle.io/${key}`) ?? '');
    const copied = copiedMarksSchema.parse({ labels: read('labels'), taints: read('taints') });
    return hasMarks(copied, valuesIn(this.poolOf(machine)?.spec ?? {}, this.wantedOn(machine)));
  }

  private isDue(machine: Machine): boolean {
    const wanted = this.pools.get(machine.pool);
    if (!wanted || !this.chosen.includes(machine)) return false;
    const started = marksAtStart(this.snapshot, machine);
    return started ? !hasMarks(started, wanted) : !machine.node || !hasMarks(this.poolOf(machine)?.spec ?? {}, wanted);
  }

  private lacksOnNode(machine: Machine): boolean {
    return !hasMarks(marksOfNode(machine), this.wantedOn(machine));
  }

  private lacks(machine: Machine): string | undefined {
    if (this.isDue(machine)) return "it has not started with the pool's labels and taints";
    return this.lacksOnNode(machine) ? `its Node has ${this.describe(machine).from}` : undefined;
  }

  private evicts(machine: Machine): boolean {
    const wanted = this.wantedOn(machine);
    const { taints } = valuesIn(marksOfNode(machine), wanted);
    return Object.entries(wanted.taints).some(
      ([id, value]) => id.endsWith(':NoExecute') && value !== null && value !== taints[id],
    );
  }

  private patch(machine: Machine, effect: Request['effect']): InPlaceMove | undefined {
    if (!machine.node || !this.lacksOnNode(machine)) return undefined;
    const wanted = this.wantedOn(machine);
    const { taints } = withMarks(marksOfNode(machine), { ...wanted, order: undefined });
    // Others write the list of taints too, so the patch holds only for the version that was read.
    const body = {
      metadata: { resourceVersion: machine.node.metadata.resourceVersion, labels: wanted.labels },
      ...(Object.keys(wanted.taints).length > 0 && { spec: { taints: taints.length > 0 ? taints : null } }),
    };
    const { from, to } = this.describe(machine);
    return write(
      `patch ${machine.id}`,
      `give Node ${machine.name} ${to} in place of ${from}`,
      patchNode(this.snapshot, machine, body),
      effect,
    );
  }

  private findings(patches: Step[]): Finding[] {
    const { snapshot, chosen } = this;
    const { proved } = this.inputs;
    const findings: Finding[] = [];
    const undone = chosen.filter(({ id }) => proved.includes(id) && patches.some(({ node }) => node === id));
    if (undone.length > 0) {
      const message = `Something has changed the labels or taints of ${namesOf(undone)} again since this upgrade set them.`;
      findings.push(blocker('CHANGE_UNDONE', message, 'Stop whatever writes them. Then abort, and submit again.'));
    }
    const evicting = chosen.filter((machine) => machine.node && this.evicts(machine));
    if (evicting.length > 0) {
      const message = `A NoExecute taint evicts every pod on ${namesOf(evicting)} that does not tolerate it, DaemonSet pods included.`;
      findings.push(
        warning(
          'TAINT_EVICTS',
          message,
          'Add the tolerations first, and see that the other pods have somewhere to go.',
        ),
      );
    }
    const lists = listsOf(snapshot.cluster.spec.rkeConfig);
    const flagsAfter = (machine: Machine): string[] => effective(lists, this.labelsAfter(machine));
    const reflagged = chosen.filter((machine) => !sameList(configuredFlags(snapshot, machine), flagsAfter(machine)));
    if (reflagged[0]) {
      const flags = `${showList(configuredFlags(snapshot, reflagged[0]))} to ${showList(flagsAfter(reflagged[0]))}`;
      const message = `With these labels another selector entry matches ${namesOf(reflagged)}, whose kubelet flags go from ${flags}.`;
      findings.push(warning('LABEL_CHANGES_FLAGS', message, 'Check machineSelectorConfig if that is not meant.'));
    }
    return findings;
  }
}

export function metadataRefusal({ name, pools }: Rke2Snapshot): Finding | undefined {
  if (pools.length > 0) return undefined;
  const message = `${name} is a custom cluster: it has no pools, and its labels and taints come from each machine's registration.`;
  const hint = 'Use kubectl label and kubectl taint, and change the registration command.';
  return blocker('UNSUPPORTED_CHANGE', message, hint);
}

export const metadataStrategy = definePlannerStrategy<ChangeOf<'node-metadata'>, Former, Pin>({
  id: 'rke2-node-metadata',
  changes: ['node-metadata'],
  holdId: 'planner: labels and taints',
  stored: { before: formerSchema, pinned: pinSchema },
  refusal: (_goal, snapshot) => metadataRefusal(snapshot),
  changeFor: (inputs) => new MetadataChange(inputs),
});

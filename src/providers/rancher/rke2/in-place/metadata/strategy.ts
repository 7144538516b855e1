import type { ChangeOf } from '../../../../../contract/changes.js';
import { listSome } from '../../../../../contract/nearest.js';
import { taintId } from '../../../../../contract/node-changes.js';
import { blocker, type Finding, warning } from '../../../../../contract/problem.js';
import type { Taint } from '../../../../../kubernetes/objects.js';
import { parseJson } from '../../../../../platform/json.js';
import type { Goal, History, BoundStrategy, StrategyPlan, Request, Step, StepContext } from '../../../../port/index.js';
import type { Machine, MachinePool, Rke2Snapshot } from '../../snapshot.js';
import { annotationOf } from '../../../client/wire.js';
import { sameList, showList } from '../flags.js';
import { configuredFlags, effective, labelsOf, listsOf } from '../kubelet/lists.js';
import { asChange, hasMarks, type Marks, showMarks, valuesIn, wantedBy, type WantedMarks, withMarks } from './marks.js';
import { type InPlaceMove, joined, nodeStep, patchNode, unready, wait, write } from '../nodes.js';
import type { PlanSecrets } from '../planner/handshake.js';
import { type PlannedChange, plannerStrategy } from '../planner/strategy.js';
import { holdDataIn, type SpecChange } from '../planner/roll.js';
import { poolOperations, poolSourceChanges } from './pools.js';
import { marksAtStart } from './started.js';

const HOLD = 'planner: labels and taints';

type MetadataGoal = Goal & { change: ChangeOf<'node-metadata'> };

/** By pool, and by Machine for the nodes that differed from their pool. A revert carries it. */
interface Former {
  pools: [string, WantedMarks][];
  nodes: [string, WantedMarks][];
}

const marksOfNode = ({ node }: Machine): Marks => ({ labels: node?.metadata.labels, taints: node?.spec?.taints });

/** The pool's change restarts its nodes, but brings them no taint and takes nothing away, so each Node is patched too. */
class MetadataChange implements PlannedChange {
  readonly change: SpecChange<Former>;
  private readonly pools: Map<string, WantedMarks>;
  private readonly nodes: Map<string, WantedMarks>;
  private readonly chosen: Machine[];
  private readonly isRevert: boolean;

  constructor(
    private readonly goal: MetadataGoal,
    private readonly snapshot: Rke2Snapshot,
  ) {
    const former = (goal.pinned as { former?: Former } | undefined)?.former;
    const names = goal.pools ?? snapshot.pools.map(({ name }) => name);
    this.isRevert = former !== undefined;
    this.pools = new Map(former?.pools ?? names.map((name) => [name, wantedBy(goal.change)]));
    this.nodes = new Map(former?.nodes);
    this.chosen = joined(snapshot).filter((machine) => this.poolOf(machine) && this.pools.has(machine.pool));
    this.change = {
      holdId: HOLD,
      summary: `change the labels and taints of pool ${listSome([...this.pools.keys()])}`,
      operations: poolOperations(snapshot, this.pools),
      before: this.former(),
      operationsBack: (before) => poolOperations(snapshot, new Map(before.pools)),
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

  /** An unfinished change can be taken over only by one that speaks of all its pools and keys. */
  adopts({ holds }: History): boolean {
    const covers = ([pool, { labels, taints }]: Former['pools'][number]): boolean => {
      const wanted = this.pools.get(pool);
      if (!wanted) return !this.snapshot.pools.some(({ name }) => name === pool);
      return (
        Object.keys(labels).every((key) => key in wanted.labels) &&
        Object.keys(taints).every((id) => id in wanted.taints)
      );
    };
    return holds.length === 1 && (holdDataIn<Former>(holds, HOLD)?.before.pools.every(covers) ?? false);
  }

  plan(steps: Step[], history: History): StrategyPlan {
    const patches = this.chosen
      .filter((machine) => machine.node && this.lacksOnNode(machine) && !steps.some(({ node }) => node === machine.id))
      .map((machine) => nodeStep(machine, { ...this.describe(machine), action: 'patch' }));
    const held = this.isRevert || !this.adopts(history) ? undefined : holdDataIn<Former>(history.holds, HOLD);
    const former = held?.before ?? this.change.before;
    const [shown] = former.pools;
    return {
      steps: [...steps, ...patches],
      findings: this.findings(history, patches),
      sourceChanges: poolSourceChanges(this.snapshot, this.pools),
      undo: shown && { change: asChange(shown[1]), pools: this.goal.pools, pinned: { former } },
    };
  }

  /** A node that needs no restart. It is drained only for a taint that would evict its pods past their budgets. */
  next(step: Step, { sent }: StepContext): InPlaceMove {
    const machine = this.chosen.find(({ id }) => id === step.node);
    if (!machine)
      return sent.length > 0
        ? { do: 'done', proved: [], result: 'removed' }
        : { do: 'obsolete', reason: `${step.name} has left the cluster.` };
    const why = unready(this.snapshot, machine);
    return (
      this.patch(machine, this.evicts(machine) ? { disrupts: machine.id } : 'commits') ??
      (why ? wait(`Waiting for ${machine.name}: ${why}.`) : { do: 'done', proved: [machine.id] })
    );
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
    const copied = { labels: read('labels') as Marks['labels'], taints: read('taints') as Taint[] | undefined };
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

  private findings({ proved }: History, patches: Step[]): Finding[] {
    const { snapshot, chosen } = this;
    const findings: Finding[] = [];
    const names = (machines: Machine[]): string => listSome(machines.map(({ name }) => name));
    const undone = chosen.filter(({ id }) => proved.includes(id) && patches.some(({ node }) => node === id));
    if (undone.length > 0) {
      const message = `Something has changed the labels or taints of ${names(undone)} again since they were proved.`;
      findings.push(blocker('CHANGE_UNDONE', message, 'Stop whatever writes them. Then abort, and submit again.'));
    }
    const evicting = chosen.filter((machine) => machine.node && this.evicts(machine));
    if (evicting.length > 0) {
      const message = `A NoExecute taint evicts every pod on ${names(evicting)} that does not tolerate it, DaemonSet pods included.`;
      findings.push(
        warning(
          'TAINT_EVICTS',
          message,
          'Add the tolerations first, and see that the other pods have somewhere to go.',
        ),
      );
    }
    const lists = listsOf(snapshot.cluster.spec.rkeConfig);
    const flagsAfter = (machine: Machine): string[] =>
      effective(
        lists,
        withMarks({ labels: labelsOf(machine) }, this.pools.get(machine.pool) ?? this.wantedOn(machine)).labels,
      );
    const reflagged = chosen.filter((machine) => !sameList(configuredFlags(snapshot, machine), flagsAfter(machine)));
    if (reflagged[0]) {
      const flags = `${showList(configuredFlags(snapshot, reflagged[0]))} to ${showList(flagsAfter(reflagged[0]))}`;
      const message = `With these labels another selector entry matches ${names(reflagged)}, whose kubelet flags go from ${flags}.`;
      findings.push(warning('LABEL_CHANGES_FLAGS', message, 'Check machineSelectorConfig if that is not meant.'));
    }
    return findings;
  }
}

export function metadataStrategy(
  goal: MetadataGoal,
  snapshot: Rke2Snapshot,
  secrets: PlanSecrets | undefined,
): BoundStrategy | Finding {
  if (snapshot.pools.length > 0) return plannerStrategy(goal, snapshot, secrets, new MetadataChange(goal, snapshot));
  const message = `${snapshot.name} is a custom cluster: it has no pools, and its labels and taints come from each machine's registration.`;
  return blocker(
    'UNSUPPORTED_CHANGE',
    message,
    'Use kubectl label and kubectl taint, and change the registration command.',
  );
}

import { selects } from '../../../../kubernetes/objects.js';
import type { PlanInputs } from '../../../kit/strategy.js';
import type { Step, StrategyPlan } from '../../../port/index.js';
import type { PatchOperation } from '../../client/writes.js';
import { showList } from '../in-place/flags.js';
import { operationsFor } from '../in-place/kubelet/edits.js';
import { labelsOf } from '../in-place/kubelet/lists.js';
import { planKubeletArgs } from '../in-place/kubelet/plan.js';
import type { KubeletTypes, WayBack } from '../in-place/kubelet/stored.js';
import { scopeOf, Target } from '../in-place/kubelet/target.js';
import type { PlannerMove, SpecChange } from '../in-place/planner/roll.js';
import type { PlannedChange } from '../in-place/planner/strategy.js';
import type { Machine } from '../snapshot.js';

const operationsOf = ({ snapshot, edits }: Target): PatchOperation[] =>
  edits.length > 0 ? operationsFor(snapshot.cluster.spec.rkeConfig ?? {}, edits, undefined) : [];

/** Kubelet flags that go through Rancher's planner beside another change, so the lists are written as they will stay. */
export class FlagsChange implements PlannedChange<WayBack | undefined, KubeletTypes['pinned']> {
  readonly change: SpecChange<WayBack | undefined>;
  readonly target: Target;
  private readonly machines: Map<string, Machine>;

  constructor(
    private readonly inputs: Omit<PlanInputs<KubeletTypes>, 'held'>,
    private readonly held: KubeletTypes['held'],
  ) {
    const { goal, snapshot } = inputs;
    const takeBack = held?.back?.takeBack;
    this.target = new Target(goal, snapshot);
    this.machines = new Map(snapshot.machines.map((machine) => [machine.id, machine]));
    this.change = {
      summary: 'change the kubelet flags',
      operations: operationsOf(this.target),
      before: this.target.wayBack(),
      operationsBack: takeBack ? operationsOf(new Target({ ...goal, pinned: { takeBack } }, snapshot)) : [],
      isPassedOn: this.target.isPassedOn(),
      setsFlags: true,
      isDue: (machine) => this.isDue(machine),
      lacks: (machine) => (this.isDue(machine) ? `it still runs with ${this.describe(machine).from}` : undefined),
    };
  }

  describe(given: Machine): Pick<Step, 'action' | 'from' | 'to'> {
    const { target } = this;
    const machine = this.machines.get(given.id) ?? given;
    const wanted = target.wanted(machine);
    const had = target.differs(machine) ? target.configured(machine) : (target.running(machine) ?? []);
    return { action: 'restart', from: showList(this.isDue(machine) ? had : wanted), to: showList(wanted) };
  }

  adopts(): boolean {
    return true;
  }

  plan(steps: Step<undefined>[]): StrategyPlan<undefined, KubeletTypes['pinned']> {
    const { findings, sourceChanges, undo } = planKubeletArgs({ ...this.inputs, held: this.held });
    return { steps, findings, sourceChanges, undo };
  }

  next(): PlannerMove {
    return { do: 'obsolete', reason: 'Kubelet flags need no step beside the restarts.' };
  }

  /** Once the lists are written, only a node itself shows whether it has restarted with them. */
  private isDue(given: Machine): boolean {
    const { target } = this;
    const machine = this.machines.get(given.id) ?? given;
    if (target.differs(machine)) return true;
    const isChosen = this.held !== undefined && selects(scopeOf(target.goal), labelsOf(machine));
    return isChosen && !target.shows(machine, target.namesFor(machine));
  }
}

// The parts of a combined change that do without Rancher's planner: new machines, and flags one Machine at a time.
import { partOf } from '../../../../contract/parts.js';
import { mergePlans } from '../../../kit/combined.js';
import { orRefusing } from '../../../kit/strategy.js';
import type { BoundStrategy, Goal, History, Hold, Move, Step, StepContext } from '../../../port/index.js';
import type { ApiWrite, ApiWrites } from '../../client/writes.js';
import type { CloneWrite } from '../image/clone.js';
import { poolOfHold } from '../image/holds.js';
import { imageStrategyEntry } from '../image/strategy.js';
import { pinnedSchema } from '../image/swap.js';
import { showList } from '../in-place/flags.js';
import { STAGES_HOLD, stored } from '../in-place/kubelet/stored.js';
import { kubeletStrategyBeside } from '../in-place/kubelet/strategy.js';
import { Target } from '../in-place/kubelet/target.js';
import type { Rke2Snapshot } from '../snapshot.js';
import { healthOf } from '../view.js';
import { awaitFlags, pinFlags } from './pin-flags.js';

export type Rke2Write = ApiWrite | ApiWrites | CloneWrite;
type Bound = BoundStrategy<Rke2Write>;

const isOnPool = (hold: Hold): boolean => poolOfHold(hold) !== undefined;
const isOnFlags = ({ id }: Hold): boolean => id === STAGES_HOLD;
export const isOnMachines = (hold: Hold): boolean => isOnPool(hold) || isOnFlags(hold);

/** The keys of this phase's steps begin with the part that they are for. */
export const isMachinesStep = ({ key }: Step): boolean => /^(image|flags) /.test(key);

/** A strategy is shown only its own holds. */
export const holding = <Given extends History>(given: Given, isOwn: (hold: Hold) => boolean): Given => ({
  ...given,
  holds: given.holds.filter(isOwn),
});

function bindImage(goal: Goal, snapshot: Rke2Snapshot): Bound | undefined {
  const change = partOf(goal.change, 'image');
  // The image of a revert covers only the pools that had another one.
  const pinned = pinnedSchema.safeParse(goal.pinned).data;
  const pools = pinned ? Object.keys(pinned.back) : goal.pools;
  const bound = change && imageStrategyEntry({ ...goal, change, pools, pinned }, snapshot);
  return bound && orRefusing(bound);
}

/** A machine that is replaced gets its flags with its successor. Any other is restarted for them. */
export function machinesStrategy(goal: Goal, snapshot: Rke2Snapshot): Bound {
  const image = bindImage(goal, snapshot);
  const change = partOf(goal.change, 'kubelet-args');
  const flagsGoal = change && { ...goal, change, pinned: stored.pinned.parse(goal.pinned) };
  const target = flagsGoal && new Target(flagsGoal, snapshot);
  const flagsBeside = (replacing: Step[]): Bound | undefined => {
    const bound = flagsGoal && kubeletStrategyBeside(replacing)(flagsGoal, snapshot);
    return bound && orRefusing(bound);
  };
  const machines = new Map(snapshot.machines.map((machine) => [machine.id, machine]));

  function showingFlags(step: Step): Step {
    const machine = machines.get(step.node ?? '');
    if (!machine || !target?.differs(machine)) return step;
    const [from, to] = [showList(target.configured(machine)), showList(target.wanted(machine))];
    return { ...step, from: `${step.from}, ${from}`, to: `${step.to}, ${to}` };
  }

  function replace(replacer: Bound, step: Step, context: StepContext<Rke2Write>): Move<Rke2Write> {
    const move = (target && pinFlags(target, context.sent)) ?? replacer.next(step, holding(context, isOnPool));
    const machine = move.do === 'done' ? machines.get(move.proved[0] ?? '') : undefined;
    return (target && machine && awaitFlags(target, machine)) ?? move;
  }

  return {
    plan(history) {
      const ofImage = image?.plan(holding(history, isOnPool));
      const replacing = (ofImage?.steps ?? []).map(showingFlags);
      const ofFlags = flagsBeside(replacing)?.plan(holding(history, isOnFlags));
      const restarting = (ofFlags?.steps ?? []).map((step) => ({ ...step, key: `flags ${step.node}` }));
      // A new machine that a flag has brought down must be mended before any other is built.
      const isDown = ({ node }: Step): boolean => {
        const machine = machines.get(node ?? '');
        return replacing.length > 0 && machine !== undefined && healthOf(machine, snapshot).health !== 'ready';
      };
      const mending = restarting.filter(isDown).map((step) => ({ ...step, stage: 'out' }));
      const plans = [ofImage, ofFlags].filter((plan) => plan !== undefined);
      return {
        ...mergePlans(plans, goal),
        steps: [...mending, ...replacing, ...restarting.filter((step) => !isDown(step))],
        adoptsHolds: history.holds.every((hold) => (isOnFlags(hold) ? ofFlags : ofImage)?.adoptsHolds),
      };
    },
    upkeep: (history) => (history.holds.some(isOnPool) ? image?.upkeep?.(holding(history, isOnPool)) : undefined),
    next(step, context) {
      if (step.key.startsWith('image ') && image) return replace(image, step, context);
      const isForPools = step.kind === 'idle' || (step.kind === 'restore' && context.holds.some(isOnPool));
      const move = isForPools
        ? image?.next(step, holding(context, isOnPool))
        : flagsBeside([])?.next(step, holding(context, isOnFlags));
      return move ?? { do: 'done', proved: [] };
    },
  };
}

// The parts of a combined change that do without Rancher's planner: new machines, and flags one Machine at a time.
import { partOf } from '../../../../contract/parts.js';
import { mergePlans } from '../../../kit/combined.js';
import { recyclePinSchema } from '../../../kit/recycle.js';
import { orRefusing } from '../../../kit/strategy.js';
import type { BoundStrategy, Goal, History, Hold, Move, Step, StepContext, StrategyPlan } from '../../../port/index.js';
import type { ApiWrite, ApiWrites } from '../../client/writes.js';
import type { CloneWrite } from '../image/clone.js';
import { poolOfHold } from '../image/holds.js';
import { imageStrategyEntry } from '../image/strategy.js';
import { pinnedSchema } from '../image/swap.js';
import { showList } from '../in-place/flags.js';
import { STAGES_HOLD, stored } from '../in-place/kubelet/stored.js';
import { kubeletStrategyBeside } from '../in-place/kubelet/strategy.js';
import { Target } from '../in-place/kubelet/target.js';
import { wait } from '../in-place/nodes.js';
import { recycledPool } from '../recycle/stored.js';
import { recycleStrategy } from '../recycle/strategy.js';
import type { Rke2Snapshot } from '../snapshot.js';
import { isDown } from '../view.js';
import { awaitFlags, pinFlags } from './pin-flags.js';

export type Rke2Write = ApiWrite | ApiWrites | CloneWrite;
type Bound = BoundStrategy<Rke2Write>;

const isOnPool = (hold: Hold): boolean => (poolOfHold(hold) ?? recycledPool(hold)) !== undefined;
const isOnFlags = ({ id }: Hold): boolean => id === STAGES_HOLD;
export const isOnMachines = (hold: Hold): boolean => isOnPool(hold) || isOnFlags(hold);

/** The keys of this phase's steps begin with the part that they are for. */
export const isMachinesStep = ({ key }: Step): boolean => /^(image|recycle|flags) /.test(key);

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

function bindRecycle(goal: Goal, snapshot: Rke2Snapshot): Bound | undefined {
  const change = partOf(goal.change, 'recycle');
  const pinned = recyclePinSchema.safeParse(goal.pinned).data;
  const bound = change && recycleStrategy({ ...goal, change, pinned }, snapshot);
  return bound && orRefusing(bound);
}

/** A node that is out goes first, since the gates would let no other step start. */
const outFirst = (steps: Step[]): Step[] => [
  ...steps.filter(({ stage }) => stage === 'out'),
  ...steps.filter(({ stage }) => stage !== 'out'),
];

/** A machine that is replaced gets its flags with its successor. Any other is restarted for them. */
export function machinesStrategy(goal: Goal, snapshot: Rke2Snapshot): Bound {
  const [image, recycle] = [bindImage(goal, snapshot), bindRecycle(goal, snapshot)];
  const change = partOf(goal.change, 'kubelet-args');
  const flagsGoal = change && { ...goal, change, pinned: stored.pinned.parse(goal.pinned) };
  const target = flagsGoal && new Target(flagsGoal, snapshot);
  const flagsBeside = (replacing: Step[]): Bound | undefined => {
    const bound = flagsGoal && kubeletStrategyBeside(replacing)(flagsGoal, snapshot);
    return bound && orRefusing(bound);
  };
  const machines = new Map(snapshot.machines.map((machine) => [machine.id, machine]));
  const takesDownNode = ({ node }: Step): boolean => {
    const machine = machines.get(node ?? '');
    return machine !== undefined && isDown(machine, snapshot);
  };

  /** Both parts hold an autoscaler under the same id, so those holds go with the others on their pool. */
  function ownerOf(hold: Hold, holds: Hold[]): 'flags' | 'image' | 'recycle' {
    if (isOnFlags(hold)) return 'flags';
    const pool = recycledPool(hold);
    const isParked = holds.some((other) => poolOfHold(other) === pool && !recycledPool(other));
    return pool !== undefined && recycle && !isParked ? 'recycle' : 'image';
  }
  const seenBy = <Given extends History>(owner: ReturnType<typeof ownerOf>, given: Given): Given =>
    holding(given, (hold) => isOnMachines(hold) && ownerOf(hold, given.holds) === owner);

  /** A machine that the image replaces counts as done. One that a parked pool keeps is planned once the pool is free. */
  function planRecycle(imaging: Step[], history: History): StrategyPlan | undefined {
    const parked = seenBy('image', history).holds.map(poolOfHold);
    const kept = snapshot.machines.flatMap(({ id, pool }) => (parked.includes(pool) ? [id] : []));
    return recycle?.plan({
      ...seenBy('recycle', history),
      proved: [...kept, ...imaging.flatMap(({ node }) => node ?? [])],
    });
  }

  function showingFlags(step: Step): Step {
    const machine = machines.get(step.node ?? '');
    if (!machine || !target?.differs(machine)) return step;
    const [from, to] = [showList(target.configured(machine)), showList(target.wanted(machine))];
    return { ...step, from: `${step.from}, ${from}`, to: `${step.to}, ${to}` };
  }

  function replace(replacer: Bound, step: Step, context: StepContext<Rke2Write>): Move<Rke2Write> {
    const move = (target && pinFlags(target, context.sent)) ?? replacer.next(step, context);
    const machine = move.do === 'done' ? machines.get(move.proved[0] ?? '') : undefined;
    return (target && machine && awaitFlags(target, machine)) ?? move;
  }

  /** The part whose holds are looked after or lifted next. The flags go last, since old machines need theirs until then. */
  const heldFor = (history: History): ReturnType<typeof ownerOf> =>
    (['recycle', 'image'] as const).find((owner) => seenBy(owner, history).holds.length > 0) ?? 'flags';
  const strategies = { image, recycle, flags: flagsBeside([]) };

  return {
    plan(history) {
      const ofImage = image?.plan(seenBy('image', history));
      const ofRecycle = planRecycle(ofImage?.steps ?? [], history);
      const replacing = [...(ofImage?.steps ?? []), ...(ofRecycle?.steps ?? [])].map(showingFlags);
      const ofFlags = flagsBeside(replacing)?.plan(seenBy('flags', history));
      // A new machine that a flag has brought down must be mended before any other is built.
      const restarting = (ofFlags?.steps ?? []).map((step) => ({
        ...step,
        key: `flags ${step.node}`,
        ...(replacing.length > 0 && takesDownNode(step) && { stage: 'out' }),
      }));
      const plans = { image: ofImage, recycle: ofRecycle, flags: ofFlags };
      return {
        ...mergePlans(
          Object.values(plans).filter((plan) => plan !== undefined),
          goal,
        ),
        steps: outFirst([...replacing, ...restarting]),
        adoptsHolds: history.holds.every((hold) => plans[ownerOf(hold, history.holds)]?.adoptsHolds),
      };
    },
    upkeep: (history) => strategies[heldFor(history)]?.upkeep?.(seenBy(heldFor(history), history)),
    next(step, context) {
      if (step.key.startsWith('image ') && image) return replace(image, step, seenBy('image', context));
      if (step.key.startsWith('recycle ') && recycle) return replace(recycle, step, seenBy('recycle', context));
      const owner = isMachinesStep(step) ? 'flags' : heldFor(context);
      const isOver = step.kind === 'idle' && owner === 'flags';
      const move = isOver ? undefined : strategies[owner]?.next(step, seenBy(owner, context));
      const isMoreToLift = step.kind === 'restore' && owner !== 'flags' && context.holds.some(isOnFlags);
      if (move?.do === 'done' && isMoreToLift)
        return { ...wait("Removing Drover's pauses, hooks and selector entries."), lifted: move.lifted };
      return move ?? { do: 'done', proved: [] };
    },
  };
}

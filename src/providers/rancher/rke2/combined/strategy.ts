// A paused planner gives a new machine no plan, and a new machine waits for every earlier tier. So a combined change has
// two phases, the planner's and the machines', and the holds of one are lifted before the other begins.
import type { Part } from '../../../../contract/changes.js';
import { listSome } from '../../../../contract/nearest.js';
import { combine, partOf, partsOf } from '../../../../contract/parts.js';
import { blocker, type Finding } from '../../../../contract/problem.js';
import { disruptedTwice, mergePlans } from '../../../kit/combined.js';
import { orRefusing } from '../../../kit/strategy.js';
import {
  type BoundStrategy,
  type Goal,
  hiddenStep,
  type History,
  type Hold,
  type Restore,
  type Step,
  type StrategyPlan,
} from '../../../port/index.js';
import { defaultDrain } from '../in-place/nodes.js';
import { CANNOT_SKIP_HINT } from '../in-place/planner/step.js';
import type { InPlaceSnapshot } from '../in-place/reader.js';
import { holding, isMachinesStep, isOnMachines, machinesStrategy, type Rke2Write } from './machines.js';
import { COMBINED_HOLD, combinedPlannerStrategy } from './planner.js';

type Bound = BoundStrategy<Rke2Write>;

const NEED_THE_PLANNER: Part['type'][] = ['kubernetes-version', 'patch', 'node-metadata'];
const IN_PLACE: Part['type'][] = [...NEED_THE_PLANNER, 'kubelet-args'];
const NOTHING: StrategyPlan = { steps: [], findings: [] };

const RELEASE: Step = {
  ...hiddenStep('prepare', 'release', "Removing Drover's holds after one phase of the change"),
  endsPhase: true,
};
const COMPLETE: Step<Restore> = { ...hiddenStep('restore', 'restore', RELEASE.name), data: { reason: 'complete' } };

const isOnPlanner = (hold: Hold): boolean => !isOnMachines(hold);
const holdsPlanner = ({ holds }: History): boolean => holds.some(({ id }) => id === COMBINED_HOLD);
/** A Node whose pool has the labels and taints already is only patched. */
const isPatch = ({ action }: Step): boolean => action === 'patch';

/** The planner takes a proved node to mean that it has written the spec, which only its own steps do. */
function forPlanner<Given extends History>(given: Given): Given {
  const hasRestarted = given.completed.some((key) => key.startsWith('node '));
  return { ...holding(given, isOnPlanner), proved: hasRestarted ? given.proved : [] };
}

/** Lifting the holds would let Rancher take a skipped node ungated. */
function skipFindings(first: Step[], { holds, skipped }: History): Finding[] {
  if (holds.length === 0 || first.length === 0 || !first.every(({ node }) => skipped.includes(node ?? ''))) return [];
  const message = `The rest of the change can begin only once ${listSome(first.map(({ name }) => name))} is done, which was skipped.`;
  return [blocker('CANNOT_SKIP', message, CANNOT_SKIP_HINT)];
}

function combinedStrategy(goal: Goal, snapshot: InPlaceSnapshot): Bound {
  const goalOf = (wanted: (type: Part['type']) => boolean): Goal | undefined => {
    const change = combine(partsOf(goal.change).filter(({ type }) => wanted(type)));
    return change && { ...goal, change };
  };
  const plannerFor = (types: Part['type'][]): Bound | undefined => {
    const narrowed = goalOf((type) => types.includes(type));
    const bound = narrowed && combinedPlannerStrategy(narrowed, snapshot);
    return bound && orRefusing(bound);
  };
  const [planner, machines] = [plannerFor(IN_PLACE), machinesStrategy(goal, snapshot)];

  function plan(history: History): StrategyPlan {
    // Whoever takes over a roll of the machines finishes that first.
    const machinesFirst = history.holds.some(isOnMachines);
    const unflagged = plannerFor(NEED_THE_PLANNER)?.plan(forPlanner(history)) ?? NOTHING;
    const restarts = holdsPlanner(history) || !unflagged.steps.every(isPatch);
    // Flags cost nothing where the planner restarts the nodes anyway.
    const takesFlags = restarts && !machinesFirst;
    const ofPlanner = (takesFlags ? planner?.plan(forPlanner(history)) : undefined) ?? unflagged;
    const rest = takesFlags ? goalOf((type) => !IN_PLACE.includes(type)) : goal;
    const ofMachines = rest ? machinesStrategy(rest, snapshot).plan(holding(history, isOnMachines)) : NOTHING;

    const replaced = new Set(ofMachines.steps.flatMap(({ action, node }) => (action === 'replace' ? [node] : [])));
    const inPlace = ofPlanner.steps.filter((step) => !(isPatch(step) && replaced.has(step.node)));
    const [first, second] = machinesFirst ? [ofMachines.steps, inPlace] : [inPlace, ofMachines.steps];
    const hasTwoPhases = second.length > 0 && (machinesFirst || restarts);
    const steps = [...first, ...(hasTwoPhases ? [RELEASE] : []), ...second];
    const merged = mergePlans([ofPlanner, ofMachines], goal);
    const twice = disruptedTwice(
      steps.filter((step) => !isPatch(step) && step.action !== 'snapshot'),
      'Rancher cannot replace machines while it rolls a version, labels or taints, so each is restarted in place and also replaced.',
      'Each is drained both times. Nothing avoids it, short of leaving one of those changes out.',
    );
    return {
      ...merged,
      steps,
      findings: [...merged.findings, ...twice, ...(hasTwoPhases ? skipFindings(first, history) : [])],
      adoptsHolds: history.holds.every((hold) => (isOnMachines(hold) ? ofMachines : ofPlanner).adoptsHolds),
    };
  }

  /** The only node of a cluster is drained once it has a successor, so the plan has to check that drain. */
  function isOnlyReplaced(): boolean {
    const [step] = plan({ holds: [], proved: [], skipped: [], completed: [], now: 0 }).steps;
    return step?.action === 'replace';
  }

  return {
    id: 'rke2-combined',
    defaultDrain: defaultDrain(snapshot) && !isOnlyReplaced() ? 'none' : undefined,
    plan,
    upkeep: (history) => (holdsPlanner(history) ? planner?.upkeep?.(forPlanner(history)) : machines.upkeep?.(history)),
    next(given, context) {
      const step = given.key === RELEASE.key ? COMPLETE : given;
      const isHousekeeping = step.kind === 'restore' || step.kind === 'idle';
      const isPlanners = isHousekeeping ? holdsPlanner(context) : !isMachinesStep(step);
      return planner && isPlanners ? planner.next(step, forPlanner(context)) : machines.next(step, context);
    },
  };
}

/**
 * Binds a combined change. A change in place of one kind, such as a revert, keeps its `own` strategy, unless it finds the
 * planner held for a combined one: then it takes that roll over.
 */
export function withCombined(own: Bound | Finding | undefined, goal: Goal, snapshot: InPlaceSnapshot): Bound | Finding {
  if (!own) return combinedStrategy(goal, snapshot);
  if (!('plan' in own) || !partOf(goal.change, ...IN_PLACE)) return own;
  const strategyIn = (history: History): Bound => (holdsPlanner(history) ? combinedStrategy(goal, snapshot) : own);
  return {
    ...own,
    plan: (history) => strategyIn(history).plan(history),
    upkeep: (history) => strategyIn(history).upkeep?.(history),
    next: (step, context) => strategyIn(context).next(step, context),
  };
}

import type { z } from 'zod';
import type { Change } from '../../contract/changes.js';
import type { Finding } from '../../contract/problem.js';
import {
  type BoundStrategy,
  type Goal,
  type History,
  type Hold,
  type Move,
  type Restore,
  restoreOf,
  type Step,
  type StepContext,
  type StoredNotes,
  type StrategyPlan,
} from '../port/index.js';
import { fail } from './moves.js';

/** The types that one strategy works with. */
export interface StrategyTypes {
  change: Change;
  /** What the provider read of the cluster. */
  snapshot: unknown;
  write: unknown;
  /** What a planned step carries. */
  data: unknown;
  /** What a step remembers between two reconciles. Every field is optional. */
  notes: object;
  /** Its own holds, in whatever shape suits it. */
  held: unknown;
  /** What the plan at submission fixed. */
  pinned: unknown;
}

export interface PlanInputs<Types extends StrategyTypes> extends History {
  goal: Goal<Types['change'], Types['pinned']>;
  snapshot: Types['snapshot'];
  held: Types['held'];
}

export type StepInputs<Types extends StrategyTypes> = PlanInputs<Types> & StepContext<Types['write'], Types['notes']>;

export type MoveOf<Types extends StrategyTypes> = Move<Types['write'], Types['notes']>;

/** One kind of change on one kind of cluster. It is pure: it works on one snapshot, and reads no clock. */
export interface Strategy<Types extends StrategyTypes> {
  id: string;
  changes: readonly Types['change']['type'][];
  /** How to read what it stored. They must go on accepting whatever any release has written. */
  stored: {
    data: z.ZodType<Types['data']>;
    /** A codec, since notes are stored as strings. */
    notes: z.ZodType<Types['notes'], Partial<StoredNotes>>;
    pinned: z.ZodType<Types['pinned']>;
    held(holds: Hold[]): Types['held'];
  };
  /** Why this cluster cannot take this goal at all. */
  refusal?(goal: PlanInputs<Types>['goal'], snapshot: Types['snapshot']): Finding | undefined;
  /** Stands where the intent does not set `rollout.drain`. */
  defaultDrain?(snapshot: Types['snapshot']): 'none' | undefined;
  /** The steps that are left. The engine asks again before each step. */
  plan(inputs: PlanInputs<Types>): StrategyPlan<Types['data'], Types['pinned']>;
  /** The next move of a planned step. It is asked until it answers `done`, `obsolete` or `fail`. */
  next(step: Step<Types['data']>, inputs: StepInputs<Types>): MoveOf<Types>;
  /** The next move of lifting its holds. */
  restore?(reason: Restore['reason'], inputs: StepInputs<Types>): MoveOf<Types>;
  /** Looks after holds while no step is in flight. `step` gives an `idle` step if they may need attention. */
  upkeep?: { step(inputs: PlanInputs<Types>): Step | undefined; next(inputs: StepInputs<Types>): MoveOf<Types> };
}

/** A strategy whose own types are hidden, so that a provider can keep several in one list. */
export type StrategyEntry<Snapshot, Write> = (
  goal: Goal,
  snapshot: Snapshot,
) => BoundStrategy<Write> | Finding | undefined;

const withoutGaps = (notes: Partial<StoredNotes>): StoredNotes =>
  Object.fromEntries(Object.entries(notes).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));

/** The one place where stored step data, notes, holds and pins are parsed. The entry gives undefined for other changes. */
export function defineStrategy<Types extends StrategyTypes>(
  strategy: Strategy<Types>,
): StrategyEntry<Types['snapshot'], Types['write']> {
  const { id, changes, stored } = strategy;
  const handles = (change: Change): change is Types['change'] => changes.includes(change.type);

  return ({ change, pinned, ...rest }, snapshot) => {
    if (!handles(change)) return undefined;
    const goal = { ...rest, change, pinned: stored.pinned.parse(pinned) };
    const inputsOf = <Given extends History>(given: Given): Given & PlanInputs<Types> => ({
      ...given,
      goal,
      snapshot,
      held: stored.held(given.holds),
    });
    const moveOf = (step: Step, inputs: StepInputs<Types>): MoveOf<Types> | undefined => {
      const restore = restoreOf(step);
      if (restore) return strategy.restore?.(restore.reason, inputs);
      if (step.kind === 'idle') return strategy.upkeep?.next(inputs);
      return strategy.next({ ...step, data: stored.data.parse(step.data) }, inputs);
    };
    return (
      strategy.refusal?.(goal, snapshot) ?? {
        id,
        defaultDrain: strategy.defaultDrain?.(snapshot),
        plan: (history) => strategy.plan(inputsOf(history)),
        upkeep: (history) => strategy.upkeep?.step(inputsOf(history)),
        next(step, context) {
          const inputs = inputsOf({ ...context, notes: stored.notes.parse(context.notes) });
          const { notes, ...move } = moveOf(step, inputs) ?? { do: 'done', proved: [] };
          return notes ? { ...move, notes: withoutGaps(stored.notes.encode(notes)) } : move;
        },
      }
    );
  };
}

/** Turns a refusal into a strategy whose plan has that finding, so that other findings can join it. */
export const orRefusing = <Write>(given: BoundStrategy<Write> | Finding): BoundStrategy<Write> =>
  'plan' in given
    ? given
    : { plan: () => ({ steps: [], findings: [given] }), next: () => fail(given.code, given.message, given.hint) };

/** The first of a provider's strategies that handles the goal's change. */
export function strategyFor<Snapshot, Write>(
  entries: StrategyEntry<Snapshot, Write>[],
  goal: Goal,
  snapshot: Snapshot,
): BoundStrategy<Write> | Finding | undefined {
  for (const entry of entries) {
    const bound = entry(goal, snapshot);
    if (bound) return bound;
  }
  return undefined;
}

import type { Problem } from '../../contract/problem.js';
import type { BoundStrategy, Move } from '../../providers/port/index.js';
import { restoreOf } from '../../providers/port/index.js';
import { type ActiveStep, goalOf, historyOf, nodesOf } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';

/** Thrown when the cluster can no longer take this kind of change at all. */
export class ChangeRefused extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export async function strategyOf({ inputs, state }: DecisionBuilder): Promise<BoundStrategy> {
  const strategy = (await inputs.cluster()).strategy(goalOf(state));
  if ('plan' in strategy) return strategy;
  throw new ChangeRefused({ code: strategy.code, message: strategy.message, hint: strategy.hint });
}

export function nextMove(
  { state, now }: DecisionBuilder,
  strategy: BoundStrategy,
  { step, sent, notes, successor }: Pick<ActiveStep, 'step' | 'sent' | 'notes' | 'successor'>,
): Move {
  // A restore in mid-roll is not shown the brakes, so that it cannot lift them.
  const holds = restoreOf(step)?.reason === 'midway' ? state.holds.filter(({ brake }) => !brake) : state.holds;
  const claimed = state.active.filter((other) => other.step.key !== step.key).flatMap(nodesOf);
  return strategy.next(step, { ...historyOf(state, now, holds), sent, notes, successor, claimed });
}

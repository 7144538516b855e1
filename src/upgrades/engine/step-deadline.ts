import type { Code } from '../../contract/codes/table.js';
import { formatDuration } from '../../contract/duration.js';
import type { KnownProblem } from '../../contract/problem.js';
import { waitFor } from '../gates/gate.js';
import { type ActiveStep, isVisible, timeoutOf } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';

export const deadlineOf = ({ rollout }: DecisionBuilder, { step, clockFrom }: ActiveStep): number =>
  clockFrom + timeoutOf(step, rollout);

export function timedOut({ rollout }: DecisionBuilder, { step }: ActiveStep, lastSeen: string): KnownProblem {
  const isControlPlane = step.kind === 'control-plane';
  return {
    code: isControlPlane ? 'CONTROL_PLANE_TIMEOUT' : isVisible(step) ? 'NODE_TIMEOUT' : 'STEP_TIMEOUT',
    message: `${isControlPlane ? 'The ' : ''}${step.name} was not done within ${formatDuration(timeoutOf(step, rollout))}. ${lastSeen}`,
    hint: 'Check its state at the provider. A retry reads that state first, and goes on if it has recovered.',
  };
}

/** A step that a gate held back now waits for something else, and the time at the gate must not count against that. */
export function resumeClock(decision: DecisionBuilder, key: string): void {
  if (decision.active(key).heldBack === 'now') decision.record('StepResumed', { step: key });
}

/** Waits for a step in flight, and fails it at its deadline. */
export function waitForStep(decision: DecisionBuilder, key: string, reason: Code, message: string, soon = false): void {
  resumeClock(decision, key);
  const active = decision.active(key);
  const deadline = deadlineOf(decision, active);
  if (decision.now >= deadline) decision.failStep(key, timedOut(decision, active, message));
  else decision.wait(waitFor(reason, message, deadline), soon ? 'soon' : 'later');
}

import type { KnownProblem } from '../../contract/problem.js';
import type { KubernetesError } from '../../kubernetes/client.js';
import { ProviderError } from '../../providers/port/index.js';
import { type ActiveStep, isResting, liveSteps } from '../domain/state.js';
import { waitFor } from '../gates/gate.js';
import { healthTimeoutMs, healthWait } from '../gates/health-wait.js';
import type { DecisionBuilder } from './decision-builder.js';
import { waitOrHalt, withDeadline } from './run-gates.js';
import { deadlineOf, timedOut } from './step-deadline.js';

/** One failed read is no reason to call a step late, as when Drover itself was down past the deadline. */
const OUTAGE_PATIENCE_MS = 30_000;

/** A step may rightly be past its timeout while it drains, soaks or waits at a gate, so a short outage must not fail it. */
const hasOtherDeadline = ({ drain, proved, heldBack }: ActiveStep): boolean =>
  (drain !== undefined && !drain.done) || proved !== undefined || heldBack === 'now';

/** The provider or the cluster did not answer. Reads cost no retries, but deadlines still run. */
export function waitOutOutage(decision: DecisionBuilder, error: ProviderError | KubernetesError): void {
  const { state, now, rollout } = decision;
  if (isResting(state)) return decision.poll('rarely', state.submittedAt);
  const fromProvider = error instanceof ProviderError;
  const message = fromProvider ? error.message : `The cluster's Kubernetes API is out of reach: ${error.message}.`;
  const throttled = fromProvider && error.code === 'PROVIDER_THROTTLED';
  const reason = throttled ? error.code : fromProvider ? 'PROVIDER_UNREACHABLE' : 'KUBERNETES_UNREACHABLE';
  // The gates that this reconcile did not reach have not passed, so their deadlines run on.
  decision.keepTimers();
  const live = liveSteps(state);
  if (live.length === 0) {
    const endAborted = (): void => decision.record('UpgradeEnded', { status: 'aborted' });
    if (state.abort && state.active.length === 0 && state.holds.length === 0) return endAborted();
    if (state.failure && !state.abort) return decision.haltOnFailure();
    if (state.pause) return decision.record('UpgradePaused', {});
    if (throttled) return decision.wait(waitFor(reason, message, now + (error.details.retryAfterMs ?? 1000)));
    const problem: KnownProblem = { code: reason, message, hint: 'Restore access, then retry.' };
    const shut = withDeadline(decision, reason, healthWait(problem, healthTimeoutMs(decision)));
    return state.abort && shut.is === 'fail' ? endAborted() : waitOrHalt(decision, shut);
  }
  // When a whole fleet comes back at once it has to queue for the rate limit, which says nothing about any node.
  const patienceMs = throttled ? Infinity : OUTAGE_PATIENCE_MS;
  const lastedMs = now - decision.waitingSince(reason);
  for (const active of live) {
    const isLasting = lastedMs >= Math.min(hasOtherDeadline(active) ? Infinity : patienceMs, rollout.nodeTimeoutMs);
    const isLate = now >= deadlineOf(decision, active) + (active.proved ? rollout.soakMs : 0);
    if (isLasting && isLate) decision.failStep(active.step.key, timedOut(decision, active, message));
  }
  decision.wait(waitFor(reason, message), 'later');
}

import { KubernetesError } from '../../kubernetes/client.js';
import { ProviderError } from '../../providers/port.js';
import { between, conclude, start } from './between.js';
import { adoptPlan, companion, hasRoomForAnother } from './choose.js';
import { type Decision, Draft, waitFor } from './draft.js';
import { blockersIn, weigh } from './findings.js';
import { gate, obey, unwell } from './gate.js';
import type { Sight } from './sight.js';
import { soak } from './soak.js';
import {
  type ActiveStep,
  historyOf,
  isCommitted,
  isVisible,
  liveSteps,
  refOfStep,
  takesNodes,
  type UpgradeState,
} from './state.js';
import { advance, failStep, Impossible, limitOf, mechanismOf, nextMove, timedOut } from './step.js';
import { owesCordon, tidy } from './tidy.js';

/** After this long a cordon that will not lift stops holding things up, and counts as a node that is out. */
const LIFT_PATIENCE_MS = 60_000;
/** One failed look is no reason to call a step late, as when Drover itself was down past the deadline. */
const OUTAGE_PATIENCE_MS = 30_000;

const isResting = ({ ended, halt, pause }: UpgradeState): boolean =>
  ended !== undefined || halt !== undefined || pause === 'reached';

function haltOnFailure(draft: Draft): void {
  const { failure, active } = draft.state;
  const culprits = active.filter(({ step, failure }) => failure && takesNodes(step));
  if (failure)
    draft.halt(
      failure,
      culprits.map(({ step }) => refOfStep(step)),
    );
}

/**
 * An abort starts nothing new: a step that has committed to nothing is dropped, even in mid-drain. So is one that has
 * failed, the clean-up too, since an abort must end. Holds that could not be lifted stay on record.
 */
function yieldToAbort(draft: Draft): void {
  const givesWay = (active: ActiveStep): boolean =>
    active.failure !== undefined || (active.step.kind !== 'restore' && !isCommitted(active) && !active.proved);
  for (const { step } of draft.state.active.filter(givesWay))
    draft.record('StepAbandoned', { step: step.key, reason: 'The upgrade was aborted.' });
}

async function advanceAll(draft: Draft): Promise<void> {
  for (const { step, proved } of liveSteps(draft.state)) if (!proved) await advance(draft, step.key);
  for (const { step, proved } of liveSteps(draft.state)) if (proved) await soak(draft, step.key);
  // Upkeep is begun anew whenever it is needed, so a failed one has nothing to retry.
  for (const { step, failure } of draft.state.active) {
    if (failure && step.kind === 'idle') draft.record('StepAbandoned', { step: step.key, reason: failure.message });
  }
}

/** Looks at standing holds. True when that started a step. */
async function keepHolds(draft: Draft): Promise<boolean> {
  const { state } = draft;
  if (state.holds.length === 0 || (state.restoreBegun && !state.ended)) return false;
  draft.poll('rarely', state.finished.at(-1)?.endedAt ?? state.submittedAt);
  const mechanism = await mechanismOf(draft);
  const step = mechanism.upkeep?.(historyOf(state, draft.now));
  if (!step) return false;
  const move = nextMove(draft, mechanism, { step, sent: [], notes: {} });
  const stopped = state.ended ?? state.halt;
  const lifts = move.lifted?.some((id) => state.holds.some((hold) => hold.id === id));
  if (move.do !== 'write' && !lifts && (move.do !== 'fail' || stopped)) return false;
  await start(draft, step);
  draft.poll('soon', draft.now);
  return true;
}

/** Paused, halted or ended: only what was left in place is looked after. */
async function rest(draft: Draft): Promise<void> {
  const { state, sight } = draft;
  const hasDuties = state.holds.length > 0 || owesCordon(state) || liveSteps(state).length > 0;
  if (!hasDuties || (state.ended && (await sight.tenant())?.id !== state.id)) return;
  draft.poll('rarely', state.ended?.at ?? state.finished.at(-1)?.endedAt ?? state.submittedAt);
  await advanceAll(draft);
  await tidy(draft);
  if (liveSteps(draft.state).length === 0 && !draft.state.halt) haltOnFailure(draft);
  if (liveSteps(draft.state).length === 0) await keepHolds(draft);
}

async function joinIn(draft: Draft): Promise<void> {
  const { pause, abort, failure } = draft.state;
  if (pause || abort || failure || !hasRoomForAnother(draft) || !companion(draft)) return;
  const plan = (await mechanismOf(draft)).plan(historyOf(draft.state, draft.now));
  // A blocker halts the upgrade once the steps in flight are over, if it still stands then.
  if (blockersIn(weigh(plan.findings, draft.state.intent.accept)).length > 0) return;
  adoptPlan(draft, plan);
  const step = companion(draft);
  if (!step) return;
  const stop = await gate(draft, step);
  if (!stop) await start(draft, step);
  // The steps in flight are finished first, and then the upgrade halts on this.
  else if ('problem' in stop) failStep(draft, step.key, stop.problem);
}

async function supersede(draft: Draft): Promise<void> {
  const { intent, tenure, abort, needsApproval } = draft.state;
  const other =
    intent.supersedes && !tenure && !abort && !needsApproval ? await draft.sight.upgrade(intent.supersedes) : undefined;
  if (other && !other.ended && (!other.abort || other.halt)) draft.act({ do: 'supersede', id: other.id });
}

async function work(draft: Draft): Promise<void> {
  await supersede(draft);
  if (draft.state.abort) yieldToAbort(draft);
  const wasBusy = liveSteps(draft.state).some(({ step }) => isVisible(step));
  await advanceAll(draft);
  const lifting = await tidy(draft);
  if (lifting.length > 0 && draft.now - draft.waitingSince('LIFTING_CORDON') < LIFT_PATIENCE_MS) {
    return draft.wait(waitFor('LIFTING_CORDON', `Lifting the cordon of ${lifting.join(', ')}.`), 'drain');
  }
  if (liveSteps(draft.state).length > 0) return joinIn(draft);

  if (draft.state.abort) {
    yieldToAbort(draft);
    return conclude(draft);
  }
  if (draft.state.failure) return haltOnFailure(draft);
  if (draft.state.restoreBegun) return conclude(draft);
  if (await keepHolds(draft)) return;
  if (draft.state.pause && !wasBusy) return draft.record('UpgradePaused', {});
  await between(draft, wasBusy);
}

/** The provider or the cluster did not answer. Reads retry freely, but deadlines still run. */
function outage(draft: Draft, error: ProviderError | KubernetesError): void {
  const { state, now } = draft;
  if (isResting(state)) return draft.poll('rarely', state.submittedAt);
  const fromProvider = error instanceof ProviderError;
  const message = fromProvider ? error.message : `The cluster's Kubernetes API is out of reach: ${error.message}.`;
  const throttled = fromProvider && error.code === 'PROVIDER_THROTTLED';
  const reason = throttled ? error.code : fromProvider ? 'PROVIDER_UNREACHABLE' : 'KUBERNETES_UNREACHABLE';
  // The checks that the failed look did not reach have not passed, so their deadlines run on.
  draft.keepTimers();
  const live = liveSteps(state);
  if (live.length === 0) {
    if (state.abort && state.active.length === 0 && state.holds.length === 0)
      return draft.record('UpgradeEnded', { status: 'aborted' });
    if (state.failure && !state.abort) return haltOnFailure(draft);
    if (state.pause) return draft.record('UpgradePaused', {});
    if (throttled) return draft.wait(waitFor(reason, message, now + (error.details.retryAfterMs ?? 1000)));
    const stop = unwell(draft, reason, message, 'Restore access, then retry.');
    return state.abort && 'problem' in stop ? draft.record('UpgradeEnded', { status: 'aborted' }) : obey(draft, stop);
  }
  // A whole fleet that comes back at once has to queue, which says nothing about a node.
  const patienceMs = Math.min(throttled ? Infinity : OUTAGE_PATIENCE_MS, draft.rollout.nodeTimeoutMs);
  const lasting = now - draft.waitingSince(reason) >= patienceMs;
  for (const active of live) {
    const late = now >= active.clockFrom + limitOf(draft, active) + (active.proved ? draft.rollout.soakMs : 0);
    if (lasting && late) failStep(draft, active.step.key, timedOut(draft, active, message));
  }
  draft.wait(waitFor(reason, message), 'later');
}

/** What to record, what to do after that, and when to look again. It changes nothing itself. */
export async function decide(state: UpgradeState, sight: Sight): Promise<Decision> {
  const draft = new Draft(state, sight);
  try {
    await (isResting(state) ? rest(draft) : work(draft));
    draft.stopTimer('PROVIDER_UNREACHABLE');
  } catch (error) {
    if (error instanceof ProviderError || error instanceof KubernetesError) outage(draft, error);
    else if (error instanceof Impossible) return stopFor(state, sight, error.problem);
    else throw error;
  }
  // What comes to rest now gets one more look, which finds out whether it has anything to look after.
  if (isResting(draft.state) && !isResting(state) && (draft.state.holds.length > 0 || owesCordon(draft.state)))
    draft.poll('rarely', draft.now);
  return draft.finish();
}

/** Halts this upgrade alone, keeping its slots and holds. */
export function stopFor(state: UpgradeState, sight: Sight, problem: Impossible['problem']): Decision {
  const draft = new Draft(state, sight);
  if (state.ended ?? state.halt) {
    draft.poll('rarely', state.submittedAt);
  } else if (state.abort) {
    draft.record('UpgradeEnded', { status: 'aborted' });
  } else {
    for (const { step } of liveSteps(state)) failStep(draft, step.key, problem);
    if (draft.state.failure) haltOnFailure(draft);
    else draft.halt(problem);
    draft.poll('rarely', draft.now);
  }
  return draft.finish();
}

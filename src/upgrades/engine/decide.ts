import { KubernetesError } from '../../kubernetes/client.js';
import { ProviderError } from '../../providers/port/index.js';
import { betweenSteps, conclude, start } from './between-steps.js';
import { adoptPlan, companion, hasRoomForAnother } from './choose-step.js';
import { type Decision, DecisionBuilder, waitFor } from './decision-builder.js';
import { blockersIn, weigh } from '../domain/findings.js';
import { gate, obey, unwell } from './gate.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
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
} from '../domain/state.js';
import { advance, failStep, Impossible, limitOf, strategyOf, nextMove, timedOut } from './step.js';
import { owesCordon, releaseNodes } from './release-nodes.js';

/** After this long a cordon that will not lift stops holding things up, and counts as a node that is out. */
const LIFT_PATIENCE_MS = 60_000;
/** One failed look is no reason to call a step late, as when Drover itself was down past the deadline. */
const OUTAGE_PATIENCE_MS = 30_000;

const isResting = ({ ended, halt, pause }: UpgradeState): boolean =>
  ended !== undefined || halt !== undefined || pause === 'reached';

function haltOnFailure(decision: DecisionBuilder): void {
  const { failure, active } = decision.state;
  const culprits = active.filter(({ step, failure }) => failure && takesNodes(step));
  if (failure)
    decision.halt(
      failure,
      culprits.map(({ step }) => refOfStep(step)),
    );
}

/**
 * An abort starts nothing new: a step that has committed to nothing is dropped, even in mid-drain. So is one that has
 * failed, the clean-up too, since an abort must end. Holds that could not be lifted stay on record.
 */
function yieldToAbort(decision: DecisionBuilder): void {
  const givesWay = (active: ActiveStep): boolean =>
    active.failure !== undefined || (active.step.kind !== 'restore' && !isCommitted(active) && !active.proved);
  for (const { step } of decision.state.active.filter(givesWay))
    decision.record('StepAbandoned', { step: step.key, reason: 'The upgrade was aborted.' });
}

async function advanceAll(decision: DecisionBuilder): Promise<void> {
  for (const { step, proved } of liveSteps(decision.state)) if (!proved) await advance(decision, step.key);
  for (const { step, proved } of liveSteps(decision.state)) if (proved) await soak(decision, step.key);
  // Upkeep is begun anew whenever it is needed, so a failed one has nothing to retry.
  for (const { step, failure } of decision.state.active) {
    if (failure && step.kind === 'idle') decision.record('StepAbandoned', { step: step.key, reason: failure.message });
  }
}

/** Looks at standing holds. True when that started a step. */
async function keepHolds(decision: DecisionBuilder): Promise<boolean> {
  const { state } = decision;
  if (state.holds.length === 0 || (state.restoreBegun && !state.ended)) return false;
  decision.poll('rarely', state.finished.at(-1)?.endedAt ?? state.submittedAt);
  const strategy = await strategyOf(decision);
  const step = strategy.upkeep?.(historyOf(state, decision.now));
  if (!step) return false;
  const move = nextMove(decision, strategy, { step, sent: [], notes: {} });
  const stopped = state.ended ?? state.halt;
  const lifts = move.lifted?.some((id) => state.holds.some((hold) => hold.id === id));
  if (move.do !== 'write' && !lifts && (move.do !== 'fail' || stopped)) return false;
  await start(decision, step);
  decision.poll('soon', decision.now);
  return true;
}

/** Paused, halted or ended: only what was left in place is looked after. */
async function rest(decision: DecisionBuilder): Promise<void> {
  const { state, inputs } = decision;
  const hasDuties = state.holds.length > 0 || owesCordon(state) || liveSteps(state).length > 0;
  if (!hasDuties || (state.ended && (await inputs.lockHolder())?.id !== state.id)) return;
  decision.poll('rarely', state.ended?.at ?? state.finished.at(-1)?.endedAt ?? state.submittedAt);
  await advanceAll(decision);
  await releaseNodes(decision);
  if (liveSteps(decision.state).length === 0 && !decision.state.halt) haltOnFailure(decision);
  if (liveSteps(decision.state).length === 0) await keepHolds(decision);
}

async function joinIn(decision: DecisionBuilder): Promise<void> {
  const { pause, abort, failure } = decision.state;
  if (pause || abort || failure || !hasRoomForAnother(decision) || !companion(decision)) return;
  const plan = (await strategyOf(decision)).plan(historyOf(decision.state, decision.now));
  // A blocker halts the upgrade once the steps in flight are over, if it still stands then.
  if (blockersIn(weigh(plan.findings, decision.state.intent.accept)).length > 0) return;
  adoptPlan(decision, plan);
  const step = companion(decision);
  if (!step) return;
  const stop = await gate(decision, step);
  if (!stop) await start(decision, step);
  // The steps in flight are finished first, and then the upgrade halts on this.
  else if ('problem' in stop) failStep(decision, step.key, stop.problem);
}

async function supersede(decision: DecisionBuilder): Promise<void> {
  const { intent, tenure, abort, needsApproval } = decision.state;
  const other =
    intent.supersedes && !tenure && !abort && !needsApproval
      ? await decision.inputs.upgrade(intent.supersedes)
      : undefined;
  if (other && !other.ended && (!other.abort || other.halt)) decision.act({ do: 'supersede', id: other.id });
}

async function work(decision: DecisionBuilder): Promise<void> {
  await supersede(decision);
  if (decision.state.abort) yieldToAbort(decision);
  const wasBusy = liveSteps(decision.state).some(({ step }) => isVisible(step));
  await advanceAll(decision);
  const lifting = await releaseNodes(decision);
  if (lifting.length > 0 && decision.now - decision.waitingSince('LIFTING_CORDON') < LIFT_PATIENCE_MS) {
    return decision.wait(waitFor('LIFTING_CORDON', `Lifting the cordon of ${lifting.join(', ')}.`), 'drain');
  }
  if (liveSteps(decision.state).length > 0) return joinIn(decision);

  if (decision.state.abort) {
    yieldToAbort(decision);
    return conclude(decision);
  }
  if (decision.state.failure) return haltOnFailure(decision);
  if (decision.state.restoreBegun) return conclude(decision);
  if (await keepHolds(decision)) return;
  if (decision.state.pause && !wasBusy) return decision.record('UpgradePaused', {});
  await betweenSteps(decision, wasBusy);
}

/** The provider or the cluster did not answer. Reads retry freely, but deadlines still run. */
function outage(decision: DecisionBuilder, error: ProviderError | KubernetesError): void {
  const { state, now } = decision;
  if (isResting(state)) return decision.poll('rarely', state.submittedAt);
  const fromProvider = error instanceof ProviderError;
  const message = fromProvider ? error.message : `The cluster's Kubernetes API is out of reach: ${error.message}.`;
  const throttled = fromProvider && error.code === 'PROVIDER_THROTTLED';
  const reason = throttled ? error.code : fromProvider ? 'PROVIDER_UNREACHABLE' : 'KUBERNETES_UNREACHABLE';
  // The checks that the failed look did not reach have not passed, so their deadlines run on.
  decision.keepTimers();
  const live = liveSteps(state);
  if (live.length === 0) {
    if (state.abort && state.active.length === 0 && state.holds.length === 0)
      return decision.record('UpgradeEnded', { status: 'aborted' });
    if (state.failure && !state.abort) return haltOnFailure(decision);
    if (state.pause) return decision.record('UpgradePaused', {});
    if (throttled) return decision.wait(waitFor(reason, message, now + (error.details.retryAfterMs ?? 1000)));
    const stop = unwell(decision, reason, message, 'Restore access, then retry.');
    return state.abort && 'problem' in stop
      ? decision.record('UpgradeEnded', { status: 'aborted' })
      : obey(decision, stop);
  }
  // A whole fleet that comes back at once has to queue, which says nothing about a node.
  const patienceMs = Math.min(throttled ? Infinity : OUTAGE_PATIENCE_MS, decision.rollout.nodeTimeoutMs);
  const lasting = now - decision.waitingSince(reason) >= patienceMs;
  for (const active of live) {
    const late = now >= active.clockFrom + limitOf(decision, active) + (active.proved ? decision.rollout.soakMs : 0);
    if (lasting && late) failStep(decision, active.step.key, timedOut(decision, active, message));
  }
  decision.wait(waitFor(reason, message), 'later');
}

/** What to record, what to do after that, and when to look again. It changes nothing itself. */
export async function decide(state: UpgradeState, inputs: ReconcileInputs): Promise<Decision> {
  const decision = new DecisionBuilder(state, inputs);
  try {
    await (isResting(state) ? rest(decision) : work(decision));
    decision.stopTimer('PROVIDER_UNREACHABLE');
  } catch (error) {
    if (error instanceof ProviderError || error instanceof KubernetesError) outage(decision, error);
    else if (error instanceof Impossible) return stopFor(state, inputs, error.problem);
    else throw error;
  }
  // What comes to rest now gets one more look, which finds out whether it has anything to look after.
  if (isResting(decision.state) && !isResting(state) && (decision.state.holds.length > 0 || owesCordon(decision.state)))
    decision.poll('rarely', decision.now);
  return decision.finish();
}

/** Halts this upgrade alone, keeping its slots and holds. */
export function stopFor(state: UpgradeState, inputs: ReconcileInputs, problem: Impossible['problem']): Decision {
  const decision = new DecisionBuilder(state, inputs);
  if (state.ended ?? state.halt) {
    decision.poll('rarely', state.submittedAt);
  } else if (state.abort) {
    decision.record('UpgradeEnded', { status: 'aborted' });
  } else {
    for (const { step } of liveSteps(state)) failStep(decision, step.key, problem);
    if (decision.state.failure) haltOnFailure(decision);
    else decision.halt(problem);
    decision.poll('rarely', decision.now);
  }
  return decision.finish();
}

import { listSome } from '../../contract/nearest.js';
import type { Problem } from '../../contract/problem.js';
import { KubernetesError } from '../../kubernetes/client.js';
import { ProviderError } from '../../providers/port/index.js';
import {
  type ActiveStep,
  historyOf,
  isCommitted,
  isResting,
  isVisible,
  liveSteps,
  type UpgradeState,
} from '../domain/state.js';
import { waitFor } from '../gates/gate.js';
import { besideSteps, betweenSteps } from './between-steps.js';
import { conclude } from './conclude.js';
import { type Decision, DecisionBuilder } from './decision-builder.js';
import { waitOutOutage } from './outage.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
import { owesRelease, releaseNodes } from './release-nodes.js';
import { requestSilences, tendSilences } from './silences.js';
import { soak } from './soak.js';
import { advanceStep, startStep } from './step.js';
import { ChangeRefused, nextMove, strategyOf } from './strategy.js';
import { abortSuperseded } from './supersede.js';
import { releaseSurges } from './surge-singletons.js';
import { taintsBeforeRest, tendTaints } from './taints.js';

/** After this long, a cordon or a taint that will not lift stops holding the upgrade up. A cordoned node counts as out. */
const LIFT_PATIENCE_MS = 60_000;

/**
 * An abort starts nothing new, so a step that has committed to nothing is dropped, even in mid-drain. An abort must also
 * end, so a step that has failed is dropped too. Holds that could not be lifted stay on record.
 */
function dropStepsForAbort(decision: DecisionBuilder): void {
  const givesWay = (active: ActiveStep): boolean =>
    active.failure !== undefined || (active.step.kind !== 'restore' && !isCommitted(active) && !active.proved);
  for (const { step } of decision.state.active.filter(givesWay))
    decision.record('StepAbandoned', { step: step.key, reason: 'The upgrade was aborted.' });
}

async function advanceSteps(decision: DecisionBuilder): Promise<void> {
  const [first] = liveSteps(decision.state);
  const isLeft = ({ step }: ActiveStep): boolean => step.key !== first?.step.key && decision.cutsShort();
  for (const one of liveSteps(decision.state))
    if (!one.proved && !isLeft(one)) await advanceStep(decision, one.step.key);
  for (const one of liveSteps(decision.state)) if (one.proved && !isLeft(one)) await soak(decision, one.step.key);
  // An upkeep step is started anew whenever it is needed, so a failed one is not kept for a retry.
  for (const { step, failure } of decision.state.active) {
    if (failure && step.kind === 'idle') decision.record('StepAbandoned', { step: step.key, reason: failure.message });
  }
}

/** Starts an upkeep step if the standing holds need attention, and says whether it did. */
async function startUpkeep(decision: DecisionBuilder): Promise<boolean> {
  const { state } = decision;
  if (state.holds.length === 0 || (state.restoreBegun && !state.ended)) return false;
  decision.poll('rarely', state.finished.at(-1)?.endedAt ?? state.submittedAt);
  const strategy = await strategyOf(decision);
  const step = strategy.upkeep?.(historyOf(state, decision.now));
  if (!step) return false;
  const move = nextMove(decision, strategy, { step, sent: [], notes: {} });
  const hasStopped = state.ended ?? state.halt;
  const lifts = move.lifted?.some((id) => state.holds.some((hold) => hold.id === id));
  if (move.do !== 'write' && !lifts && (move.do !== 'fail' || hasStopped)) return false;
  await startStep(decision, step);
  decision.poll('soon', decision.now);
  return true;
}

/** An upgrade that is paused, halted or over only looks after the holds and cordons that it left in place. */
async function reconcileResting(decision: DecisionBuilder): Promise<void> {
  const { state, inputs } = decision;
  const hasDuties = state.holds.length > 0 || owesRelease(state) || liveSteps(state).length > 0;
  if (!hasDuties || (state.ended && (await inputs.lockHolder())?.id !== state.id)) return;
  decision.poll('rarely', state.ended?.at ?? state.finished.at(-1)?.endedAt ?? state.submittedAt);
  await advanceSteps(decision);
  await releaseNodes(decision);
  await releaseSurges(decision);
  if (liveSteps(decision.state).length > 0) return;
  if (!decision.state.halt) decision.haltOnFailure();
  await startUpkeep(decision);
}

/** Takes back what no step needs any more. While some of it is still there, it says what. */
async function release(decision: DecisionBuilder): Promise<string | undefined> {
  const cordoned = await releaseNodes(decision);
  const surged = await releaseSurges(decision);
  const tainted = await taintsBeforeRest(decision);
  if (cordoned.length > 0) return `Lifting the cordon of ${cordoned.join(', ')}.`;
  if (surged.length > 0) return `Removing the temporary second replica of ${listSome(surged, 3)}.`;
  return tainted.length > 0 ? `Lifting the taint of ${listSome(tainted, 3)}.` : undefined;
}

async function reconcileRunning(decision: DecisionBuilder): Promise<void> {
  await abortSuperseded(decision);
  if (decision.state.abort) dropStepsForAbort(decision);
  const wasBusy = liveSteps(decision.state).some(({ step }) => isVisible(step));
  await advanceSteps(decision);
  const lifting = await release(decision);
  if (lifting && decision.now - decision.waitingSince('LIFTING_CORDON') < LIFT_PATIENCE_MS)
    return decision.wait(waitFor('LIFTING_CORDON', lifting), 'drain');
  if (liveSteps(decision.state).length > 0) return besideSteps(decision);

  if (decision.state.abort) {
    dropStepsForAbort(decision);
    return conclude(decision);
  }
  if (decision.state.failure) return decision.haltOnFailure();
  if (decision.state.restoreBegun) return conclude(decision);
  if (await startUpkeep(decision)) return;
  if (decision.state.pause && !wasBusy) return decision.record('UpgradePaused', {});
  await betweenSteps(decision, wasBusy);
}

/** Works out what to record, what to do after that, and when to reconcile again. It changes nothing itself. */
export async function decide(state: UpgradeState, inputs: ReconcileInputs): Promise<Decision> {
  let decision = new DecisionBuilder(state, inputs);
  try {
    await (isResting(state) ? reconcileResting(decision) : reconcileRunning(decision));
    decision.stopTimer('PROVIDER_UNREACHABLE');
  } catch (error) {
    if (error instanceof ProviderError || error instanceof KubernetesError) waitOutOutage(decision, error);
    else if (error instanceof ChangeRefused) decision = stopping(state, inputs, error.problem);
    else throw error;
  }
  await tendTaints(decision);
  await requestSilences(decision);
  tendSilences(decision);
  // An upgrade that has just come to rest is reconciled once more, to find out whether it has anything to look after.
  const after = decision.state;
  if (isResting(after) && !isResting(state) && (after.holds.length > 0 || owesRelease(after)))
    decision.poll('rarely', decision.now);
  return decision.finish();
}

function stopping(state: UpgradeState, inputs: ReconcileInputs, problem: Problem): DecisionBuilder {
  const decision = new DecisionBuilder(state, inputs);
  if (state.ended ?? state.halt) {
    decision.poll('rarely', state.submittedAt);
  } else if (state.abort) {
    decision.record('UpgradeEnded', { status: 'aborted' });
    if (state.taints ?? owesRelease(state)) decision.poll('rarely', decision.now);
  } else {
    for (const { step } of liveSteps(state)) decision.failStep(step.key, problem);
    if (decision.state.failure) decision.haltOnFailure();
    else decision.halt(problem);
    decision.poll('rarely', decision.now);
  }
  return decision;
}

/** Halts this upgrade alone, and keeps its slots and holds. */
export function stopFor(state: UpgradeState, inputs: ReconcileInputs, problem: Problem): Decision {
  const decision = stopping(state, inputs, problem);
  tendSilences(decision);
  return decision.finish();
}

import { formatDuration } from '../../contract/duration.js';
import type { Problem } from '../../contract/problem.js';
import { cleanUpTimeoutMs } from '../../contract/rollout.js';
import { iso } from '../../platform/clock.js';
import { canonicalJson } from '../../platform/json.js';
import type { Learned, BoundStrategy, Move, Request, Restore } from '../../providers/port/index.js';
import { type DecisionBuilder, type Pace, waitFor } from './decision-builder.js';
import { drain } from './drain.js';
import { gate, nodesOut, othersOut, permission, type Stop, unreachable, waitAt } from './gate.js';
import { refOfNode } from '../domain/out-of-service.js';
import { whenToSend } from './resend.js';
import {
  type ActiveStep,
  goalOf,
  historyOf,
  isCommitted,
  isHousekeeping,
  isVisible,
  nodesOf,
} from '../domain/state.js';

/** A recorded write must leave within this time, or not at all. */
const SEND_WITHIN_MS = 10_000;

/** Thrown when the cluster can no longer take this kind of change at all. */
export class Impossible extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export async function strategyOf({ inputs, state }: DecisionBuilder): Promise<BoundStrategy> {
  const strategy = (await inputs.cluster()).strategy(goalOf(state));
  if ('plan' in strategy) return strategy;
  throw new Impossible({ code: strategy.code, message: strategy.message, hint: strategy.hint });
}

export function limitOf({ rollout }: DecisionBuilder, { step }: ActiveStep): number {
  if (isHousekeeping(step)) return cleanUpTimeoutMs(rollout);
  return step.timeoutMs ?? (step.kind === 'control-plane' ? rollout.controlPlaneTimeoutMs : rollout.nodeTimeoutMs);
}

export const failStep = (decision: DecisionBuilder, key: string, problem: Problem): void =>
  decision.record('StepFailed', { step: key, problem });

export function timedOut(decision: DecisionBuilder, active: ActiveStep, lastSeen: string): Problem {
  const { name, kind } = active.step;
  return {
    code: kind === 'control-plane' ? 'CONTROL_PLANE_TIMEOUT' : isVisible(active.step) ? 'NODE_TIMEOUT' : 'STEP_TIMEOUT',
    message: `${kind === 'control-plane' ? 'The ' : ''}${name} was not done within ${formatDuration(limitOf(decision, active))}. ${lastSeen}`,
    hint: 'Look at it at the provider. A retry looks first, and goes on if it has recovered.',
  };
}

/** Waits, up to the step's deadline. */
function watch(decision: DecisionBuilder, key: string, reason: string, message: string, pace: Pace): void {
  const active = decision.active(key);
  const deadline = active.clockFrom + limitOf(decision, active);
  if (decision.now >= deadline) failStep(decision, key, timedOut(decision, active, message));
  else decision.wait(waitFor(reason, message, deadline), pace);
}

function learn(
  decision: DecisionBuilder,
  key: string,
  { places = [], lifted = [], successor, notes = {} }: Learned,
): void {
  const active = decision.active(key);
  const standing = (id: string): boolean => decision.state.holds.some((hold) => hold.id === id);
  // The first record of a hold knows what it replaced, so it is never overwritten.
  for (const hold of places) if (!standing(hold.id)) decision.record('HoldPlaced', { hold });
  for (const id of lifted) if (standing(id)) decision.record('HoldLifted', { id });
  if (successor && successor !== active.successor) decision.record('ReplacementSeen', { step: key, node: successor });
  if (canonicalJson({ ...active.notes, ...notes }) !== canonicalJson(active.notes))
    decision.record('StepNoted', { step: key, notes });
}

/** A step that has committed to nothing gives way, and its node goes back into service. Any other has to wait. */
function holdBack(decision: DecisionBuilder, key: string, stop: Stop): void {
  const active = decision.active(key);
  if (!isCommitted(active) && !isHousekeeping(active.step)) {
    decision.record('StepAbandoned', { step: key, reason: 'wait' in stop ? stop.wait.message : stop.problem.message });
  } else if ('wait' in stop) waitAt(decision, stop);
  else failStep(decision, key, stop.problem);
}

/** The gate was passed, but nothing came of it: a commitment that never showed, or a drain that Drover slept through. */
function startsAnew({ now, rollout }: DecisionBuilder, active: ActiveStep, { key, effect }: Request): boolean {
  if (!isCommitted(active) && now > (active.drain?.since ?? now) + 2 * rollout.drainTimeoutMs) return true;
  if (effect !== 'commits') return false;
  const commitments = active.sent.filter((sent) => sent.effect !== 'harmless');
  return commitments.length > 0 && commitments.every((sent) => sent.key === key && sent.outcome !== 'accepted');
}

/** Everything that must hold before a committing or disrupting write. */
async function clearedFor(decision: DecisionBuilder, key: string, request: Request): Promise<boolean> {
  const { effect } = request;
  const { view } = await decision.inputs.cluster();
  const active = decision.active(key);
  const target = typeof effect === 'object' ? effect.disrupts : active.step.node;
  const own = [...(target ? [target] : []), ...nodesOf(active)];
  const node = view.nodes.find(({ id }) => id === target);

  if (!active.gated) {
    const { pause, halt, ended } = decision.state;
    const stop =
      (pause ?? halt ?? ended) && !isCommitted(active)
        ? { wait: waitFor('PAUSED', 'The upgrade was paused.') }
        : await gate(decision, active.step, own);
    if (stop) {
      holdBack(decision, key, stop);
      return false;
    }
    decision.record('GatePassed', { step: key });
  }
  const lapsed =
    active.gated && startsAnew(decision, active, request) ? await permission(decision, active.step) : undefined;
  if (lapsed) {
    holdBack(decision, key, 'wait' in lapsed ? { ...lapsed, pace: 'later' } : lapsed);
    return false;
  }
  const drainsFirst = active.step.drainFirst && node?.kube && !isCommitted(active);
  if (typeof effect !== 'object' && !drainsFirst) return true;
  if (!node) throw new Error(`The mechanism would disrupt ${target}, which the cluster does not show.`);

  // Asked at every look, so that no pod is evicted and nothing is sent while another node is out.
  const blind = unreachable(decision, view);
  if (blind) {
    if ('wait' in blind) waitAt(decision, blind);
    else failStep(decision, key, blind.problem);
    return false;
  }
  const crowded = nodesOut(decision, othersOut(decision, view, active.step, own));
  if (crowded) holdBack(decision, key, crowded);
  return !crowded && drain(decision, key, node, await drainMode(decision), view.kubernetesProblem);
}

async function drainMode(decision: DecisionBuilder): Promise<'evict' | 'none'> {
  return decision.state.intent.rollout?.drain ?? (await strategyOf(decision)).defaultDrain ?? 'evict';
}

async function write(decision: DecisionBuilder, key: string, request: Request): Promise<void> {
  const active = decision.active(key);
  const resend = whenToSend(request, active.sent, decision.rollout.retries, decision.now);
  if (resend.is === 'failed') return failStep(decision, key, resend.problem);
  const asked = `Asked the provider: ${request.summary}.`;
  if (resend.is === 'never') return watch(decision, key, 'PROVIDER', asked, 'later');
  const pending = active.sent.at(-1)?.outcome === 'pending';
  const retrying = (): void => {
    if (pending) watch(decision, key, 'PROVIDER', asked, 'later');
    else
      watch(
        decision,
        key,
        'RETRYING',
        `Will try "${request.summary}" again: ${resend.why.replace(/\.$/, '')}.`,
        'later',
      );
  };
  const overdue = resend.why !== '' && decision.now >= active.clockFrom + limitOf(decision, active);
  if (resend.at > decision.now || overdue) {
    decision.wakeBy(resend.at);
    return retrying();
  }
  if (request.effect !== 'harmless' && !(await clearedFor(decision, key, request))) return;

  const { effect } = request;
  const node =
    typeof effect === 'object'
      ? (await decision.inputs.cluster()).view.nodes.find(({ id }) => id === effect.disrupts)
      : undefined;
  const notAfter = decision.now + SEND_WITHIN_MS;
  const slot = node && { ...refOfNode(node), incarnation: node.incarnation };
  decision.record('WriteRecorded', { step: key, request, notAfter: iso(notAfter), slot });
  decision.act({ do: 'send', step: key, index: active.sent.length, write: request.write, notAfter });
  const sent = decision.active(key);
  decision.wait(waitFor('PROVIDER', asked, sent.clockFrom + limitOf(decision, sent)), 'later');
}

export function nextMove(
  decision: DecisionBuilder,
  strategy: BoundStrategy,
  active: Pick<ActiveStep, 'step' | 'sent' | 'notes' | 'successor'>,
): Move {
  const { state } = decision;
  const { step, sent, notes, successor } = active;
  const midway = step.kind === 'restore' && (step.data as Restore).reason === 'midway';
  const holds = midway ? state.holds.filter(({ brake }) => !brake) : state.holds;
  const claimed = state.active.filter((other) => other.step.key !== step.key).flatMap(nodesOf);
  return strategy.next(step, { ...historyOf(state, decision.now, holds), sent, notes, successor, claimed });
}

/** Asks the mechanism for its next move, and makes it within the promises. */
export async function advance(decision: DecisionBuilder, key: string): Promise<void> {
  const move = nextMove(decision, await strategyOf(decision), decision.active(key));
  learn(decision, key, move);
  switch (move.do) {
    case 'write': {
      const { summary, effect, repeatable } = move;
      return write(decision, key, { key: move.key, summary, write: move.write, effect, repeatable });
    }
    case 'wait':
      return watch(decision, key, 'PROVIDER', move.message, move.soon ? 'soon' : 'later');
    case 'done':
      return decision.record('StepProved', { step: key, nodes: move.proved, result: move.result });
    case 'obsolete':
      return decision.record('StepAbandoned', { step: key, reason: move.reason });
    case 'fail':
      return failStep(decision, key, move.problem);
  }
}

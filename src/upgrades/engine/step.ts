import { formatDuration } from '../../contract/duration.js';
import type { Problem } from '../../contract/problem.js';
import { cleanUpTimeoutMs } from '../../contract/rollout.js';
import { iso } from '../../platform/clock.js';
import { canonicalJson } from '../../platform/json.js';
import type { Learned, Mechanism, Move, Request, Restore } from '../../providers/port.js';
import { type Draft, type Pace, waitFor } from './draft.js';
import { drain } from './drain.js';
import { gate, nodesOut, othersOut, permission, type Stop, unreachable, waitAt } from './gate.js';
import { refOfNode } from './out.js';
import { whenToSend } from './resend.js';
import { type ActiveStep, goalOf, historyOf, isCommitted, isHousekeeping, isVisible, nodesOf } from './state.js';

/** A recorded write must leave within this time, or not at all. */
const SEND_WITHIN_MS = 10_000;

/** Thrown when the cluster can no longer take this kind of change at all. */
export class Impossible extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export async function mechanismOf({ sight, state }: Draft): Promise<Mechanism> {
  const mechanism = (await sight.cluster()).mechanism(goalOf(state));
  if ('plan' in mechanism) return mechanism;
  throw new Impossible({ code: mechanism.code, message: mechanism.message, hint: mechanism.hint });
}

export function limitOf({ rollout }: Draft, { step }: ActiveStep): number {
  if (isHousekeeping(step)) return cleanUpTimeoutMs(rollout);
  return step.timeoutMs ?? (step.kind === 'control-plane' ? rollout.controlPlaneTimeoutMs : rollout.nodeTimeoutMs);
}

export const failStep = (draft: Draft, key: string, problem: Problem): void =>
  draft.record('StepFailed', { step: key, problem });

export function timedOut(draft: Draft, active: ActiveStep, lastSeen: string): Problem {
  const { name, kind } = active.step;
  return {
    code: kind === 'control-plane' ? 'CONTROL_PLANE_TIMEOUT' : isVisible(active.step) ? 'NODE_TIMEOUT' : 'STEP_TIMEOUT',
    message: `${kind === 'control-plane' ? 'The ' : ''}${name} was not done within ${formatDuration(limitOf(draft, active))}. ${lastSeen}`,
    hint: 'Look at it at the provider. A retry looks first, and goes on if it has recovered.',
  };
}

/** Waits, up to the step's deadline. */
function watch(draft: Draft, key: string, reason: string, message: string, pace: Pace): void {
  const active = draft.active(key);
  const deadline = active.clockFrom + limitOf(draft, active);
  if (draft.now >= deadline) failStep(draft, key, timedOut(draft, active, message));
  else draft.wait(waitFor(reason, message, deadline), pace);
}

function learn(draft: Draft, key: string, { places = [], lifted = [], successor, notes = {} }: Learned): void {
  const active = draft.active(key);
  const standing = (id: string): boolean => draft.state.holds.some((hold) => hold.id === id);
  // The first record of a hold knows what it replaced, so it is never overwritten.
  for (const hold of places) if (!standing(hold.id)) draft.record('HoldPlaced', { hold });
  for (const id of lifted) if (standing(id)) draft.record('HoldLifted', { id });
  if (successor && successor !== active.successor) draft.record('ReplacementSeen', { step: key, node: successor });
  if (canonicalJson({ ...active.notes, ...notes }) !== canonicalJson(active.notes))
    draft.record('StepNoted', { step: key, notes });
}

/** A step that has committed to nothing gives way, and its node goes back into service. Any other has to wait. */
function holdBack(draft: Draft, key: string, stop: Stop): void {
  const active = draft.active(key);
  if (!isCommitted(active) && !isHousekeeping(active.step)) {
    draft.record('StepAbandoned', { step: key, reason: 'wait' in stop ? stop.wait.message : stop.problem.message });
  } else if ('wait' in stop) waitAt(draft, stop);
  else failStep(draft, key, stop.problem);
}

/** The gate was passed, but nothing came of it: a commitment that never showed, or a drain that Drover slept through. */
function startsAnew({ now, rollout }: Draft, active: ActiveStep, { key, effect }: Request): boolean {
  if (!isCommitted(active) && now > (active.drain?.since ?? now) + 2 * rollout.drainTimeoutMs) return true;
  if (effect !== 'commits') return false;
  const commitments = active.sent.filter((sent) => sent.effect !== 'harmless');
  return commitments.length > 0 && commitments.every((sent) => sent.key === key && sent.outcome !== 'accepted');
}

/** Everything that must hold before a committing or disrupting write. */
async function clearedFor(draft: Draft, key: string, request: Request): Promise<boolean> {
  const { effect } = request;
  const { view } = await draft.sight.cluster();
  const active = draft.active(key);
  const target = typeof effect === 'object' ? effect.disrupts : active.step.node;
  const own = [...(target ? [target] : []), ...nodesOf(active)];
  const node = view.nodes.find(({ id }) => id === target);

  if (!active.gated) {
    const { pause, halt, ended } = draft.state;
    const stop =
      (pause ?? halt ?? ended) && !isCommitted(active)
        ? { wait: waitFor('PAUSED', 'The upgrade was paused.') }
        : await gate(draft, active.step, own);
    if (stop) {
      holdBack(draft, key, stop);
      return false;
    }
    draft.record('GatePassed', { step: key });
  }
  const lapsed = active.gated && startsAnew(draft, active, request) ? await permission(draft, active.step) : undefined;
  if (lapsed) {
    holdBack(draft, key, 'wait' in lapsed ? { ...lapsed, pace: 'later' } : lapsed);
    return false;
  }
  const drainsFirst = active.step.drainFirst && node?.kube && !isCommitted(active);
  if (typeof effect !== 'object' && !drainsFirst) return true;
  if (!node) throw new Error(`The mechanism would disrupt ${target}, which the cluster does not show.`);

  // Asked at every look, so that no pod is evicted and nothing is sent while another node is out.
  const blind = unreachable(draft, view);
  if (blind) {
    if ('wait' in blind) waitAt(draft, blind);
    else failStep(draft, key, blind.problem);
    return false;
  }
  const crowded = nodesOut(draft, othersOut(draft, view, active.step, own));
  if (crowded) holdBack(draft, key, crowded);
  return !crowded && drain(draft, key, node, await drainMode(draft), view.kubernetesProblem);
}

async function drainMode(draft: Draft): Promise<'evict' | 'none'> {
  return draft.state.intent.rollout?.drain ?? (await mechanismOf(draft)).defaultDrain ?? 'evict';
}

async function write(draft: Draft, key: string, request: Request): Promise<void> {
  const active = draft.active(key);
  const resend = whenToSend(request, active.sent, draft.rollout.retries, draft.now);
  if (resend.is === 'failed') return failStep(draft, key, resend.problem);
  const asked = `Asked the provider: ${request.summary}.`;
  if (resend.is === 'never') return watch(draft, key, 'PROVIDER', asked, 'later');
  const pending = active.sent.at(-1)?.outcome === 'pending';
  const retrying = (): void => {
    if (pending) watch(draft, key, 'PROVIDER', asked, 'later');
    else
      watch(draft, key, 'RETRYING', `Will try "${request.summary}" again: ${resend.why.replace(/\.$/, '')}.`, 'later');
  };
  const overdue = resend.why !== '' && draft.now >= active.clockFrom + limitOf(draft, active);
  if (resend.at > draft.now || overdue) {
    draft.wakeBy(resend.at);
    return retrying();
  }
  if (request.effect !== 'harmless' && !(await clearedFor(draft, key, request))) return;

  const { effect } = request;
  const node =
    typeof effect === 'object'
      ? (await draft.sight.cluster()).view.nodes.find(({ id }) => id === effect.disrupts)
      : undefined;
  const notAfter = draft.now + SEND_WITHIN_MS;
  const slot = node && { ...refOfNode(node), incarnation: node.incarnation };
  draft.record('WriteRecorded', { step: key, request, notAfter: iso(notAfter), slot });
  draft.act({ do: 'send', step: key, index: active.sent.length, write: request.write, notAfter });
  const sent = draft.active(key);
  draft.wait(waitFor('PROVIDER', asked, sent.clockFrom + limitOf(draft, sent)), 'later');
}

export function nextMove(
  draft: Draft,
  mechanism: Mechanism,
  active: Pick<ActiveStep, 'step' | 'sent' | 'notes' | 'successor'>,
): Move {
  const { state } = draft;
  const { step, sent, notes, successor } = active;
  const midway = step.kind === 'restore' && (step.data as Restore).reason === 'midway';
  const holds = midway ? state.holds.filter(({ brake }) => !brake) : state.holds;
  const claimed = state.active.filter((other) => other.step.key !== step.key).flatMap(nodesOf);
  return mechanism.next(step, { ...historyOf(state, draft.now, holds), sent, notes, successor, claimed });
}

/** Asks the mechanism for its next move, and makes it within the promises. */
export async function advance(draft: Draft, key: string): Promise<void> {
  const move = nextMove(draft, await mechanismOf(draft), draft.active(key));
  learn(draft, key, move);
  switch (move.do) {
    case 'write': {
      const { summary, effect, repeatable } = move;
      return write(draft, key, { key: move.key, summary, write: move.write, effect, repeatable });
    }
    case 'wait':
      return watch(draft, key, 'PROVIDER', move.message, move.soon ? 'soon' : 'later');
    case 'done':
      return draft.record('StepProved', { step: key, nodes: move.proved, result: move.result });
    case 'obsolete':
      return draft.record('StepAbandoned', { step: key, reason: move.reason });
    case 'fail':
      return failStep(draft, key, move.problem);
  }
}

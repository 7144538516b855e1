import { iso } from '../../platform/clock.js';
import type { NodeId, Request } from '../../providers/port/index.js';
import { refOfNode } from '../domain/out-of-service.js';
import { type ActiveStep, isCommitted, isHousekeeping, nodesOf } from '../domain/state.js';
import { waitFor } from '../gates/gate.js';
import type { DecisionBuilder } from './decision-builder.js';
import { drain } from './drain.js';
import { recordWorkloads } from './record-workloads.js';
import { whenToSend } from './resend.js';
import { runGates, type ShutGate, waitOrFail } from './run-gates.js';
import { deadlineOf, waitForStep } from './step-deadline.js';
import { strategyOf } from './strategy.js';

/** A recorded write must leave within this time, or not at all. */
const SEND_WITHIN_MS = 10_000;

/** A step that has committed to nothing goes back to the plan, and its node back into service. Any other has to wait. */
function holdBack(decision: DecisionBuilder, key: string, shut: ShutGate): false {
  const active = decision.active(key);
  const reason = (shut.is === 'wait' ? shut.wait : shut.problem).message;
  if (!isCommitted(active) && !isHousekeeping(active.step)) {
    decision.record('StepAbandoned', { step: key, reason });
    return false;
  }
  if (shut.is === 'wait' && active.heldBack !== 'now') decision.record('StepHeldBack', { step: key, reason });
  waitOrFail(decision, key, shut);
  return false;
}

/** The step passed the gates, but then Drover slept through its drain, or its committing write never took effect. */
function startsAnew({ now, rollout }: DecisionBuilder, active: ActiveStep, { key, effect }: Request): boolean {
  if (!isCommitted(active) && now > (active.drain?.since ?? now) + 2 * rollout.drainTimeoutMs) return true;
  if (effect !== 'commits') return false;
  const commitments = active.sent.filter((sent) => sent.effect !== 'harmless');
  return commitments.length > 0 && commitments.every((sent) => sent.key === key && sent.outcome !== 'accepted');
}

async function mayRestart(decision: DecisionBuilder, key: string, own: NodeId[]): Promise<boolean> {
  const shut = await runGates(decision, 'before-restart', decision.active(key).step, own);
  return !shut || holdBack(decision, key, shut.is === 'wait' ? { ...shut, pace: 'later' } : shut);
}

/** False while the gate that once held the step back is shut, so that what it prepares would only go stale. */
export async function mayPrepare(decision: DecisionBuilder, key: string): Promise<boolean> {
  const active = decision.active(key);
  return active.heldBack === undefined || mayRestart(decision, key, nodesOf(active));
}

/** Runs the gates and the drain that must come before a committing or disrupting write. True once it may be sent. */
async function isCleared(decision: DecisionBuilder, key: string, request: Request): Promise<boolean> {
  const { effect } = request;
  const { view } = await decision.inputs.cluster();
  const active = decision.active(key);
  const { step } = active;
  const target = typeof effect === 'object' ? effect.disrupts : step.node;
  const own = [...(target ? [target] : []), ...nodesOf(active)];
  const node = view.nodes.find(({ id }) => id === target);

  // Lifting the holds can take one node after another, and each has to pass the gates.
  const takesAnother = step.kind === 'restore' && target !== undefined && target !== active.drain?.node;
  if (!active.gated || takesAnother) {
    const shut = await runGates(decision, 'before-step', step, own);
    if (shut) return holdBack(decision, key, shut);
    decision.record('GatePassed', { step: key });
  } else if (startsAnew(decision, active, request) && !(await mayRestart(decision, key, own))) {
    return false;
  }
  if (step.kind === 'group' && !isCommitted(active)) {
    const group = view.nodes.flatMap(({ pool, kube }) => (kube && pool === step.pool ? [kube] : []));
    await recordWorkloads(decision, key, group);
  }
  const drainsFirst = step.drainFirst && node?.kube && !isCommitted(active);
  if (typeof effect !== 'object' && !drainsFirst) return true;
  if (!node) throw new Error(`The strategy would disrupt ${target}, which the cluster does not show.`);

  // These run at every reconcile of the drain, so that no pod is evicted and nothing is sent while another node is out.
  const shut = await runGates(decision, 'before-disruption', step, own);
  // Giving a node back means lifting its cordon, which cannot be done while the cluster's API is out of reach.
  if (shut?.gate === 'KUBERNETES_UNREACHABLE') waitOrFail(decision, key, shut);
  else if (shut) holdBack(decision, key, shut);
  if (shut) return false;
  const mode = decision.state.intent.rollout?.drain ?? (await strategyOf(decision)).defaultDrain ?? 'evict';
  return drain(decision, key, node, mode, view.kubernetesProblem);
}

/** Records a write and has it sent, once it is due and cleared. Until then it says what the step waits for. */
export async function write(decision: DecisionBuilder, key: string, request: Request): Promise<void> {
  const active = decision.active(key);
  const resend = whenToSend(request, active.sent, decision.rollout.retries, decision.now);
  if (resend.is === 'failed') return decision.failStep(key, resend.problem);
  const asked = `Asked the provider: ${request.summary}.`;
  if (resend.is === 'never') return waitForStep(decision, key, 'PROVIDER', asked);
  const isOverdue = resend.why !== '' && active.heldBack !== 'now' && decision.now >= deadlineOf(decision, active);
  if (resend.at > decision.now || isOverdue) {
    decision.wakeBy(resend.at);
    if (active.sent.at(-1)?.outcome === 'pending') return waitForStep(decision, key, 'PROVIDER', asked);
    const again = `Will try "${request.summary}" again: ${resend.why.replace(/\.$/, '')}.`;
    return waitForStep(decision, key, 'RETRYING', again);
  }
  const { effect } = request;
  if (effect !== 'harmless' && !(await isCleared(decision, key, request))) return;

  const { nodes } = (await decision.inputs.cluster()).view;
  const node = typeof effect === 'object' ? nodes.find(({ id }) => id === effect.disrupts) : undefined;
  const notAfter = decision.now + SEND_WITHIN_MS;
  const slot = node && { ...refOfNode(node), incarnation: node.incarnation, boot: node.boot };
  decision.record('WriteRecorded', { step: key, request, notAfter: iso(notAfter), slot });
  decision.act({ do: 'send', step: key, index: active.sent.length, write: request.write, notAfter });
  decision.wait(waitFor('PROVIDER', asked, deadlineOf(decision, decision.active(key))), 'later');
}

import { formatDuration } from '../../contract/duration.js';
import type { Problem } from '../../contract/problem.js';
import { cleanUpTimeoutMs } from '../../contract/rollout.js';
import type { Wait } from '../../contract/upgrade.js';
import type { Stream } from '../../platform/store/store.js';
import type { ClusterView, Step } from '../../providers/port/index.js';
import { type DecisionBuilder, type Pace, waitFor } from './decision-builder.js';
import type { NodeRef } from '../domain/events.js';
import { describeOut, type OutNode, outNodes, refOfNode } from '../domain/out-of-service.js';
import type { Verdict } from './reconcile-inputs.js';
import { nodesOf, slotOf, takesNodes, type UpgradeState } from '../domain/state.js';

/** A `timed` wait has a deadline, which runs from the first wait for the same reason. */
type Waiting = { wait: Wait; pace?: Pace; timed?: boolean };

/** Why the gate is shut. A wait costs no retry. */
export type Stop = Waiting | { problem: Problem; culprits?: NodeRef[] };

export function toStop(decision: DecisionBuilder, verdict: Verdict, pace?: Pace): Stop | undefined {
  if (verdict.is === 'go') return undefined;
  if (verdict.is === 'wait' && verdict.deadline) decision.wakeBy(verdict.deadline);
  return verdict.is === 'wait' ? { wait: verdict.wait, pace } : { problem: verdict.problem };
}

export function waitAt(decision: DecisionBuilder, { wait, pace, timed }: Waiting): void {
  if (timed) decision.keepTimers(wait.reason);
  decision.wait(wait, pace);
}

export function obey(decision: DecisionBuilder, stop: Stop): void {
  if ('wait' in stop) waitAt(decision, stop);
  else decision.halt(stop.problem, stop.culprits);
}

/** What the intent itself says about when to start. */
export async function timing({ state, now, inputs }: DecisionBuilder): Promise<Stop | undefined> {
  const { notBefore, after } = state.intent;
  if (notBefore && now < Date.parse(notBefore)) {
    return { wait: waitFor('NOT_BEFORE', `The intent says not before ${notBefore}.`, Date.parse(notBefore)) };
  }
  if (!after || state.tenure) return undefined;
  const ending = (await inputs.upgrade(after))?.ended?.status;
  if (ending === 'succeeded') return undefined;
  if (!ending) return { wait: waitFor('AFTER', `Upgrade ${after} has to succeed first.`), pace: 'rarely' };
  const message = `Upgrade ${after} had to succeed first, but ended as ${ending}.`;
  return {
    problem: {
      code: 'PREDECESSOR_FAILED',
      message,
      hint: 'Abort this upgrade, and submit it again without "after" if it should still run.',
    },
  };
}

export function expiry(decision: DecisionBuilder): Stop | undefined {
  const { notAfter } = decision.state.intent;
  if (!notAfter) return undefined;
  if (decision.now < Date.parse(notAfter)) return void decision.wakeBy(Date.parse(notAfter));
  const message = `The intent lets no step start after ${notAfter}, and work is left.`;
  return {
    problem: {
      code: 'NOT_AFTER_PASSED',
      message,
      hint: 'Abort it, or supersede it with an intent that has a later notAfter.',
    },
  };
}

/** Approval, windows and freezes. It asks no provider. */
export async function permission(decision: DecisionBuilder, step: Step): Promise<Stop | undefined> {
  const { state, inputs } = decision;
  const expired = expiry(decision);
  if (expired) return expired;
  if (state.needsApproval) return { wait: waitFor('APPROVAL', 'A second person has to approve this upgrade.') };
  return toStop(decision, await inputs.permit(state, step));
}

/** One upgrade has the cluster. Those that could start wait in order, but one that supersedes goes first. */
export async function turn({ state, inputs, now }: DecisionBuilder): Promise<Stop | undefined> {
  if (state.tenure) return undefined;
  const line = await inputs.line();
  const jumps = (upgrade: UpgradeState): number => (upgrade.intent.supersedes ? 0 : 1);
  const couldStart = ({ state: other, status, wakeAt }: Stream<UpgradeState>): boolean =>
    status === 'waiting' &&
    (['CLUSTER_BUSY', 'PROVIDER_THROTTLED'].includes(other.waiting?.reason ?? '') ||
      (wakeAt !== null && wakeAt <= now));
  const holder = line.find((other) => other.state.tenure !== undefined || other.id === state.intent.supersedes);
  const [first] = line
    .filter((other) => other.id === state.id || couldStart(other))
    .sort((a, b) => jumps(a.state) - jumps(b.state));
  const ahead = holder ?? first;
  if (!ahead || ahead.id === state.id) return undefined;
  return {
    wait: waitFor('CLUSTER_BUSY', `Upgrade ${ahead.id} ${holder ? 'has the cluster' : 'is ahead in line'}.`),
    pace: holder ? 'rarely' : 'soon',
  };
}

/** A wait for health, which turns into a halt after `nodeTimeout`. */
export function unwell(
  decision: DecisionBuilder,
  reason: string,
  message: string,
  hint: string,
  culprits: NodeRef[] = [],
): Stop {
  const { controlPlaneTimeoutMs } = decision.rollout;
  const nodeTimeoutMs = decision.state.abort ? cleanUpTimeoutMs(decision.rollout) : decision.rollout.nodeTimeoutMs;
  const limitMs = reason === 'CONTROL_PLANE_BUSY' ? Math.min(controlPlaneTimeoutMs, nodeTimeoutMs) : nodeTimeoutMs;
  const deadline = (decision.state.timers?.[reason] ?? decision.now) + limitMs;
  if (decision.now >= deadline) {
    return {
      problem: { code: reason, message: `${message} This has lasted ${formatDuration(limitMs)}.`, hint },
      culprits,
    };
  }
  decision.wakeBy(deadline);
  return { wait: waitFor(reason, message), pace: 'later', timed: true };
}

export function nodesOut(decision: DecisionBuilder, out: OutNode[]): Stop | undefined {
  if (out.length === 0) return void decision.stopTimer('NODE_OUT');
  const hint = 'Bring the node back and retry, or skip it so that it no longer counts as out.';
  return unwell(decision, 'NODE_OUT', `Out of service: ${describeOut(out)}.`, hint, out.map(refOfNode));
}

/** The nodes whose being out forbids disrupting `own`, or starting a step that has no node. */
export function othersOut(
  { state }: DecisionBuilder,
  view: ClusterView,
  step: Step,
  own: string[],
  slots = state.slots,
): OutNode[] {
  const out = outNodes(state, view, slots);
  if (out.some(({ id, down }) => down && id === own[0])) return [];
  // Steps in flight are counted against maxUnavailable when they start. Each leaves one gap: a vacancy or a newcomer.
  const ours = new Set([...own, ...state.active.flatMap(nodesOf)]);
  const strangers = out.filter(({ id }) => !ours.has(id));
  for (const active of state.active.filter((one) => one.step.key !== step.key && slotOf(one) && !one.successor)) {
    const gap = strangers.findIndex(
      ({ pool, zone, vacancy }) => vacancy && pool === active.step.pool && zone === active.step.zone,
    );
    if (gap >= 0) strangers.splice(gap, 1);
  }
  return strangers;
}

export function unreachable(decision: DecisionBuilder, { kubernetesProblem }: ClusterView): Stop | undefined {
  if (!kubernetesProblem || decision.state.intent.accept?.includes('CANNOT_DRAIN'))
    return void decision.stopTimer('KUBERNETES_UNREACHABLE');
  return unwell(
    decision,
    'KUBERNETES_UNREACHABLE',
    `The cluster's Kubernetes API is out of reach: ${kubernetesProblem}.`,
    'Restore access to it, then retry.',
  );
}

async function health(decision: DecisionBuilder, step: Step, own: string[]): Promise<Stop | undefined> {
  const { view } = await decision.inputs.cluster();
  const { state, detail } = view.controlPlane;
  const slots = decision.state.tenure ? decision.state.slots : ((await decision.inputs.lockHolder())?.slots ?? []);
  // A planned node that is down, or has the slot, goes first. So it holds back no step that leads up to it and takes none.
  const isDue = (id: string): boolean =>
    step.kind === 'node'
      ? id === own[0]
      : step.kind !== 'group' && decision.state.remaining.some(({ node }) => node === id);
  // A control plane may be busy for the very reason that a node is down with the change being reverted.
  const mends =
    decision.state.purpose === 'revert' && view.nodes.some(({ id, health }) => health === 'down' && isDue(id));
  if (!mends && (state === 'busy' || (state === 'failed' && step.kind !== 'control-plane'))) {
    return unwell(
      decision,
      'CONTROL_PLANE_BUSY',
      `The control plane is not ready: ${detail.replace(/\.$/, '')}.`,
      'Check the control plane at the provider, then retry.',
    );
  }
  decision.stopTimer('CONTROL_PLANE_BUSY');
  const goesFirst = ({ id, down }: OutNode): boolean => (down || slots.some((slot) => slot.id === id)) && isDue(id);
  const out = othersOut(decision, view, step, own, slots).filter((node) => !goesFirst(node));
  const needsNodes = [step, ...decision.state.remaining].some(takesNodes);
  return (needsNodes ? unreachable(decision, view) : undefined) ?? nodesOut(decision, out);
}

/** The one list of checks before a step's first drain or committing write. `own` starts with the node that it would take. */
export async function gate(
  decision: DecisionBuilder,
  step: Step,
  own: string[] = step.node ? [step.node] : [],
): Promise<Stop | undefined> {
  const stop = (await permission(decision, step)) ?? (await health(decision, step, own));
  if (stop || (!takesNodes(step) && own.length === 0)) return stop;
  const { view } = await decision.inputs.cluster();
  const nodes = view.nodes.filter(({ id, pool }) => (step.kind === 'group' ? pool === step.pool : id === own[0]));
  const objection = toStop(decision, await decision.inputs.check('before-drain', decision.state, step, nodes), 'later');
  if (!objection) return void decision.stopTimer('HOOK');
  return 'wait' in objection ? { ...objection, timed: true } : objection;
}

import { formatDuration } from '../../contract/duration.js';
import type { Problem } from '../../contract/problem.js';
import { cleanUpTimeoutMs } from '../../contract/rollout.js';
import type { Wait } from '../../contract/upgrade.js';
import type { Stream } from '../../platform/store/store.js';
import type { ClusterView, Step } from '../../providers/port.js';
import { type Draft, type Pace, waitFor } from './draft.js';
import type { NodeRef } from './events.js';
import { describeOut, type OutNode, outNodes, refOfNode } from './out.js';
import type { Verdict } from './sight.js';
import { nodesOf, slotOf, takesNodes, type UpgradeState } from './state.js';

/** A `timed` wait has a deadline, which runs from the first wait for the same reason. */
type Waiting = { wait: Wait; pace?: Pace; timed?: boolean };

/** Why the gate is shut. A wait costs no retry. */
export type Stop = Waiting | { problem: Problem; culprits?: NodeRef[] };

export function toStop(draft: Draft, verdict: Verdict, pace?: Pace): Stop | undefined {
  if (verdict.is === 'go') return undefined;
  if (verdict.is === 'wait' && verdict.deadline) draft.wakeBy(verdict.deadline);
  return verdict.is === 'wait' ? { wait: verdict.wait, pace } : { problem: verdict.problem };
}

export function waitAt(draft: Draft, { wait, pace, timed }: Waiting): void {
  if (timed) draft.keepTimers(wait.reason);
  draft.wait(wait, pace);
}

export function obey(draft: Draft, stop: Stop): void {
  if ('wait' in stop) waitAt(draft, stop);
  else draft.halt(stop.problem, stop.culprits);
}

/** What the intent itself says about when to start. */
export async function timing({ state, now, sight }: Draft): Promise<Stop | undefined> {
  const { notBefore, after } = state.intent;
  if (notBefore && now < Date.parse(notBefore)) {
    return { wait: waitFor('NOT_BEFORE', `The intent says not before ${notBefore}.`, Date.parse(notBefore)) };
  }
  if (!after || state.tenure) return undefined;
  const ending = (await sight.upgrade(after))?.ended?.status;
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

export function expiry(draft: Draft): Stop | undefined {
  const { notAfter } = draft.state.intent;
  if (!notAfter) return undefined;
  if (draft.now < Date.parse(notAfter)) return void draft.wakeBy(Date.parse(notAfter));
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
export async function permission(draft: Draft, step: Step): Promise<Stop | undefined> {
  const { state, sight } = draft;
  const expired = expiry(draft);
  if (expired) return expired;
  if (state.needsApproval) return { wait: waitFor('APPROVAL', 'A second person has to approve this upgrade.') };
  return toStop(draft, await sight.permit(state, step));
}

/** One upgrade has the cluster. Those that could start wait in order, but one that supersedes goes first. */
export async function turn({ state, sight, now }: Draft): Promise<Stop | undefined> {
  if (state.tenure) return undefined;
  const line = await sight.line();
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
export function unwell(draft: Draft, reason: string, message: string, hint: string, culprits: NodeRef[] = []): Stop {
  const { controlPlaneTimeoutMs } = draft.rollout;
  const nodeTimeoutMs = draft.state.abort ? cleanUpTimeoutMs(draft.rollout) : draft.rollout.nodeTimeoutMs;
  const limitMs = reason === 'CONTROL_PLANE_BUSY' ? Math.min(controlPlaneTimeoutMs, nodeTimeoutMs) : nodeTimeoutMs;
  const deadline = (draft.state.timers?.[reason] ?? draft.now) + limitMs;
  if (draft.now >= deadline) {
    return {
      problem: { code: reason, message: `${message} This has lasted ${formatDuration(limitMs)}.`, hint },
      culprits,
    };
  }
  draft.wakeBy(deadline);
  return { wait: waitFor(reason, message), pace: 'later', timed: true };
}

export function nodesOut(draft: Draft, out: OutNode[]): Stop | undefined {
  if (out.length === 0) return void draft.stopTimer('NODE_OUT');
  const hint = 'Bring the node back and retry, or skip it so that it no longer counts as out.';
  return unwell(draft, 'NODE_OUT', `Out of service: ${describeOut(out)}.`, hint, out.map(refOfNode));
}

/** The nodes whose being out forbids disrupting `own`, or starting a step that has no node. */
export function othersOut(
  { state }: Draft,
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

export function unreachable(draft: Draft, { kubernetesProblem }: ClusterView): Stop | undefined {
  if (!kubernetesProblem || draft.state.intent.accept?.includes('CANNOT_DRAIN'))
    return void draft.stopTimer('KUBERNETES_UNREACHABLE');
  return unwell(
    draft,
    'KUBERNETES_UNREACHABLE',
    `The cluster's Kubernetes API is out of reach: ${kubernetesProblem}.`,
    'Restore access to it, then retry.',
  );
}

async function health(draft: Draft, step: Step, own: string[]): Promise<Stop | undefined> {
  const { view } = await draft.sight.cluster();
  const { state, detail } = view.controlPlane;
  const slots = draft.state.tenure ? draft.state.slots : ((await draft.sight.tenant())?.slots ?? []);
  // A planned node that is down, or has the slot, goes first. So it holds back no step that leads up to it and takes none.
  const isDue = (id: string): boolean =>
    step.kind === 'node'
      ? id === own[0]
      : step.kind !== 'group' && draft.state.remaining.some(({ node }) => node === id);
  // A control plane may be busy for the very reason that a node is down with the change being reverted.
  const mends = draft.state.purpose === 'revert' && view.nodes.some(({ id, health }) => health === 'down' && isDue(id));
  if (!mends && (state === 'busy' || (state === 'failed' && step.kind !== 'control-plane'))) {
    return unwell(
      draft,
      'CONTROL_PLANE_BUSY',
      `The control plane is not ready: ${detail.replace(/\.$/, '')}.`,
      'Check the control plane at the provider, then retry.',
    );
  }
  draft.stopTimer('CONTROL_PLANE_BUSY');
  const goesFirst = ({ id, down }: OutNode): boolean => (down || slots.some((slot) => slot.id === id)) && isDue(id);
  const out = othersOut(draft, view, step, own, slots).filter((node) => !goesFirst(node));
  const needsNodes = [step, ...draft.state.remaining].some(takesNodes);
  return (needsNodes ? unreachable(draft, view) : undefined) ?? nodesOut(draft, out);
}

/** The one list of checks before a step's first drain or committing write. `own` starts with the node that it would take. */
export async function gate(
  draft: Draft,
  step: Step,
  own: string[] = step.node ? [step.node] : [],
): Promise<Stop | undefined> {
  const stop = (await permission(draft, step)) ?? (await health(draft, step, own));
  if (stop || (!takesNodes(step) && own.length === 0)) return stop;
  const { view } = await draft.sight.cluster();
  const nodes = view.nodes.filter(({ id, pool }) => (step.kind === 'group' ? pool === step.pool : id === own[0]));
  const objection = toStop(draft, await draft.sight.check('before-drain', draft.state, step, nodes), 'later');
  if (!objection) return void draft.stopTimer('HOOK');
  return 'wait' in objection ? { ...objection, timed: true } : objection;
}

import type { HoldAnswer } from '../../contract/cluster.js';
import { describeChange } from '../../contract/describe-change.js';
import type { StoredEvent } from '../../contract/event.js';
import type { Estimate, PlanStep } from '../../contract/plan.js';
import { termsOf } from '../../contract/terms.js';
import type { Upgrade, Wait } from '../../contract/upgrade.js';
import { iso } from '../../platform/clock.js';
import { SYSTEM, type UnreadableStream } from '../../platform/store/stream-repository.js';
import type { Step } from '../../providers/port/index.js';
import { actionsOf } from '../domain/commands.js';
import type { Submission } from '../domain/events.js';
import { changedNothing, isVisible, statusOf, stoppedShort, takesNodes, type UpgradeState } from '../domain/state.js';
import { at, presentNode, stepsOf } from './nodes.js';

export const presentSteps = (steps: Step[]): PlanStep[] =>
  steps.filter(isVisible).map(({ kind, name, action, pool, zone, from, to }) => ({
    kind: kind as PlanStep['kind'],
    name,
    action,
    pool: pool ?? null,
    zone: zone ?? null,
    from,
    to,
  }));

export const presentHolds = (state: UpgradeState | undefined): HoldAnswer[] =>
  state?.holds.map(({ id, description, since }) => ({ id, description, since, upgrade: state.id })) ?? [];

function waitOf(state: UpgradeState): Wait | null {
  if (!['waiting', 'running'].includes(statusOf(state))) return null;
  const { reason, message, until } = state.waiting ?? {
    reason: 'QUEUED',
    message: 'About to read the cluster.',
    until: null,
  };
  const next = state.abort ? ' Then it is aborted.' : state.pause ? ' Then it pauses.' : '';
  return { reason, message: message + next, until };
}

function pendingOf({ ended, abort, pause }: UpgradeState): Upgrade['pending'] {
  if (ended) return null;
  return abort ? 'abort' : pause === 'requested' ? 'pause' : null;
}

/** A revert's own change is the way back. Only an image is described by its value, and so as a place to go back to. */
function summaryOf({ purpose, intent: { change } }: UpgradeState): string {
  const what = describeChange(change);
  const revert = `revert ${change.type === 'image' ? 'to' : 'of'} ${what}`;
  return { upgrade: what, revert, 'hand-back': 'hand back' }[purpose];
}

export function presentUpgrade(state: UpgradeState, estimate: Estimate | null, revert?: UpgradeState): Upgrade {
  const { finished, active, remaining } = state;
  const steps = [...finished.map(({ step }) => step), ...active.map(({ step }) => step), ...remaining];
  const hadNothingToDo = state.ended !== undefined && !state.touched && steps.length + state.sourceChanges.length === 0;
  const hasNothingToRevert = hadNothingToDo || (revert !== undefined && !stoppedShort(revert));
  const leftNoChange = changedNothing(state) || revert?.ended?.status === 'succeeded';
  return {
    id: state.id,
    cluster: state.cluster,
    intent: state.intent,
    summary: summaryOf(state),
    terms: termsOf(state.intent).filter(({ name }) => name !== 'Change' || state.purpose !== 'hand-back'),
    status: statusOf(state),
    pending: pendingOf(state),
    waitingOn: waitOf(state),
    problem: state.halt?.problem ?? null,
    progress: {
      done: finished.filter(({ step, status }) => status === 'done' && isVisible(step)).length,
      total: steps.filter(isVisible).length,
    },
    nodes: stepsOf(state)
      .filter(({ step }) => takesNodes(step))
      .map(presentNode),
    actions: actionsOf(state).filter(({ name }) => name !== 'revert' || !hasNothingToRevert),
    findings: state.findings.filter(({ code }) => code !== 'APPROVAL_REQUIRED' || state.needsApproval),
    holds: presentHolds(state),
    estimate,
    sourceChanges: leftNoChange ? [] : state.sourceChanges,
    campaign: state.parent?.replace(/^campaign:/, '') ?? null,
    reverts: state.reverts ?? null,
    revertedBy: revert?.id ?? null,
    submittedBy: state.submittedBy,
    approvedBy: state.approvedBy ?? null,
    submittedAt: iso(state.submittedAt),
    endedAt: at(state.ended?.at),
  };
}

/** Shows an unreadable upgrade from its first event, so that it appears as halted and not as missing. */
export function presentUnreadable(
  id: string,
  first: StoredEvent | undefined,
  { code, message }: UnreadableStream,
): Upgrade {
  const unknown = { id: '', name: 'unknown', provider: '', connection: '' };
  const { cluster = unknown, intent = { cluster: unknown.name, change: { type: 'patch' } } } = (first?.data ??
    {}) as Partial<Submission>;
  return {
    id,
    cluster,
    intent,
    summary: 'unreadable',
    terms: [],
    status: 'halted',
    pending: null,
    waitingOn: null,
    progress: { done: 0, total: 0 },
    problem: { code, message, hint: 'Drover does nothing for this upgrade until its events can be read.' },
    nodes: [],
    actions: [],
    findings: [],
    holds: [],
    sourceChanges: [],
    approvedBy: null,
    estimate: null,
    campaign: null,
    reverts: null,
    revertedBy: null,
    endedAt: null,
    submittedBy: first?.actor ?? SYSTEM,
    submittedAt: first?.at ?? iso(0),
  };
}

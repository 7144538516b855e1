import { isFromNewerRelease } from '../../contract/intent.js';
import { STATE_UNKNOWN } from '../../contract/unknown.js';
import { workloadName } from '../../kubernetes/workloads.js';
import { iso } from '../../platform/clock.js';
import type { Stamped, StreamKind } from '../../platform/store/stream-repository.js';
import type { DataOf, UpgradeEvent } from './events.js';
import { evolveSilences } from './evolve-silences.js';
import { evolveStep } from './evolve-step.js';
import {
  type ActiveStep,
  type FinishedStep,
  isCommitted,
  isHousekeeping,
  nodesOf,
  refOfStep,
  slotOf,
  statusOf,
  type UpgradeState,
} from './state.js';
import { timersOfSteps } from './timers.js';
import { acceptWorkloads, forgetMoved, recordWorkloads, recountMoved } from './workloads.js';

function submitted(
  { steps, ...submission }: DataOf<'UpgradeSubmitted'>,
  { at, actor }: Stamped<UpgradeEvent>,
): UpgradeState {
  return {
    ...submission,
    submittedBy: actor,
    submittedAt: at,
    remaining: steps,
    active: [],
    finished: [],
    blocked: {},
    skipped: [],
    touched: false,
    restoreBegun: false,
    holds: [],
    slots: [],
    cordons: [],
    waiting: { reason: 'QUEUED', message: 'Waiting for a worker process to pick it up.', until: null, since: at },
  };
}

function traceOf(
  from: Pick<ActiveStep, 'step'> & Partial<ActiveStep>,
  status: FinishedStep['status'],
  endedAt: number,
): FinishedStep {
  const { data: _data, ...step } = from.step;
  const { startedAt, drainedAt, provedAt, successor, successorName, tookInstead, result, interrupted } = from;
  return {
    step,
    status,
    proved: from.proved ?? [],
    startedAt,
    drainedAt,
    provedAt,
    successor,
    successorName,
    tookInstead,
    result,
    interrupted,
    endedAt,
  };
}

/** Takes a step out of flight. Without a status it goes back to the plan. */
function close(
  state: UpgradeState,
  active: ActiveStep,
  status: FinishedStep['status'] | undefined,
  at: number,
): UpgradeState {
  const planned = !isHousekeeping(active.step);
  const slot = status === 'failed' ? slotOf(active) : undefined;
  const settled = status === 'done' || status === 'skipped' ? nodesOf(active) : [];
  return {
    ...(status ? forgetMoved(state, active.step.key) : state),
    active: state.active.filter((other) => other !== active),
    remaining: planned && !status ? [active.step, ...state.remaining] : state.remaining,
    finished: planned && status ? [...state.finished, traceOf(active, status, at)] : state.finished,
    slots: [...state.slots.filter(({ id }) => !settled.includes(id)), ...(slot ? [slot] : [])],
    touched: state.touched || (planned && isCommitted(active)),
  };
}

const abandon = (state: UpgradeState, active: ActiveStep, at: number): UpgradeState =>
  close(state, active, isCommitted(active) ? 'failed' : undefined, at);

const unhalted = (state: UpgradeState): UpgradeState => ({
  ...state,
  halt: undefined,
  failure: undefined,
  waiting: undefined,
  timers: undefined,
  lastStart: undefined,
});

function skip(state: UpgradeState, { node }: DataOf<'NodeSkipped'>, at: number): UpgradeState {
  const active = state.active.find((one) => refOfStep(one.step).id === node.id);
  const planned = state.remaining.filter((step) => refOfStep(step).id === node.id);
  const closed = active ? close(state, active, 'skipped', at) : state;
  const next = {
    ...closed,
    remaining: closed.remaining.filter((step) => !planned.includes(step)),
    finished: [...closed.finished, ...planned.map((step) => traceOf({ step }, 'skipped', at))],
    slots: closed.slots.filter(({ id }) => id !== node.id),
    skipped: [...state.skipped, { ...node, alias: active?.successor }],
  };
  return { ...unhalted(next), failure: next.active.find(({ failure }) => failure)?.failure };
}

function retry(state: UpgradeState, at: number): UpgradeState {
  const revive = (active: ActiveStep): ActiveStep => ({
    ...active,
    failure: undefined,
    gated: false,
    clockFrom: at,
    sent: active.sent.map((sent) => ({ ...sent, retried: true })),
  });
  return { ...unhalted(state), blocked: {}, active: state.active.map(revive) };
}

function replan(state: UpgradeState, { added, removed, order }: DataOf<'PlanChanged'>): UpgradeState {
  const steps = new Map([...state.remaining, ...added].map((step) => [step.key, step]));
  for (const key of removed) steps.delete(key);
  return { ...state, remaining: order ? order.flatMap((key) => steps.get(key) ?? []) : [...steps.values()] };
}

function changeWait(state: UpgradeState, { timers: names, ...wait }: DataOf<'WaitChanged'>, at: number): UpgradeState {
  const timers = names && Object.fromEntries(names.map((name) => [name, state.timers?.[name] ?? at]));
  const goesOn = state.waiting?.reason === wait.reason && wait.reason !== 'PROVIDER';
  return { ...state, timers, waiting: { ...wait, since: goesOn && state.waiting ? state.waiting.since : at } };
}

export function evolve(state: UpgradeState | undefined, event: Stamped<UpgradeEvent>): UpgradeState {
  const { at } = event;
  if (event.type === 'UpgradeSubmitted') return submitted(event.data, event);
  if (!state) throw new Error(`An upgrade cannot begin with ${event.type}.`);
  const key = 'step' in event.data ? event.data.step : undefined;
  const active = state.active.find(({ step }) => step.key === key);
  const stepped = active
    ? { ...state, active: state.active.map((one) => (one === active ? evolveStep(one, event) : one)) }
    : state;

  switch (event.type) {
    case 'UpgradeApproved':
      return { ...state, needsApproval: false, approvedBy: event.actor, waiting: undefined };
    case 'PlanChanged':
      return replan(state, event.data);
    case 'ClusterTaken': {
      const { tenure, holds, slots, cordons, tainted, surges, reimaged, undo } = event.data;
      return {
        ...state,
        ...(tainted && { taints: 'inherited' }),
        ...(surges && { surges }),
        ...(reimaged && { reimaged }),
        tenure,
        holds,
        slots,
        cordons,
        undo,
        touched: holds.length > 0,
      };
    }
    case 'WaitChanged':
      return changeWait(state, event.data, at);
    case 'StepStarted': {
      const { step } = event.data;
      const count = state.lastStart?.key === step.key ? state.lastStart.count + 1 : 1;
      return {
        ...recountMoved(state, step.key),
        remaining: state.remaining.filter((other) => other.key !== step.key),
        active: [...state.active, { step, startedAt: at, clockFrom: at, gated: false, sent: [], notes: {} }],
        restoreBegun: state.restoreBegun || step.kind === 'restore',
        ...(step.kind !== 'idle' && {
          lastStart: { key: step.key, count },
          timers: timersOfSteps(state),
          waiting: undefined,
        }),
      };
    }
    case 'DrainStarted':
      return { ...stepped, cordons: [...new Set([...state.cordons, event.data.node])] };
    case 'DrainBlocked': {
      const { step, ...blockage } = event.data;
      const blocked = { ...state.blocked, [step]: { count: (state.blocked[step]?.count ?? 0) + 1, at, ...blockage } };
      return { ...stepped, blocked, lastStart: undefined };
    }
    case 'WorkloadsRecorded':
      return recordWorkloads(state, event.data);
    case 'WorkloadsAccepted':
      return retry(acceptWorkloads(state), at);
    case 'WarningRaised':
      return { ...state, findings: [...state.findings, event.data.finding] };
    case 'StepCompleted':
      return active ? close(state, active, 'done', at) : state;
    case 'StepAbandoned':
      return active ? abandon(state, active, at) : state;
    case 'StepFailed':
      return { ...stepped, failure: state.ended ? undefined : (state.failure ?? event.data.problem) };
    case 'HoldPlaced':
      return {
        ...state,
        holds: [...state.holds.filter(({ id }) => id !== event.data.hold.id), { ...event.data.hold, since: iso(at) }],
      };
    case 'HoldLifted':
      return { ...state, holds: state.holds.filter(({ id }) => id !== event.data.id) };
    case 'CordonCleared':
      return { ...state, cordons: state.cordons.filter((id) => id !== event.data.node) };
    case 'TaintsPlaced':
      return { ...state, taints: 'own' };
    case 'TaintsLifted':
      return { ...state, taints: undefined };
    case 'NodeDeferred':
      return { ...state, deferred: [...(state.deferred ?? []), event.data.step] };
    case 'ReplicaAdded':
      return { ...state, surges: [...(state.surges ?? []), event.data] };
    case 'ReplicaRemoved':
      return {
        ...state,
        surges: state.surges?.filter(({ workload }) => workloadName(workload) !== event.data.workload),
      };
    case 'SlotFreed':
      return { ...state, slots: state.slots.filter(({ id }) => id !== event.data.node) };
    case 'CheckFailed':
      return { ...state, failingChecks: [...(state.failingChecks ?? []), event.data.check] };
    case 'CheckPassed':
      return { ...state, failingChecks: state.failingChecks?.filter((name) => name !== event.data.check) };
    case 'SilenceRequested':
    case 'SilenceMade':
    case 'SilenceEnded':
    case 'SilenceFailed':
      return evolveSilences(stepped, event);
    case 'PauseRequested':
      return { ...state, pause: 'requested' };
    case 'UpgradePaused':
      return { ...state, pause: 'reached', waiting: undefined, timers: undefined };
    case 'UpgradeResumed':
      return { ...state, pause: undefined };
    case 'UpgradeHalted':
      return { ...unhalted(state), halt: event.data, pause: state.pause && 'requested' };
    case 'RetryRequested':
      return retry(state, at);
    case 'NodeSkipped':
      return skip(state, event.data, at);
    case 'AbortRequested':
      return { ...unhalted(state), pause: undefined, abort: { supersededBy: event.data.supersededBy } };
    case 'UpgradeEnded': {
      const closed = state.active.reduce((folded, one) => abandon(folded, one, at), state);
      const { status, unknowns = [] } = event.data;
      const findings = [...state.findings.filter(({ code }) => code !== STATE_UNKNOWN), ...unknowns];
      return { ...unhalted(closed), pause: undefined, findings, ended: { status, at } };
    }
    case 'ChangeUndone':
      return { ...state, undone: [...(state.undone ?? []), ...event.data.values.map(({ what }) => what)] };
    default:
      return stepped;
  }
}

export const upgradeKind: StreamKind<UpgradeState, UpgradeEvent> = {
  name: 'upgrade',
  schemaVersion: 2,
  isWhole: (state) => {
    const { cluster, intent, remaining, active, finished, holds, slots } = (state ?? {}) as Partial<UpgradeState>;
    return Boolean(cluster && intent?.change) && [remaining, active, finished, holds, slots].every(Array.isArray);
  },
  isNewer: ({ intent }) => isFromNewerRelease(intent),
  evolve,
  index: (state) => ({
    status: statusOf(state),
    ended: state.ended !== undefined,
    cluster: state.clusterKey,
    tenure: state.tenure,
    ticket: state.intent.ticket,
    parent: state.parent,
    awaits: state.intent.after ?? state.reverts,
    fingerprint: state.fingerprint,
    idempotencyKey: state.idempotencyKey,
  }),
};

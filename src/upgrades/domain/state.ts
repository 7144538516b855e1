import type { Actor } from '../../contract/event.js';
import type { Problem } from '../../contract/problem.js';
import { cleanUpTimeoutMs, type Rollout, rolloutOf } from '../../contract/rollout.js';
import type { Ending, Status } from '../../contract/status.js';
import type { Wait } from '../../contract/upgrade.js';
import type { RecordedWorkload } from '../../kubernetes/workload-health.js';
import {
  type Goal,
  type History,
  type Hold,
  mayHaveLanded,
  type StrategyPlan,
  type NodeId,
  Reimaged,
  type Sent,
  type Step,
} from '../../providers/port/index.js';
import type { Blockage, NodeRef, PlacedHold, Silence, Slot, Submission, Surge } from './events.js';

export interface SentRecord extends Sent {
  slot?: Slot;
}

/** What users are shown of a step, also once it is over. */
export interface StepTrace {
  startedAt?: number;
  drainedAt?: number;
  provedAt?: number;
  successor?: NodeId;
  /** The name of the successor's Node, where that is not its id. */
  successorName?: string;
  /** The name of the node that the provider took in place of the step's own. */
  tookInstead?: string;
  result?: string;
  /** It stood at a gate or in a halt before its proof, so its times do not say how long the work takes. */
  interrupted?: true;
}

export interface ActiveStep extends StepTrace {
  step: Step;
  startedAt: number;
  /** Its deadline counts from here. */
  clockFrom: number;
  gated: boolean;
  /** A gate keeps, or has kept, this committed step from its next write. Its clock starts anew when it goes on. */
  heldBack?: 'now' | 'earlier';
  drain?: { node: NodeId; since: number; done: boolean; residents?: string[] };
  /** Its node bore somebody else's cordon when the drain began. */
  cordonedByOthers?: boolean;
  sent: SentRecord[];
  notes: Record<string, string>;
  proved?: NodeId[];
  /** Since when its nodes have been healthy without a break. */
  soakFrom?: number;
  /** How much later than usual its soak may end, since a check has broken it. */
  soakGraceMs?: number;
  /** The Nodes of its last silence. A retry needs their names although they may be gone. */
  silenced?: string[];
  failure?: Problem;
}

export interface FinishedStep extends StepTrace {
  step: Omit<Step, 'data'>;
  status: 'done' | 'skipped' | 'failed';
  proved: NodeId[];
  endedAt: number;
}

export interface StandingSilence extends Silence {
  last: 'requested' | 'made' | 'not-made' | 'not-ended';
  failures: number;
  /** When it is to be renewed, or the call that failed is to be made again. */
  dueAt: number;
  /** By this time it has run out by itself. */
  expiresAt: number;
}

export interface UpgradeState extends Omit<Submission, 'steps'> {
  submittedBy: Actor;
  approvedBy?: Actor;
  submittedAt: number;
  remaining: Step[];
  active: ActiveStep[];
  finished: FinishedStep[];
  /** Drains that ran out of time, by step. */
  blocked: Record<string, { count: number; at: number } & Blockage>;
  /** The steps that go last, since a pod on their node asked not to be disrupted. */
  deferred?: string[];
  /** How often in a row the same step was started. */
  lastStart?: { key: string; count: number };
  /** `alias` is the replacement that a skipped node had got. */
  skipped: (NodeRef & { alias?: NodeId })[];

  /** Its lock number, set once it has the cluster: 1 for the first upgrade that took that cluster, then 2. */
  tenure?: number;
  undo?: StrategyPlan['undo'];
  /** What it inherited with the lock. `reimagedOf` adds its own. */
  reimaged?: Reimaged;
  /** This upgrade, or the one whose holds it took over, has committed to a node. */
  touched: boolean;
  restoreBegun: boolean;
  holds: PlacedHold[];
  /** Nodes that ended steps left out of service, including those inherited from earlier upgrades. */
  slots: Slot[];
  /** Nodes that may bear our cordon. */
  cordons: NodeId[];
  /** Silences that may stand in Alertmanager. */
  silences?: StandingSilence[];
  /** The names of the checks that failed when they were last asked. */
  failingChecks?: string[];
  /** Every workload that it has moved, by name, as it was before its latest drain. */
  workloads?: Record<string, RecordedWorkload>;
  /** The names of the workloads that have not been seen to recover, by the step that moved them. */
  moved?: Record<string, { workloads: string[]; owners: string[] }>;
  /** Set while nodes may bear our taint, whether this upgrade placed it or an earlier one left it. */
  taints?: 'own' | 'inherited';
  /** The Deployments that may have our second replica. */
  surges?: Surge[];

  pause?: 'requested' | 'reached';
  abort?: { supersededBy?: string };
  /** A step has failed; the upgrade halts once nothing else is in flight. */
  failure?: Problem;
  halt?: { problem: Problem; culprits: NodeRef[] };
  waiting?: Wait & { since: number };
  /** When each wait that has a deadline began, by the name of its gate. */
  timers?: Record<string, number>;
  ended?: { status: Ending; at: number };
  /** The names of the values that have been reported as put back since its end. */
  undone?: string[];
}

export const isResting = ({ ended, halt, pause }: UpgradeState): boolean =>
  ended !== undefined || halt !== undefined || pause === 'reached';

export function timeoutOf({ kind, timeoutMs }: Pick<Step, 'kind' | 'timeoutMs'>, rollout: Rollout): number {
  if (isHousekeeping({ kind })) return cleanUpTimeoutMs(rollout);
  return timeoutMs ?? (kind === 'control-plane' ? rollout.controlPlaneTimeoutMs : rollout.nodeTimeoutMs);
}

/** The second replicas that pass from this upgrade to the next, whose steps may have the same keys. */
export const inheritedSurges = (last: UpgradeState | undefined): Surge[] | undefined =>
  last?.surges?.length ? last.surges.map(({ workload, node }) => ({ workload, node })) : undefined;

export const liveSteps = (state: UpgradeState): ActiveStep[] => state.active.filter(({ failure }) => !failure);

/** Whether the step has sent something that cannot be taken back. */
export const isCommitted = ({ sent }: ActiveStep): boolean =>
  sent.some((one) => one.effect !== 'harmless' && mayHaveLanded(one));

/** The holds that an abort would leave in place. Until a node is touched, an abort takes everything back. */
export const lastingHolds = ({ holds, touched, active }: UpgradeState): Hold[] =>
  touched || active.some(isCommitted) ? holds.filter(({ brake }) => brake) : [];

/** Every node has what the standing holds were placed for, and the rest of the change has not begun. */
export function isBetweenPhases({ active, remaining, finished }: UpgradeState): boolean {
  const next = active.find(({ step }) => !isHousekeeping(step))?.step ?? remaining[0];
  return next?.endsPhase === true && finished.every(({ status }) => status === 'done');
}

export const slotOf = ({ sent, proved }: ActiveStep): Slot | undefined =>
  proved ? undefined : sent.findLast((one) => one.slot && mayHaveLanded(one))?.slot;

/** Every node that a step has to do with. */
export const nodesOf = (active: ActiveStep): NodeId[] =>
  [active.step.node, active.successor, active.drain?.node, slotOf(active)?.id, ...(active.proved ?? [])].filter(
    (id) => id !== undefined,
  );

export const takesNodes = ({ kind }: Pick<Step, 'kind'>): boolean => kind === 'node' || kind === 'group';

/** These steps lift holds or look after them. They are in no plan, so they cannot be put back into one. */
export const isHousekeeping = ({ kind }: Pick<Step, 'kind'>): boolean => kind === 'restore' || kind === 'idle';

export const isVisible = ({ kind }: Pick<Step, 'kind'>): boolean =>
  kind === 'control-plane' || kind === 'node' || kind === 'group';

export const refOfStep = ({ key, node, name, pool, zone }: Omit<Step, 'data'>): NodeRef => ({
  id: node ?? key,
  name,
  pool: pool ?? '',
  zone: zone ?? null,
});

export const skippedIds = ({ skipped }: UpgradeState): NodeId[] =>
  skipped.flatMap(({ id, alias }) => (alias ? [id, alias] : [id]));

/** Whether it was aborted before it committed to anything, and has taken back whatever it had prepared. */
export const changedNothing = ({ ended, touched, holds }: UpgradeState): boolean =>
  ended?.status === 'aborted' && !touched && holds.length === 0;

export const stoppedShort = ({ ended }: UpgradeState): boolean => ended !== undefined && ended.status !== 'succeeded';

export function statusOf(state: UpgradeState): Status {
  if (state.ended) return state.ended.status;
  if (state.halt) return 'halted';
  if (state.pause === 'reached') return 'paused';
  const busy = state.active.length > 0 || state.failure !== undefined || state.waiting?.reason === 'LIFTING_CORDON';
  return busy ? 'running' : 'waiting';
}

export function goalOf({ intent, pinned }: Pick<UpgradeState, 'intent' | 'pinned'>): Goal {
  return {
    change: intent.change,
    pools: intent.pools,
    accept: intent.accept ?? [],
    rollout: rolloutOf(intent),
    pinned,
  };
}

export function historyOf(state: UpgradeState, now: number, holds: Hold[] = state.holds): History {
  return {
    holds,
    proved: state.finished.flatMap(({ proved }) => proved),
    skipped: skippedIds(state),
    completed: state.finished.flatMap(({ step, status }) => (status === 'done' ? [step.key] : [])),
    now,
  };
}

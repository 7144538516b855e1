import type { Change } from '../../contract/changes.js';
import type { ClusterRef, Pool } from '../../contract/cluster.js';
import { DroverError } from '../../contract/errors.js';
import type { Risk } from '../../contract/intent.js';
import type { SourceChange } from '../../contract/plan.js';
import type { Finding, Problem } from '../../contract/problem.js';
import type { Rollout } from '../../contract/rollout.js';
import type { KubernetesClient } from '../../kubernetes/client.js';
import type { KubeNode } from '../../kubernetes/objects.js';
import type { Clock, Random } from '../../platform/clock.js';
import { redact } from '../../platform/secrets.js';
import type { Memos } from '../../platform/store/store.js';
import type { Transport } from '../../platform/transport.js';

export type NodeId = string;

export interface ProviderParts {
  transport: Transport;
  store: Memos;
  clock: Clock;
  random: Random;
}

/** One connection to one provider. */
export interface Provider<Write = unknown> {
  readonly connection: string;
  readonly readOnly: boolean;
  /** `onGap` hears of a kind of cluster that the credential may not list, while the others are listed. */
  list(onGap: (gap: ProviderError) => void): Promise<ListedCluster[]>;
  /** Writes nothing. Throws `ProviderError`. */
  observe(cluster: ClusterRef, focus: Focus): Promise<Observation<Write>>;
  /** One request, never retried here, and not sent once `notAfter` has passed. */
  send(cluster: ClusterRef, write: Write, notAfter: number): Promise<Outcome>;
}

export interface ListedCluster extends ClusterRef {
  version: string;
  state: string;
  nodeCount: number;
}

export interface Focus {
  /** Only `watch` may be answered in part from memory. The engine looks again with `decide` before it acts on that. */
  purpose: 'inventory' | 'plan' | 'decide' | 'watch';
  /** Lets a provider read only what this kind of change needs. */
  change?: Change;
  /** The upgrade has the cluster, so its looks go ahead of others where requests are scarce. */
  underWay?: boolean;
  /** The steps in flight. */
  steps?: Step[];
  /** When the last write was recorded, if each step in flight is waiting for one to take effect. */
  sentAt?: number;
  /** The user's bound on the age of what is remembered, rate limits permitting. */
  maxAgeMs?: number;
}

export interface Observation<Write = unknown> {
  view: ClusterView;
  /** Part of it came from memory. A `recent` one, seconds old, will do for anything but a write to the provider. */
  remembered?: 'recent' | 'old';
  /** Absent when `view.kubernetesProblem` is set. */
  kubernetes?: KubernetesClient;
  /** Pure. A finding says that this cluster cannot take this kind of change. */
  strategy(goal: Goal): BoundStrategy<Write> | Finding;
  /** Pure, and asked of a cluster with no recorded holds: what bears Drover's mark all the same, as a hold to hand back. */
  leftovers?: () => Hold | undefined;
}

export interface ClusterView {
  version: string;
  state: string;
  /** `failed`: its last update failed. Only a control-plane step may start then. */
  controlPlane: { state: 'ready' | 'busy' | 'failed'; detail: string };
  /** Why the Kubernetes API is out of reach, if it is. */
  kubernetesProblem?: string;
  availableVersions: string[];
  /** The date on which the provider's support for the control plane's minor ends, where it names one. */
  endOfSupport?: string;
  changes: Change['type'][];
  pools: Pool[];
  nodes: NodeView[];
  /** One entry for each node that a pool should have and lacks. */
  vacancies: { pool: string; zone: string | null }[];
}

export interface NodeView {
  id: NodeId;
  name: string;
  pool: string;
  zone: string | null;
  /** `down` is certain. `unsure` is in transit, or the sources disagree: it counts as out, but earns no shortcut. */
  health: 'ready' | 'down' | 'unsure';
  detail: string;
  /** Empty while it is not known. */
  version: string;
  /** The newest patch that the provider has for it, where that is newer than `version`. */
  newest?: string;
  image?: string;
  kubeletArgs?: string[];
  /** Changes when the node has been through a disruption. */
  incarnation: string;
  kube?: KubeNode;
}

/** What a mechanism knows of an intent. */
export interface Goal {
  change: Change;
  pools: string[] | undefined;
  accept: Risk[];
  rollout: Rollout;
  /** What an earlier plan fixed: see `MechanismPlan.pinned`. */
  pinned?: unknown;
}

/** Pure: it works on one reading, and reads no clock. */
export interface BoundStrategy<Write = unknown> {
  /** Stands where the intent does not set `rollout.drain`. */
  defaultDrain?: 'none';
  /** What is left to do. The engine asks again before each step. */
  plan(history: History): StrategyPlan;
  /** Asked at each look until it answers `done`, `obsolete` or `fail`. */
  next(step: Step, context: StepContext<Write>): Move<Write>;
  /** Asked now and then while holds stand and no step is in flight: an `idle` step if they need attention. */
  upkeep?(history: History): Step | undefined;
}

export interface History {
  /** This upgrade's, or before it has the cluster, those that it would take over. */
  holds: Hold[];
  proved: NodeId[];
  /** The engine drops their steps. */
  skipped: NodeId[];
  /** The keys of the steps that are done. */
  completed: string[];
  now: number;
}

export interface StrategyPlan {
  steps: Step[];
  findings: Finding[];
  sourceChanges?: SourceChange[];
  /** JSON that is fixed at submission and comes back in every later `Goal`, such as a resolved version. */
  pinned?: unknown;
  /** The way back, kept from the last plan before the first write. */
  undo?: { change: Change; pools?: string[]; pinned?: unknown };
  /** This mechanism knows every hold in `History`, and takes them over. Otherwise holds block the upgrade. */
  adoptsHolds?: boolean;
}

/** JSON without secrets. Each step ends in a state that is safe to leave for a week. */
export interface Step {
  /** The same in every plan that holds this step. */
  key: string;
  /** Users see the middle three. The engine makes the `restore` step, whose `data` is a `Restore`. */
  kind: 'prepare' | 'control-plane' | 'node' | 'group' | 'idle' | 'restore';
  /** Neighbouring steps of one stage may run in any order. */
  stage: string;
  name: string;
  action: string;
  from: string;
  to: string;
  /** The exact release that the provider would install now, where `to` does not name it. */
  release?: string;
  node?: NodeId;
  pool?: string;
  zone?: string | null;
  /** May run beside others of its pool and zone, up to `maxUnavailable`. */
  parallel?: boolean;
  /** Its first commitment cannot be taken back, so the engine drains its node before that too. */
  drainFirst?: boolean;
  /** The provider may lift a cordon that a person had placed on the node; the engine then puts it back. */
  mayLiftCordon?: boolean;
  /** In place of `nodeTimeout` or `controlPlaneTimeout`. */
  timeoutMs?: number;
  data?: unknown;
}

export interface Restore {
  /**
   * `complete`: every chosen node is proved. `untouched`: none was touched, so the change is taken back too.
   * `midway`: the step is given only the holds that are no brakes. `hand-back`: lift all, and let the provider roll on.
   */
  reason: 'complete' | 'untouched' | 'midway' | 'hand-back';
}

/** Something of Drover's that stays in place at a provider. */
export interface Hold {
  id: string;
  description: string;
  /** Lifting it in mid-roll would let the provider roll on ungated. */
  brake: boolean;
  /** JSON without secrets: what it replaced, and how to lift it. */
  data?: unknown;
}

export interface StepContext<Write = unknown> extends History {
  sent: Sent<Write>[];
  notes: Record<string, string>;
  successor: NodeId | undefined;
  /** Nodes that other steps of this upgrade have taken as theirs. */
  claimed: NodeId[];
}

export interface Request<Write = unknown> {
  /** Names the write within its step. Once one is accepted, that key is not sent again until a person says `retry`. */
  key: string;
  summary: string;
  /** JSON without secrets, since it becomes an event. */
  write: Write;
  /** The engine passes the gate before `commits` or `disrupts`, and before `disrupts` it drains that node. */
  effect: 'harmless' | 'commits' | { disrupts: NodeId };
  /** True, or how long the provider may take to show a write that would do harm twice. */
  repeatable: true | { lagMs: number };
}

export interface Sent<Write = unknown> extends Request<Write> {
  at: number;
  notAfter: number;
  /** `pending`: its sender has not reported back. */
  outcome: Outcome['is'] | 'pending';
  settled?: { at: number; outcome: Outcome };
  /** A person has said `retry` since. */
  retried: boolean;
}

export type Outcome =
  | { is: 'accepted' }
  /** Nothing happened. It costs a retry; a `final` one halts at once. */
  | { is: 'refused'; detail: string; final?: boolean }
  /** Nothing happened, since a guard in the write no longer held. Read and decide again. */
  | { is: 'stale'; detail: string }
  /** Nothing happened, since it was not sent or was throttled. It costs no retry. */
  | { is: 'deferred'; detail: string; retryAfterMs?: number }
  | { is: 'unknown'; detail: string };

/** What a look has taught, whatever the move. It is recorded before the move is made. */
export interface Learned {
  places?: Hold[];
  /** Holds that the reading shows to be gone. */
  lifted?: string[];
  /** The node that takes the place of the step's node. */
  successor?: NodeId;
  /** Kept for the later looks of this step. */
  notes?: Record<string, string>;
}

/** Until the reading shows a write's effect, answer with the same write: the engine knows whether to send it. */
export type Move<Write = unknown> = Learned &
  (
    | ({ do: 'write' } & Request<Write>)
    /** Keep `message` steady, since each change of it is an event. `soon` asks for closer looks. */
    | { do: 'wait'; message: string; soon?: boolean }
    | { do: 'done'; proved: NodeId[]; result?: string }
    /** The step is no longer needed, and has committed to nothing. */
    | { do: 'obsolete'; reason: string }
    | { do: 'fail'; problem: Problem }
  );

/** Whether a write may have reached the provider and taken effect. */
export const mayHaveLanded = ({ outcome }: Pick<Sent, 'outcome'>): boolean =>
  ['pending', 'accepted', 'unknown'].includes(outcome);

export class ProviderError extends DroverError {
  constructor(
    code: 'PROVIDER_UNREACHABLE' | 'PROVIDER_DENIED' | 'PROVIDER_THROTTLED' | 'CLUSTER_GONE',
    connection: string,
    detail: string,
    readonly hint: string,
    retryAfterMs?: number,
  ) {
    super('provider', code, redact(`Connection "${connection}": ${detail.replace(/\.$/, '')}. ${hint}`), {
      retryAfterMs,
    });
  }
}

import type { ClusterRef, Undone } from '../../contract/cluster.js';
import type { Intent } from '../../contract/intent.js';
import type { SourceChange } from '../../contract/plan.js';
import type { Finding, Problem } from '../../contract/problem.js';
import type { Ending } from '../../contract/status.js';
import type { Wait } from '../../contract/upgrade.js';
import type { Resolution } from '../../contract/versions.js';
import type { RecordedWorkload } from '../../kubernetes/workload-health.js';
import type { WorkloadRef } from '../../kubernetes/workloads.js';
import type { Hold, StrategyPlan, NodeId, Reimaged, Outcome, Request, Step } from '../../providers/port/index.js';
import type { Sighting } from './checks.js';

/** The nodes whose alerts are silenced for one step. */
export interface Silence {
  id: string;
  step: string;
  /** The names of their Nodes. */
  nodes: string[];
}

/** A node, or a vacancy in a pool with a made-up id. */
export interface NodeRef {
  id: NodeId;
  name: string;
  pool: string;
  zone: string | null;
}

/** A node that an upgrade took out and did not see back. */
export interface Slot extends NodeRef {
  incarnation: string;
  boot?: string;
}

export interface PlacedHold extends Hold {
  since: string;
}

/** Why a drain ran out of time. Events of the first release have no hints. */
export interface Blockage {
  detail: string;
  hints?: string[];
}

/** A Deployment that has a second replica while its pod is moved off this Node. An inherited one has no step. */
export interface Surge {
  workload: WorkloadRef;
  node: string;
  step?: string;
}

export interface Submission {
  id: string;
  cluster: ClusterRef;
  clusterKey: string;
  intent: Intent;
  /** A hand-back runs as an upgrade whose only step lifts the holds. */
  purpose: 'upgrade' | 'revert' | 'hand-back';
  reverts?: string;
  /** The nodes that the reverted upgrade had left down. Bringing them back waits for no approval and no window. */
  restores?: NodeId[];
  fingerprint: string;
  idempotencyKey?: string;
  /** The stream that submitted it, such as a campaign. */
  parent?: string;
  needsApproval: boolean;
  pinned?: unknown;
  /** Set if the version was given as `latest` or `latest-N`. `intent` has the minor that this upgrade goes to. */
  resolution?: Resolution;
  steps: Step[];
  /** The pools' sizes at submission, from which the forecast resolves a percentage in `maxUnavailable`. */
  poolSizes?: Record<string, number>;
  findings: Finding[];
  sourceChanges: SourceChange[];
}

/** The data of each type of event. `step` is always a step's key. */
interface EventData {
  UpgradeSubmitted: Submission;
  UpgradeApproved: { reason?: string };
  PlanChanged: { added: Step[]; removed: string[]; order?: string[] };
  ClusterTaken: {
    tenure: number;
    from?: string;
    holds: PlacedHold[];
    slots: Slot[];
    cordons: NodeId[];
    tainted?: boolean;
    surges?: Surge[];
    reimaged?: Reimaged;
    undo?: StrategyPlan['undo'];
  };
  /** `timers` names the waits whose deadlines are running. Each runs from the first event that names it. */
  WaitChanged: Wait & { timers?: string[] };
  StepStarted: { step: Step };
  /** The step goes last, since these pods on its node ask not to be disrupted. */
  NodeDeferred: { step: string; pods: string[] };
  GatePassed: { step: string };
  /** `residents` has the uids of the node's pods that a cordon would not have kept away. */
  DrainStarted: { step: string; node: NodeId; cordonedByOthers?: boolean; residents?: string[] };
  /** `left` names the pods that came in spite of the cordon, and stay. */
  NodeDrained: { step: string; node: NodeId; left?: string[] };
  /** How the workloads were before the step moved them. `owners` names the pods' controllers that were looked up. */
  WorkloadsRecorded: { step: string; owners: string[]; workloads: RecordedWorkload[] };
  WorkloadsAccepted: { reason?: string };
  WarningRaised: { finding: Finding };
  DrainWaived: { step: string; node: NodeId; reason: string };
  DrainBlocked: { step: string } & Blockage;
  WriteRecorded: { step: string; request: Request; notAfter: string; slot?: Slot };
  WriteSettled: { step: string; index: number; notAfter: string; outcome: Outcome };
  ReplacementSeen: { step: string; node: NodeId };
  StepNoted: { step: string; notes: Record<string, string> };
  StepHeldBack: { step: string; reason: string };
  StepResumed: { step: string };
  StepProved: {
    step: string;
    nodes: NodeId[];
    result?: string;
    successorName?: string;
    tookInstead?: string;
    interrupted?: true;
  };
  CheckFailed: Sighting;
  CheckPassed: Sighting;
  SilenceRequested: Silence;
  SilenceMade: Silence;
  SilenceEnded: Silence & { reason?: string };
  SilenceFailed: Silence & { action: 'make' | 'end'; message: string };
  /** `graceMs` puts off the soak's deadline, for a gate that has a deadline of its own. */
  SoakBroken: { step: string; detail: string; graceMs?: number };
  SoakResumed: { step: string };
  StepCompleted: { step: string };
  StepFailed: { step: string; problem: Problem };
  StepAbandoned: { step: string; reason: string };
  HoldPlaced: { hold: Hold };
  HoldLifted: { id: string };
  CordonCleared: { node: NodeId };
  /** One event stands for all the nodes, since the taint's key says whose it is. */
  TaintsPlaced: Record<string, never>;
  TaintsLifted: Record<string, never>;
  ReplicaAdded: Surge;
  ReplicaRemoved: { workload: string };
  SlotFreed: { node: NodeId };
  PauseRequested: { reason?: string };
  UpgradePaused: Record<string, never>;
  UpgradeResumed: { reason?: string };
  UpgradeHalted: { problem: Problem; culprits: NodeRef[] };
  RetryRequested: { reason?: string };
  NodeSkipped: { node: NodeRef; reason?: string };
  AbortRequested: { reason?: string; supersededBy?: string };
  UpgradeEnded: { status: Ending; unknowns?: Finding[] };
  /** It follows the end, whose `status` it repeats: somebody has put back values that the upgrade had changed. */
  ChangeUndone: { status: Ending; values: Undone[] };
}

export type EventType = keyof EventData;
export type DataOf<Type extends EventType> = EventData[Type];
export type UpgradeEvent = { [Type in EventType]: { type: Type; data: EventData[Type] } }[EventType];

import type { Code } from '../../contract/codes/table.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Problem } from '../../contract/problem.js';
import type { Rollout } from '../../contract/rollout.js';
import type { Wait } from '../../contract/upgrade.js';
import type { Pod } from '../../kubernetes/objects.js';
import { iso } from '../../platform/clock.js';
import type { Stream } from '../../platform/store/store.js';
import type { Fact } from '../../platform/store/stream-repository.js';
import type { NodeId, NodeView, Observation, Step } from '../../providers/port/index.js';
import type { Reading } from '../domain/checks.js';
import type { NodeRef } from '../domain/events.js';
import type { UpgradeState } from '../domain/state.js';

/** Every gate, in the order in which they are asked. Those that need no request to the provider come first. */
export const GATE_ORDER = [
  'PAUSED',
  'NOT_AFTER',
  'NOT_BEFORE',
  'AFTER',
  'APPROVAL',
  'CALENDAR',
  'POLICY',
  'CAMPAIGN',
  'READ_ONLY',
  'CLUSTER_BUSY',
  'CONTROL_PLANE_BUSY',
  'KUBERNETES_UNREACHABLE',
  'NODE_OUT',
  'LOCAL_VOLUMES',
  'WORKLOADS',
  'DO_NOT_DISRUPT',
  'CHECK',
  'HOOK',
] as const;

export type Moment =
  /** No step is in flight, and the provider has not been asked anything yet. */
  | 'before-plan'
  /** Before a step starts, and again before its first drain or committing write. */
  | 'before-step'
  /** The step passed the gates but nothing came of it, so going on would be a new start. */
  | 'before-restart'
  /** At every reconcile of a drain, and before the write that disrupts the node. */
  | 'before-disruption'
  /** At every reconcile of a proved node's soak. A gate that is shut then starts the soak anew. */
  | 'during-soak'
  | 'after-proof'
  /** No step is left, and the upgrade is about to end. */
  | 'before-end';

/** The moments at which a gate that permits new work is asked. */
export const BEFORE_NEW_WORK: Moment[] = ['before-plan', 'before-step', 'before-restart'];

/** What gates may read. Each read is made only when it is asked for, and once in a reconcile. */
export interface GateReads {
  now(): number;
  cluster(): Promise<Observation>;
  podsOn(node: string): Promise<Pod[]>;
  upgrade(id: string): Promise<UpgradeState | undefined>;
  /** The upgrade that took this cluster last. */
  lockHolder(): Promise<UpgradeState | undefined>;
  /** The upgrades of this cluster that have not ended, oldest first. */
  openUpgrades(): Promise<Stream<UpgradeState>[]>;
  /** Gives the answer. If that is slow to come, the upgrade shows this wait meanwhile. */
  awaitShowing?<Answer>(wait: Wait, answer: Promise<Answer>): Promise<Answer>;
}

export interface GateInputs {
  moment: Moment;
  state: UpgradeState;
  rollout: Rollout;
  /** Absent before the end, and before a plan if no step is known to come next. */
  step?: Step;
  /** The nodes of that step, beginning with the one that it would take. After the proof, those that were proved. */
  own: NodeId[];
  read: GateReads;
}

/** How closely a wait is polled. Without a pace, the upgrade sleeps until the wait's `until` or until it is woken. */
export type Pace = 'drain' | 'soon' | 'later' | 'rarely';

interface WithReadings {
  /** What the user's checks showed. The engine records the changes, and keeps a timer for each that fails. */
  readings?: Reading[];
}

export interface GateFail extends WithReadings {
  is: 'fail';
  problem: Problem;
  /** The nodes that a person may skip to get past it. */
  culprits?: NodeRef[];
}

/** A wait costs no retry. */
export interface GateWait extends WithReadings {
  is: 'wait';
  wait: Wait;
  pace?: Pace;
  /** Turns the wait into `then` after `ms`, which count from this gate's first wait unless `from` is given. A `timer` keeps a count apart from the gate's. */
  deadline?: { ms: number; from?: number; timer?: string; then: GateFail };
  /** A gate never writes. This is what the stream that submitted the upgrade has to be told. */
  report?: Fact;
}

/** A pass with `until` stops holding at that time, so the upgrade is reconciled again by then. */
export type GateResult = ({ is: 'pass'; until?: number } & WithReadings) | GateWait | GateFail;

/** One reason to wait or to halt. */
export interface Gate {
  readonly name: (typeof GATE_ORDER)[number];
  readonly at: readonly Moment[];
  /** Set where asking is costly or is seen outside. The answer for a step then stands for the whole reconcile. */
  readonly askOnce?: boolean;
  check(inputs: GateInputs): GateResult | Promise<GateResult>;
  /** Asks about a cluster outside any upgrade, for a plan or for a wave's soak. */
  readings?(cluster: ClusterRef): Promise<Reading[]>;
}

export const PASS = { is: 'pass' } as const;

export const waitFor = (reason: Code, message: string, until?: number): Wait => ({
  reason,
  message,
  until: until === undefined ? null : iso(until),
});

export const fail = (code: Code, message: string, hint: string): GateFail => ({
  is: 'fail',
  problem: { code, message, hint },
});

/** The nodes that the step would take, or has proved. A node group's step takes the whole group. */
export async function nodesOfStep({ moment, step, own, read }: GateInputs): Promise<NodeView[]> {
  const { nodes } = (await read.cluster()).view;
  if (moment === 'after-proof') return nodes.filter(({ id }) => own.includes(id));
  return nodes.filter(({ id, pool }) => (step?.kind === 'group' ? pool === step.pool : id === own[0]));
}

import type { Caller } from '../../contract/caller.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Intent } from '../../contract/intent.js';
import type { Estimate } from '../../contract/plan.js';
import type { Finding } from '../../contract/problem.js';
import type { NodeView, Observation, Step } from '../../providers/port/index.js';
import type { Moment, Verdict } from '../engine/reconcile-inputs.js';
import type { UpgradeState } from '../domain/state.js';
import { plainEstimate } from './estimate.js';

/** An intent with its plan, before anything is stored. */
export interface Proposal {
  intent: Intent;
  cluster: ClusterRef;
  caller: Caller;
  observation: Observation;
  steps: Step[];
  /** The intent's `rollout.drain`, or else the mechanism's default. */
  drain: 'evict' | 'none';
  /** Whether one of the user's hooks covers this cluster. */
  isChecked: boolean;
}

/** Work that is still to do, of a plan or of an upgrade. */
export interface Outlook {
  intent: Intent;
  cluster: ClusterRef;
  steps: Step[];
  state?: UpgradeState;
}

/** Where features add to planning and to the gate, without the engine knowing them. */
export class Rules {
  /** Run for every plan and submission. One may throw a `DroverError` to refuse the input. */
  readonly reviews: ((proposal: Proposal) => Promise<Finding[]> | Finding[])[] = [];
  /** Any true makes the upgrade wait for a second person. */
  readonly approvals: ((proposal: Proposal) => boolean)[] = [];
  /** Asked before each step, without a provider call. */
  readonly permits: ((state: UpgradeState, step: Step) => Promise<Verdict>)[] = [];
  /** Asked before a node's drain and after its proof. */
  readonly checks: ((moment: Moment, state: UpgradeState, step: Step, nodes: NodeView[]) => Promise<Verdict>)[] = [];
  /** Whether some check covers this cluster. */
  isChecked: (cluster: ClusterRef) => boolean = () => false;
  forecast: (outlook: Outlook, now: number) => Promise<Estimate> | Estimate = plainEstimate;
}

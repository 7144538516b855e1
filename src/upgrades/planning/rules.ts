import type { Caller } from '../../contract/caller.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Intent } from '../../contract/intent.js';
import type { Finding } from '../../contract/problem.js';
import type { Observation, Step, Traits } from '../../providers/port/index.js';
import type { UpgradeState } from '../domain/state.js';

/** An intent with its plan, before anything is stored. */
export interface Proposal {
  intent: Intent;
  cluster: ClusterRef;
  caller: Caller;
  observation: Observation;
  steps: Step[];
  traits: Traits;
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

/** Where other modules add to planning. */
export class PlanRules {
  /** Run for every plan and submission. One may throw a `DroverError` to refuse the input. */
  readonly reviews: ((proposal: Proposal) => Promise<Finding[]> | Finding[])[] = [];
  /** If any of them is true, the upgrade waits for a second person. */
  readonly approvals: ((proposal: Proposal) => boolean)[] = [];
}

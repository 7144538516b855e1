import { Injectable } from '@nestjs/common';
import type { Caller } from '../../contract/caller.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Intent } from '../../contract/intent.js';
import type { Finding } from '../../contract/problem.js';
import type { NodeId, Observation, Step, Traits } from '../../providers/port/index.js';
import type { UpgradeState } from '../domain/state.js';

/** An intent with its plan, before anything is stored. */
export interface Proposal {
  intent: Intent;
  cluster: ClusterRef;
  caller: Caller;
  observation: Observation;
  steps: Step[];
  poolSizes?: UpgradeState['poolSizes'];
  traits: Traits;
  /** The intent's `rollout.drain`, or else the strategy's default. */
  drain: 'evict' | 'none';
  /** Whether one of the user's hooks covers this cluster. */
  isChecked: boolean;
}

/** Work that is still to do, of a plan or of an upgrade. */
export interface Outlook {
  intent: Intent;
  cluster: ClusterRef;
  steps: Step[];
  /** A plan gives these. An upgrade has them in its state. */
  poolSizes?: UpgradeState['poolSizes'];
  state?: UpgradeState;
  /** The nodes that a revert would bring back at once. */
  restores?: NodeId[];
}

/** A plan lists its findings in this order, whichever module is built first. */
const REVIEW_ORDER = ['preflight', 'calendar', 'policy'] as const;

interface Review {
  name: (typeof REVIEW_ORDER)[number];
  /** It may throw a `DroverError` to refuse the input. */
  check(proposal: Proposal): Promise<Finding[]> | Finding[];
}

/** Modules add their rules here. Every upgrade is planned under them, including those of campaigns, schedules and reverts. */
@Injectable()
export class PlanRules {
  /** If any of these returns true, the upgrade waits for a second person's approval. */
  readonly approvals: ((proposal: Proposal) => boolean)[] = [];
  private readonly reviews: Review[] = [];

  add(review: Review): void {
    this.reviews.push(review);
    this.reviews.sort((a, b) => REVIEW_ORDER.indexOf(a.name) - REVIEW_ORDER.indexOf(b.name));
  }

  async review(proposal: Proposal): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const review of this.reviews) findings.push(...(await review.check(proposal)));
    return findings;
  }
}

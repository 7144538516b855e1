import { type Clusters, readOnlyProblem, refOf } from '../clusters/clusters.js';
import type { Caller } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import type { Intent } from '../contract/intent.js';
import { suggest } from '../contract/nearest.js';
import type { Plan } from '../contract/plan.js';
import { blocker, type Finding } from '../contract/problem.js';
import type { Clock } from '../platform/clock.js';
import type { MechanismPlan, Observation } from '../providers/port.js';
import { foreignHolds, weigh } from './engine/findings.js';
import { goalOf } from './engine/state.js';
import { presentSteps } from './present.js';
import type { Rules } from './rules.js';
import type { UpgradeJournal } from './upgrade-journal.js';

export interface Planned extends MechanismPlan {
  cluster: ClusterRef;
  needsApproval: boolean;
}

/** A reference that leads nowhere is a fault of the document, not a missing page. */
export async function asField<Value>(pointer: string, lookup: Promise<Value>): Promise<Value> {
  return lookup.catch((error: unknown) => {
    const isInput = error instanceof DroverError && (error.kind === 'not-found' || error.kind === 'invalid');
    throw isInput ? invalidField(error.code, pointer, error.message) : error;
  });
}

function checkPools({ pools = [] }: Intent, cluster: ClusterRef, { view }: Observation): void {
  const known = view.pools.map(({ name }) => name);
  const index = pools.findIndex((pool) => !known.includes(pool));
  const pool = pools[index];
  if (pool !== undefined)
    throw invalidField(
      'UNKNOWN_POOL',
      `/pools/${index}`,
      `Cluster ${cluster.name} has no pool ${shown(pool)}. ${suggest(pool, known)}`,
    );
}

/** Turns an intent into a plan with all its findings. It writes nothing anywhere. */
export class Planner {
  constructor(
    private readonly clusters: Clusters,
    private readonly journal: UpgradeJournal,
    private readonly rules: Rules,
    private readonly clock: Clock,
  ) {}

  async clusterOf(intent: Intent, caller: Caller): Promise<ClusterRef> {
    return refOf(await asField('/cluster', this.clusters.resolve(intent.cluster, caller)));
  }

  async plan(intent: Intent, cluster: ClusterRef, caller: Caller, pinned?: unknown): Promise<Planned> {
    const provider = this.clusters.providerOf(cluster);
    const observation = await provider.observe(cluster, { purpose: 'plan', change: intent.change });
    checkPools(intent, cluster, observation);
    const tenant = await this.journal.tenant(cluster);
    const holds = tenant?.holds ?? [];
    const mechanism = observation.mechanism(goalOf({ intent, pinned }));
    const plan: MechanismPlan =
      'plan' in mechanism
        ? mechanism.plan({ holds, proved: [], skipped: [], completed: [], now: this.clock.now() })
        : { steps: [], findings: [mechanism] };

    const drain = intent.rollout?.drain ?? ('plan' in mechanism ? mechanism.defaultDrain : undefined) ?? 'evict';
    const proposal = {
      intent,
      cluster,
      caller,
      observation,
      steps: plan.steps,
      drain,
      isChecked: this.rules.isChecked(cluster),
    };
    const findings: Finding[] = [...plan.findings];
    // The holds of an upgrade that is still going will be lifted by the time that this one has its turn.
    if (tenant && (tenant.ended ?? tenant.id === intent.supersedes))
      findings.push(...foreignHolds(plan, holds, tenant.id));
    const refusal = plan.steps.length > 0 ? readOnlyProblem(provider) : undefined;
    if (refusal) findings.push(blocker(refusal.code, refusal.message, refusal.hint));
    for (const review of this.rules.reviews) findings.push(...(await review(proposal)));
    const needsApproval = this.rules.approvals.some((needs) => needs(proposal));
    return { ...plan, pinned: plan.pinned ?? pinned, cluster, findings: weigh(findings, intent.accept), needsApproval };
  }

  async preview(intent: Intent, caller: Caller): Promise<Plan> {
    const {
      cluster,
      steps,
      findings,
      sourceChanges = [],
    } = await this.plan(intent, await this.clusterOf(intent, caller), caller);
    const estimate = await this.rules.forecast({ intent, cluster, steps }, this.clock.now());
    return { cluster, steps: presentSteps(steps), findings, estimate, sourceChanges };
  }
}

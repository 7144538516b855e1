import { Injectable } from '@nestjs/common';
import { readOnlyProblem, refOf } from '../../clusters/cluster-ref.js';
import { ClustersService } from '../../clusters/clusters.service.js';
import type { Caller } from '../../contract/caller.js';
import type { ClusterRef } from '../../contract/cluster.js';
import { DroverError, invalidField } from '../../contract/errors.js';
import { shown } from '../../contract/fields.js';
import type { Intent } from '../../contract/intent.js';
import { suggest } from '../../contract/nearest.js';
import type { Plan } from '../../contract/plan.js';
import { blocker, type Finding } from '../../contract/problem.js';
import { Clock } from '../../platform/clock.js';
import type { StrategyPlan, Observation } from '../../providers/port/index.js';
import { foreignHolds, weigh } from '../domain/findings.js';
import { goalOf } from '../domain/state.js';
import { HooksService } from '../hooks.service.js';
import { presentSteps } from '../http/present.js';
import { preflight } from './preflight/preflight.js';
import { PlanRules } from './rules.js';
import { UpgradeRepository } from '../upgrade.repository.js';
import { traitsOf } from '../../providers/catalog.js';
import { ForecastService } from './forecast/forecast.service.js';

export interface Planned extends StrategyPlan {
  cluster: ClusterRef;
  needsApproval: boolean;
  poolSizes?: Record<string, number>;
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
@Injectable()
export class PlannerService {
  constructor(
    private readonly clusters: ClustersService,
    private readonly repository: UpgradeRepository,
    private readonly rules: PlanRules,
    private readonly forecasts: ForecastService,
    private readonly hooks: HooksService,
    private readonly clock: Clock,
  ) {
    rules.add({ name: 'preflight', check: preflight });
  }

  async clusterOf(intent: Intent, caller: Caller): Promise<ClusterRef> {
    return refOf(await asField('/cluster', this.clusters.resolve(intent.cluster, caller)));
  }

  async plan(intent: Intent, cluster: ClusterRef, caller: Caller, pinned?: unknown): Promise<Planned> {
    const provider = this.clusters.providerOf(cluster);
    const observation = await provider.observe(cluster, { purpose: 'plan', change: intent.change });
    checkPools(intent, cluster, observation);
    const lockHolder = await this.repository.lockHolder(cluster);
    const holds = lockHolder?.holds ?? [];
    const strategy = observation.strategy(goalOf({ intent, pinned }));
    const plan: StrategyPlan =
      'plan' in strategy
        ? strategy.plan({ holds, proved: [], skipped: [], completed: [], now: this.clock.now() })
        : { steps: [], findings: [strategy] };

    const drain = intent.rollout?.drain ?? ('plan' in strategy ? strategy.defaultDrain : undefined) ?? 'evict';
    const poolSizes =
      typeof intent.rollout?.maxUnavailable === 'string'
        ? Object.fromEntries(observation.view.pools.map(({ name, size }) => [name, size]))
        : undefined;
    const proposal = {
      intent,
      cluster,
      caller,
      observation,
      steps: plan.steps,
      poolSizes,
      drain,
      traits: traitsOf(cluster, intent.change.type),
      isChecked: this.hooks.hooksOf(cluster).length > 0,
    };
    const findings: Finding[] = [...plan.findings];
    // The holds of an upgrade that is still going will be lifted before this one starts.
    if (lockHolder && (lockHolder.ended ?? lockHolder.id === intent.supersedes))
      findings.push(...foreignHolds(plan, holds, lockHolder.id));
    const refusal = plan.steps.length > 0 ? readOnlyProblem(provider) : undefined;
    if (refusal) findings.push(blocker(refusal.code, refusal.message, refusal.hint));
    findings.push(...(await this.rules.review(proposal)));
    const needsApproval = this.rules.approvals.some((needs) => needs(proposal));
    return {
      ...plan,
      pinned: plan.pinned ?? pinned,
      cluster,
      findings: weigh(findings, intent.accept),
      needsApproval,
      poolSizes,
    };
  }

  async preview(intent: Intent, caller: Caller): Promise<Plan> {
    const {
      cluster,
      steps,
      poolSizes,
      findings,
      sourceChanges = [],
    } = await this.plan(intent, await this.clusterOf(intent, caller), caller);
    const estimate = await this.forecasts.forecast({ intent, cluster, steps, poolSizes }, this.clock.now());
    return this.forecasts.withChecks({ cluster, steps: presentSteps(steps), findings, estimate, sourceChanges });
  }
}

import { Injectable } from '@nestjs/common';
import { readOnlyProblem, refOf } from '../../clusters/cluster-ref.js';
import { ClustersService } from '../../clusters/clusters.service.js';
import type { Caller } from '../../contract/caller.js';
import type { ClusterRef } from '../../contract/cluster.js';
import { DroverError, invalidField } from '../../contract/errors.js';
import { shown } from '../../contract/fields.js';
import type { Intent } from '../../contract/intent.js';
import { suggest } from '../../contract/nearest.js';
import { partOf } from '../../contract/parts.js';
import type { Plan } from '../../contract/plan.js';
import { blocker } from '../../contract/problem.js';
import type { Resolution } from '../../contract/versions.js';
import { Clock } from '../../platform/clock.js';
import type { NodeId, Observation, StrategyPlan } from '../../providers/port/index.js';
import { blockersIn, weigh } from '../domain/findings.js';
import { reimagedOf } from '../domain/reimaged.js';
import { goalOf, liveSteps, nodesOf } from '../domain/state.js';
import { stepsForDown } from '../domain/taken-down.js';
import { HooksService } from '../hooks.service.js';
import { presentSteps } from '../http/present.js';
import { lockHolderFindings } from './lock-holder.js';
import { fitParts, notReverted } from './parts.js';
import { preflight } from './preflight/preflight.js';
import { resolveVersion } from './relative-version.js';
import { withRestoring } from './restoring.js';
import { PlanRules } from './rules.js';
import { UpgradeRepository } from '../upgrade.repository.js';
import { traitsOfSteps } from '../../providers/catalog.js';
import { ForecastService } from './forecast/forecast.service.js';

export interface Planned extends StrategyPlan {
  cluster: ClusterRef;
  /** Set if the intent's version was relative, or a campaign's has lost the parts that are not meant for this cluster. */
  fitted?: Intent;
  resolution?: Resolution;
  needsApproval: boolean;
  restores?: NodeId[];
  poolSizes?: Record<string, number>;
}

/** What a revert or a campaign brings to its plan. */
export interface Origin {
  /** The id of the campaign. */
  parent?: string;
  /** The minor that a relative version counts from, where the campaign has fixed it. */
  newest?: string;
  pinned?: unknown;
  reverts?: string;
  /** The nodes that the reverted upgrade took out of service. */
  takenDown?: NodeId[];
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

  async plan(
    given: Intent,
    cluster: ClusterRef,
    caller: Caller,
    { parent, newest, pinned: brought, reverts, takenDown = [] }: Origin = {},
  ): Promise<Planned> {
    const provider = this.clusters.providerOf(cluster);
    const observation = await provider.observe(cluster, { purpose: 'plan', change: given.change });
    const fit = parent ? fitParts(given, cluster, observation.view) : { intent: given, dropped: [] };
    const resolved = resolveVersion(fit.intent, cluster, observation.view, { parent, newest });
    const { intent, resolution } = resolved;
    // A campaign pins only releases, which a change that has lost its version cannot read.
    const pinned = parent && !partOf(intent.change, 'kubernetes-version', 'patch') ? undefined : brought;
    checkPools(intent, cluster, observation);
    const lockHolder = await this.repository.lockHolder(cluster);
    const holds = lockHolder?.holds ?? [];
    const strategy = blockersIn(resolved.findings)[0] ?? observation.strategy(goalOf({ intent, pinned }));
    const plan: StrategyPlan =
      'plan' in strategy
        ? strategy.plan({
            holds,
            proved: [],
            skipped: [],
            completed: [],
            reimaged: reimagedOf(lockHolder),
            inFlight: lockHolder && liveSteps(lockHolder).flatMap(nodesOf),
            now: this.clock.now(),
          })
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
      traits: traitsOfSteps(cluster, intent.change.type, plan.steps),
      isChecked: this.hooks.hooksOf(cluster).length > 0,
    };
    const findings = [...plan.findings, ...lockHolderFindings(plan, intent, lockHolder, reverts)];
    const reverted = reverts ? await this.repository.load(reverts) : undefined;
    if (resolution) findings.push(...resolved.findings);
    findings.push(...fit.dropped, ...notReverted(reverted?.state.intent.change, intent.change));
    const refusal = plan.steps.length > 0 ? readOnlyProblem(provider) : undefined;
    if (refusal) findings.push(blocker(refusal.code, refusal.message, refusal.hint));
    findings.push(...(await this.rules.review(proposal)));
    const down = stepsForDown(plan.steps, takenDown, observation.view).flatMap(({ node }) => node ?? []);
    const restores = down.length > 0 ? down : undefined;
    const needsApproval = this.rules.approvals.some((needs) => needs(proposal));
    return {
      ...plan,
      ...(intent !== given && { fitted: intent }),
      resolution,
      pinned: plan.pinned ?? pinned,
      cluster,
      findings: withRestoring(weigh(findings, intent.accept), plan.steps, restores),
      restores,
      needsApproval,
      poolSizes,
    };
  }

  async preview(intent: Intent, caller: Caller, origin?: Origin): Promise<Plan> {
    const {
      cluster,
      steps,
      poolSizes,
      findings,
      restores,
      sourceChanges = [],
      fitted = intent,
    } = await this.plan(intent, await this.clusterOf(intent, caller), caller, origin);
    const estimate = await this.forecasts.forecast(
      { intent: fitted, cluster, restores, steps, poolSizes },
      this.clock.now(),
    );
    return this.forecasts.withChecks({ cluster, steps: presentSteps(steps), findings, estimate, sourceChanges });
  }
}

import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import { clusterKey, refOf } from '../clusters/cluster-ref.js';
import { ClustersService, HOW_TO_CONNECT } from '../clusters/clusters.service.js';
import { type Caller, namesOf } from '../contract/caller.js';
import type { CampaignDocument, WaveDocument } from '../contract/campaign.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { blocker, type Finding, type Problem, warning } from '../contract/problem.js';
import { Clock } from '../platform/clock.js';
import { canonicalJson } from '../platform/json.js';
import { mayReach } from '../platform/patterns.js';
import { blockersIn } from '../upgrades/domain/findings.js';
import { asField, type Planned, PlannerService } from '../upgrades/planning/planner.service.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import type { PlannedBatch, PlannedMember, PlannedWave } from './engine/events.js';
import { nothingToDo, untestedWaves, withBatch } from './engine/planned.js';
import { newestFor, untestedKinds } from './engine/shared-versions.js';
import { causeOf } from './engine/shortfall.js';
import { type CampaignState, intentOf } from './engine/state.js';
import { assignWaves, isName, mergeIntents } from './engine/waves.js';
import { traitsOf } from '../providers/catalog.js';

/** Clusters that are read at once. */
const LANES = 4;

export type Waves = Pick<CampaignDocument, 'after' | 'intent' | 'waves'>;

interface AssignedCampaign {
  waves: PlannedWave[];
  findings: Finding[];
}

export interface PlannedCampaign extends AssignedCampaign {
  /** By cluster key. */
  plans: Map<string, Planned>;
}

/** One reason that holds every blocker. */
export function reasonOf(blockers: Problem[]): Problem {
  const all = (part: 'message' | 'hint'): string => [...new Set(blockers.map((one) => one[part]))].join(' ');
  return { code: blockers[0]?.code ?? 'PLAN_BLOCKED', message: all('message'), hint: all('hint') };
}

/** Sorts the plans into members and clusters that are left out. `waves` hold the releases that earlier plans resolved. */
function batchOf(waves: PlannedWave[], { intent }: PlannedWave, plans: Planned[]): PlannedBatch {
  const batch: PlannedBatch = { members: [], leftOut: [], needsApproval: false };
  // Each pin holds the releases of those before it.
  let shared = waves
    .filter((wave) => canonicalJson(wave.intent.change) === canonicalJson(intent.change))
    .flatMap(({ members }) => members)
    .findLast(({ pinned }) => pinned)?.pinned;
  for (const { cluster, findings, sourceChanges, needsApproval, ...plan } of plans) {
    const blockers = blockersIn(findings);
    if (blockers.length > 0) {
      // What else blocks a change that does not apply is of no interest.
      const inapplicable = blockers.filter((one) => causeOf(one, intent) === 'not-applicable');
      batch.leftOut.push({ cluster, reason: reasonOf(inapplicable.length > 0 ? inapplicable : blockers) });
      continue;
    }
    const pinned = traitsOf(cluster, intent.change.type).sharePin?.(plan.pinned, shared);
    shared = pinned ?? shared;
    batch.members.push({ cluster, key: clusterKey(cluster), pinned, newest: plan.resolution?.newest, sourceChanges });
    batch.needsApproval ||= needsApproval;
  }
  return batch;
}

/** Fixes the clusters of each wave, and plans each cluster. It writes nothing anywhere. */
@Injectable()
export class CampaignPlannerService {
  constructor(
    private readonly clusters: ClustersService,
    private readonly planner: PlannerService,
    private readonly repository: UpgradeRepository,
    private readonly calendar: CalendarService,
    private readonly clock: Clock,
  ) {}

  /** Gives each wave its clusters, which takes only the providers' lists. */
  async assign(document: Waves, caller: Caller, { lenient = false } = {}): Promise<AssignedCampaign> {
    await this.checkReferences(document, caller);
    const { fleet, unlisted } = await this.fleet(document.waves, caller);
    const { clusters, findings } = assignWaves(document.waves, fleet, lenient);
    const waves = document.waves.map(
      ({ name, concurrency = 1, soak = '0s', approval, tolerate, intent }, index): PlannedWave => ({
        name,
        intent: mergeIntents(document.intent, intent),
        concurrency,
        soak,
        approval: approval === 'required' ? 'asked' : undefined,
        tolerate,
        members: (clusters[index] ?? []).map((cluster) => ({ cluster, key: clusterKey(cluster) })),
        leftOut: [],
      }),
    );
    return { waves, findings: [...findings, ...unlisted] };
  }

  async plan(document: Waves, caller: Caller, options: { lenient?: boolean } = {}): Promise<PlannedCampaign> {
    const { waves, findings } = await this.assign(document, caller, options);
    const plans = new Map<string, Planned>();
    for (const [index, wave] of waves.entries()) {
      const planned = await this.planAll(waves, wave, wave.members, caller);
      for (const plan of planned) plans.set(clusterKey(plan.cluster), plan);
      waves[index] = withBatch(wave, batchOf(waves, wave, planned));
    }
    for (const { wave, finding } of untestedWaves(waves)) {
      wave.approval ??= 'untested';
      findings.push(finding);
    }
    findings.push(...untestedKinds(waves));
    const nothing = nothingToDo(waves, this.clusters.providers.length > 0 ? undefined : HOW_TO_CONNECT);
    if (nothing && blockersIn(findings).length === 0) findings.push(nothing);
    return { waves, findings, plans };
  }

  /** Plans some clusters of a campaign that was accepted without a plan. */
  async planSome({ waves, caller }: CampaignState, wave: PlannedWave, members: PlannedMember[]): Promise<PlannedBatch> {
    return batchOf(waves, wave, await this.planAll(waves, wave, members, caller));
  }

  /** Refuses what would be wrong for every cluster. */
  async checkReferences({ intent, waves }: Waves, caller: Caller): Promise<void> {
    const { calendar, repository, clock } = this;
    for (const [index, { window, after, notAfter } = {}] of [intent, ...waves.map((wave) => wave.intent)].entries()) {
      const pointer = index === 0 ? '/intent' : `/waves/${index - 1}/intent`;
      if (window) await asField(`${pointer}/window`, calendar.getWindow(window));
      if (after) await asField(`${pointer}/after`, repository.require(after, caller));
      if (notAfter && Date.parse(notAfter) <= clock.now())
        throw invalidField('NOT_AFTER_PASSED', `${pointer}/notAfter`, `${notAfter} has already passed.`);
    }
  }

  /** A connection that does not answer may hold clusters that a wave means, and none may be forgotten. */
  private async fleet(waves: WaveDocument[], caller: Caller): Promise<{ fleet: ClusterRef[]; unlisted: Finding[] }> {
    const { clusters } = this;
    const patterns = waves.flatMap((wave) => {
      const wanted = wave.clusters.filter((pattern) => !pattern.startsWith('!'));
      return wanted.length > 0 ? wanted : ['*'];
    });
    const providersOf = (pattern: string): ClustersService['providers'] => {
      const named = clusters.providers.filter(({ connection }) => pattern.startsWith(`${connection}:`));
      return named.length > 0 ? named : clusters.providers;
    };
    const found = await clusters.discover(0, [...new Set(patterns.flatMap(providersOf))]);
    // Where two connections see one cluster, the one that may write comes first.
    const writes = (cluster: ClusterRef): number => Number(!clusters.providerOf(cluster).readOnly);
    const fleet = found.clusters.filter((cluster) => mayReach(caller, cluster)).sort((a, b) => writes(b) - writes(a));
    const known = new Set(fleet.flatMap(namesOf));
    const mayMissSome = !patterns.every((pattern) => isName(pattern) && known.has(pattern));
    if (found.failures[0] && mayMissSome) throw found.failures[0];
    const hint = 'A cluster that Drover cannot list is in no wave.';
    const unlisted = mayMissSome ? found.gaps.map(({ code, message }) => warning(code, message, hint)) : [];
    return { fleet: fleet.map(refOf), unlisted };
  }

  private async planAll(
    waves: PlannedWave[],
    wave: PlannedWave,
    members: PlannedMember[],
    caller: Caller,
  ): Promise<Planned[]> {
    const earlier = waves.flatMap((one) => one.members);
    const plans: Planned[] = [];
    for (let from = 0; from < members.length; from += LANES) {
      const batch = members.slice(from, from + LANES);
      const planning = batch.map(({ cluster }) => this.planOne(wave, cluster, caller, newestFor(earlier, cluster)));
      plans.push(...(await Promise.all(planning)));
    }
    return plans;
  }

  private async planOne(wave: PlannedWave, cluster: ClusterRef, caller: Caller, newest?: string): Promise<Planned> {
    try {
      return await this.planner.plan(intentOf('plan', wave, { cluster, key: '' }), cluster, caller, {
        parent: 'plan',
        newest,
      });
    } catch (error) {
      if (!(error instanceof DroverError) || !['invalid', 'provider'].includes(error.kind)) throw error;
      const finding =
        error.kind === 'provider' && error.code !== 'CLUSTER_GONE'
          ? warning(error.code, error.message, 'The cluster stays in the campaign, and is planned when its turn comes.')
          : blocker(error.code, error.message, 'Give this cluster a wave with its own intent, or leave it out.');
      return { cluster, steps: [], findings: error.details.findings ?? [finding], needsApproval: false };
    }
  }
}

import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import { clusterKey, refOf } from '../clusters/cluster-ref.js';
import { ClustersService, HOW_TO_CONNECT } from '../clusters/clusters.service.js';
import { type Caller, namesOf } from '../contract/caller.js';
import type { CampaignDocument, SharedIntent, WaveDocument } from '../contract/campaign.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { blocker, type Finding, type Problem, warning } from '../contract/problem.js';
import { Clock } from '../platform/clock.js';
import { canonicalJson } from '../platform/json.js';
import { mayReach } from '../platform/patterns.js';
import { blockersIn } from '../upgrades/domain/findings.js';
import { asField, type Planned, PlannerService } from '../upgrades/planning/planner.service.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import type { PlannedWave } from './engine/events.js';
import { causeOf } from './engine/shortfall.js';
import { intentOf } from './engine/state.js';
import { assignWaves, isName, mergeIntents } from './engine/waves.js';
import { traitsOf } from '../providers/catalog.js';

/** Clusters that are read at once. */
const LANES = 4;

export type Waves = Pick<CampaignDocument, 'intent' | 'waves'>;

export interface PlannedCampaign {
  waves: PlannedWave[];
  findings: Finding[];
  /** By cluster key. */
  plans: Map<string, Planned>;
}

/** One reason that holds every blocker. */
export function reasonOf(blockers: Problem[]): Problem {
  const all = (part: 'message' | 'hint'): string => [...new Set(blockers.map((one) => one[part]))].join(' ');
  return { code: blockers[0]?.code ?? 'PLAN_BLOCKED', message: all('message'), hint: all('hint') };
}

/** The releases that the first plan to name them resolved, for each change. */
class Pins {
  private readonly shared = new Map<string, unknown>();

  add({ change }: SharedIntent, { cluster, pinned }: Planned): unknown {
    const key = canonicalJson(change);
    const pin = change && traitsOf(cluster, change.type).sharePin?.(pinned, this.shared.get(key));
    if (pin) this.shared.set(key, pin);
    return pin;
  }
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

  async plan(document: Waves, caller: Caller, { lenient = false } = {}): Promise<PlannedCampaign> {
    await this.checkReferences(document, caller);
    const { fleet, unlisted } = await this.fleet(document.waves, caller);
    const { clusters, findings } = assignWaves(document.waves, fleet, lenient);
    findings.push(...unlisted);
    const result: PlannedCampaign = { waves: [], findings, plans: new Map() };
    const pins = new Pins();
    for (const [index, { name, concurrency = 1, soak = '0s', approval, intent: own }] of document.waves.entries()) {
      const intent = mergeIntents(document.intent, own);
      const wave: PlannedWave = { name, intent, concurrency, soak, members: [], leftOut: [] };
      if (approval === 'required') wave.approval = 'asked';
      for (const plan of await this.planAll(wave, clusters[index] ?? [], caller)) {
        const { cluster } = plan;
        const blockers = blockersIn(plan.findings);
        if (blockers.length > 0) {
          // What else blocks a change that does not apply is of no interest.
          const inapplicable = blockers.filter((one) => causeOf(one) === 'not-applicable');
          wave.leftOut.push({ cluster, reason: reasonOf(inapplicable.length > 0 ? inapplicable : blockers) });
          continue;
        }
        wave.members.push({ cluster, key: clusterKey(cluster), pinned: pins.add(intent, plan) });
        result.plans.set(clusterKey(cluster), plan);
        if (plan.needsApproval) wave.approval = 'policy';
      }
      this.guardUntested(result, wave);
      result.waves.push(wave);
    }
    if (result.plans.size === 0 && blockersIn(findings).length === 0) findings.push(this.nothingToDo(result));
    return result;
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

  private async planAll(wave: PlannedWave, clusters: ClusterRef[], caller: Caller): Promise<Planned[]> {
    const plans: Planned[] = [];
    for (let from = 0; from < clusters.length; from += LANES) {
      const batch = clusters.slice(from, from + LANES);
      plans.push(...(await Promise.all(batch.map((cluster) => this.planOne(wave, cluster, caller)))));
    }
    return plans;
  }

  private async planOne(wave: PlannedWave, cluster: ClusterRef, caller: Caller): Promise<Planned> {
    try {
      return await this.planner.plan(intentOf('plan', wave, { cluster, key: '' }), cluster, caller);
    } catch (error) {
      if (!(error instanceof DroverError) || !['invalid', 'provider'].includes(error.kind)) throw error;
      const finding =
        error.kind === 'provider' && error.code !== 'CLUSTER_GONE'
          ? warning(error.code, error.message, 'The cluster stays in the campaign, and is planned when its turn comes.')
          : blocker(error.code, error.message, 'Give this cluster a wave with its own intent, or leave it out.');
      return { cluster, steps: [], findings: error.details.findings ?? [finding], needsApproval: false };
    }
  }

  private guardUntested({ waves, findings }: PlannedCampaign, wave: PlannedWave): void {
    const before = waves.at(-1);
    if (!before || before.members.length > 0 || wave.members.length === 0) return;
    wave.approval ??= 'untested';
    const message = `Wave ${before.name} has no cluster to test the change on, so wave ${wave.name} waits for approval.`;
    findings.push(warning('UNTESTED', message, `Give wave ${before.name} a cluster that can take the change.`));
  }

  private nothingToDo({ waves }: PlannedCampaign): Finding {
    const [first] = waves.flatMap(({ leftOut }) => leftOut);
    const example = first ? ` ${first.cluster.name}: ${first.reason.message}` : '';
    const hint = first?.reason.hint ?? (this.clusters.providers.length > 0 ? 'Check the patterns.' : HOW_TO_CONNECT);
    return blocker('NO_CLUSTERS', `No cluster can take the change.${example}`, hint);
  }
}

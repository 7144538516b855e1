import { Injectable } from '@nestjs/common';
import type { ScheduleState } from '../campaigns/engine/schedule.js';
import { assignWaves, mergeIntents } from '../campaigns/engine/waves.js';
import { SchedulesService } from '../campaigns/schedules.service.js';
import { clusterKey, refOf } from '../clusters/cluster-ref.js';
import type { Caller } from '../contract/caller.js';
import type { Drift, DriftPage } from '../contract/drift.js';
import type { Intent } from '../contract/intent.js';
import { type PageQuery, slicePage } from '../contract/page.js';
import { partOf } from '../contract/parts.js';
import { unknownsIn } from '../contract/unknown.js';
import { Clock, iso } from '../platform/clock.js';
import { mayReach } from '../platform/patterns.js';
import type { Reimaged } from '../providers/port/index.js';
import { reimagedOf } from '../upgrades/domain/reimaged.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { cannotTell, compare } from './differences.js';
import { type Entry, FleetService } from './fleet.service.js';
import { withAge } from './snapshot.js';

/** An older reading still shows a difference, but no longer a match. */
const PROVES_A_MATCH_MS = 86_400_000;
const IN_ITS_TURN = 'Drover reads each cluster in turn. "drover clusters NAME" reads one now.';

interface Member extends Entry {
  wave: string;
  intent: Pick<Intent, 'change' | 'pools'>;
}

/** The clusters that the schedule's next run would take, in its order. */
function membersOf({ waves, intent: shared, caller }: ScheduleState, entries: Entry[]): Member[] {
  const reached = new Map(
    entries.filter(({ snapshot }) => mayReach(caller, snapshot.listed)).map((one) => [refOf(one.snapshot.listed), one]),
  );
  const { clusters } = assignWaves(waves, [...reached.keys()], true);
  return waves.flatMap(({ name: wave, intent: own }, index) => {
    const intent = mergeIntents(shared, own);
    return (clusters[index] ?? []).flatMap((cluster) => {
      const entry = reached.get(cluster);
      return entry ? { ...entry, wave, intent } : [];
    });
  });
}

function driftOf({ snapshot, problem, wave, intent }: Member, reimaged: Reimaged | undefined, now: number): Drift {
  const { listed, details } = snapshot;
  const item = { cluster: refOf(listed), wave };
  if (!details) {
    const findings = [cannotTell(problem ?? 'It has not been read yet.', IN_ITS_TURN)];
    return { ...item, matches: null, differences: [], findings, seenAt: null };
  }
  const nodes = details.nodes.map((node) => withAge(node, reimaged, now));
  const { differences, findings } = compare(intent, listed, { ...details, nodes });
  const stale = problem ?? (now - details.at > PROVES_A_MATCH_MS ? 'It was last read over a day ago.' : undefined);
  if (stale) findings.unshift(cannotTell(stale, IN_ITS_TURN));
  const matches = differences.length > 0 ? false : unknownsIn(findings).length > 0 ? null : true;
  return { ...item, matches, differences, findings, seenAt: iso(details.at) };
}

/** Sets the stored readings against the schedules. It plans nothing, so a large fleet costs the providers no request. */
@Injectable()
export class DriftService {
  constructor(
    private readonly fleet: FleetService,
    private readonly schedules: SchedulesService,
    private readonly repository: UpgradeRepository,
    private readonly clock: Clock,
  ) {}

  async list(name: string, query: PageQuery, caller: Caller): Promise<DriftPage> {
    const schedule = await this.schedules.stateOf(name, caller);
    const { entries, failures } = await this.fleet.survey(query, caller);
    const { items, next } = slicePage(membersOf(schedule, entries), query);
    return { items: await this.judge(items), next, problems: failures };
  }

  /** Every schedule's clusters, by its name, without waiting for any provider. */
  async all(): Promise<Map<string, Drift[]>> {
    const drifts = new Map<string, Drift[]>();
    for (const schedule of await this.schedules.states())
      drifts.set(schedule.name, await this.judge(membersOf(schedule, await this.fleet.stored(schedule.caller))));
    return drifts;
  }

  private async judge(members: Member[]): Promise<Drift[]> {
    const aging = members.filter(({ intent }) => partOf(intent.change, 'recycle'));
    const lockHolders = await this.repository.lockHolders(aging.map(({ snapshot }) => snapshot.listed));
    const now = this.clock.now();
    return members.map((one) => driftOf(one, reimagedOf(lockHolders.get(clusterKey(one.snapshot.listed))), now));
  }
}

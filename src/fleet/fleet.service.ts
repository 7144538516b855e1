import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import { clusterKey } from '../clusters/cluster-ref.js';
import { ClustersService } from '../clusters/clusters.service.js';
import { type Caller, namesOf } from '../contract/caller.js';
import type { Change } from '../contract/changes.js';
import type { Cluster, ClusterRef, FleetPage } from '../contract/cluster.js';
import type { DroverError } from '../contract/errors.js';
import { type PageQuery, slicePage } from '../contract/page.js';
import { iso } from '../platform/clock.js';
import { settlesWithin } from '../platform/patience.js';
import { mayReach } from '../platform/patterns.js';
import { Runtime } from '../platform/runtime.js';
import { traitsOf } from '../providers/catalog.js';
import { ProviderError } from '../providers/port/index.js';
import { reimagedOf } from '../upgrades/domain/reimaged.js';
import { statusOf } from '../upgrades/domain/state.js';
import { presentHolds } from '../upgrades/http/present.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { attentionOf, minorsBehind } from './attention.js';
import { Inventory } from './inventory.js';
import { nextWindows } from './next-window.js';
import { type Snapshot, withAge } from './snapshot.js';
import { SnapshotRepository } from './snapshot.repository.js';
import { UndoneService } from './undone.service.js';

/** How long an answer waits for a provider while there is something else to show. */
const PATIENCE_MS = 2000;
const ONE_CLUSTER_PATIENCE_MS = 10_000;
/** Above this many clusters of one connection, a list that has been read is answered from memory at once. */
const LARGE = 50;
const MAX_AGE_MS = { list: 1000, largeList: 30_000, details: 10_000, background: 600_000 };
const INTEREST_LASTS_MS = 86_400_000;

export interface Entry {
  snapshot: Snapshot;
  problem?: string;
}

interface Survey {
  entries: Entry[];
  /** The connections that did not answer. */
  failures: FleetPage['problems'];
}

const problemsOf = (inventories: Inventory[], of: (one: Inventory) => DroverError | undefined): FleetPage['problems'] =>
  inventories.flatMap((inventory) => {
    const { code, message } = of(inventory) ?? {};
    return code && message ? [{ connection: inventory.provider.connection, code, message }] : [];
  });

function traitsByChange(cluster: ClusterRef, changes: Change['type'][]): Cluster['traits'] {
  return Object.fromEntries(
    changes.map((change) => {
      const { drain, parallel, takesLaunchTemplate = false, clusterWide } = traitsOf(cluster, change);
      return [change, { drain, parallel, takesLaunchTemplate, clusterWide }];
    }),
  );
}

/** What the providers report, or last reported, beside what Drover holds. */
@Injectable()
export class FleetService {
  private readonly inventories: Inventory[];
  private askedAt = -Infinity;
  private upgraded: { at: number; clusters: ClusterRef[] };

  constructor(
    private readonly clusters: ClustersService,
    private readonly repository: UpgradeRepository,
    private readonly calendar: CalendarService,
    saved: SnapshotRepository,
    undone: UndoneService,
    private readonly runtime: Runtime,
  ) {
    this.inventories = clusters.providers.map((provider) => new Inventory(provider, clusters, saved, undone, runtime));
    this.upgraded = { at: runtime.clock.now(), clusters: [] };
  }

  async list(query: PageQuery, caller: Caller): Promise<FleetPage> {
    const { entries } = await this.survey(query, caller);
    const problems = problemsOf(this.inventories, (inventory) => this.troubleOf(inventory) ?? inventory.gap);
    const visible = entries.sort(
      ({ snapshot: { listed: a } }, { snapshot: { listed: b } }) =>
        a.name.localeCompare(b.name) || a.connection.localeCompare(b.connection) || a.id.localeCompare(b.id),
    );
    const { items, next } = slicePage(visible, query);
    return { items: await this.present(items), next, problems };
  }

  /** The readings for one page of a list, renewed as far as that is worth waiting for. */
  async survey({ cursor }: PageQuery, caller: Caller): Promise<Survey> {
    this.askedAt = this.runtime.clock.now();
    await this.restore();
    // Later pages come from the same snapshot, so that they fit together.
    if (!cursor || !this.isKnown) await this.freshen();
    const failure = this.inventories.find((inventory) => inventory.failure)?.failure;
    if (failure && !this.isKnown) throw failure;
    return { entries: this.entries(caller), failures: problemsOf(this.inventories, (one) => this.troubleOf(one)) };
  }

  /** The readings as they are. Asking keeps them renewed in the background. */
  async stored(caller: Caller): Promise<Entry[]> {
    this.askedAt = this.runtime.clock.now();
    await this.restore();
    return this.entries(caller);
  }

  async get(name: string, caller: Caller): Promise<Cluster> {
    await this.restore();
    const [last, another] = this.entries(caller).filter(({ snapshot }) => namesOf(snapshot.listed).includes(name));
    const live = this.read(name, caller);
    const entry = last && !another ? await this.orLast(live, last.snapshot) : await live;
    return (await this.present([entry]))[0] as Cluster;
  }

  /**
   * Refreshes the snapshots in the background, for as long as somebody keeps asking for them. The clusters that Drover
   * has upgraded are read even if nobody asks, since a change that is undone has to be noticed.
   */
  async renew(): Promise<void> {
    const watched = this.runtime.clock.now() - this.askedAt > INTEREST_LASTS_MS ? await this.watched() : undefined;
    const only = watched && new Set(watched.map(clusterKey));
    const renewals = this.inventories
      .filter(({ provider }) => watched?.some(({ connection }) => connection === provider.connection) ?? true)
      .map(async (inventory) => {
        await inventory.restore();
        await inventory.list(MAX_AGE_MS.background, MAX_AGE_MS.largeList);
        await inventory.renew(MAX_AGE_MS.background, undefined, only);
      });
    await settlesWithin(PATIENCE_MS, Promise.allSettled(renewals));
  }

  private async watched(): Promise<ClusterRef[]> {
    const now = this.runtime.clock.now();
    if (now - this.upgraded.at >= MAX_AGE_MS.background)
      this.upgraded = { at: now, clusters: await this.repository.upgradedClusters() };
    return this.upgraded.clusters;
  }

  private get isKnown(): boolean {
    return this.inventories.some((inventory) => inventory.isKnown);
  }

  private async restore(): Promise<void> {
    await Promise.all(this.inventories.map((inventory) => inventory.restore()));
  }

  private async freshen(): Promise<void> {
    const runs = this.inventories.map((inventory) => {
      const large = inventory.all.length > LARGE;
      const listing = inventory.list(large ? MAX_AGE_MS.largeList : MAX_AGE_MS.list);
      const isSlow = this.isOverdue(inventory) || (inventory.failure && inventory.listingTookMs > PATIENCE_MS);
      const done = listing.then(async () => {
        const changedAt = await this.changes(inventory);
        if (inventory.all.length > LARGE) void inventory.renew(MAX_AGE_MS.background, changedAt);
        else await inventory.renew(MAX_AGE_MS.details, changedAt);
      });
      return { inventory, done: done.catch(() => undefined), awaited: !large && !isSlow };
    });
    const patienceMs = this.inventories.every(({ isKnown }) => isKnown) ? PATIENCE_MS : 2 * PATIENCE_MS;
    await settlesWithin(patienceMs, Promise.all(runs.filter(({ awaited }) => awaited).map(({ done }) => done)));
    // With nothing to show, the first answer is worth waiting for.
    for (let open = runs; !this.isKnown && open.length > 0;) {
      const first = await Promise.race(open.map((run) => run.done.then(() => run)));
      open = open.filter((run) => run !== first);
    }
    await Promise.all(this.inventories.flatMap(({ all, firstReads }) => (all.length > LARGE ? [] : [firstReads])));
  }

  /** When an upgrade last changed each cluster. */
  private async changes({ all }: Inventory): Promise<Map<string, number>> {
    const lockHolders = all.length > LARGE ? [] : await this.repository.lockHolders(all.map(({ listed }) => listed));
    return new Map(
      [...lockHolders].map(([key, { ended, finished }]) => [key, ended?.at ?? finished.at(-1)?.endedAt ?? 0]),
    );
  }

  private isOverdue({ listingSince }: Inventory): boolean {
    return listingSince !== undefined && this.runtime.clock.now() - listingSince >= PATIENCE_MS - 50;
  }

  private troubleOf(inventory: Inventory): DroverError | undefined {
    const { failure, provider } = inventory;
    if (failure || !this.isOverdue(inventory)) return failure;
    return new ProviderError('PROVIDER_UNREACHABLE', provider.connection, 'it has not answered yet', 'Ask again soon.');
  }

  private entries(caller: Caller): Entry[] {
    return this.inventories.flatMap((inventory) => {
      const trouble = this.troubleOf(inventory)?.message;
      return inventory.all
        .filter(({ listed }) => mayReach(caller, listed))
        .map((snapshot) => ({ snapshot, problem: trouble ?? inventory.problemOf(snapshot.listed) }));
    });
  }

  private async read(name: string, caller: Caller): Promise<Entry> {
    const listed = await this.clusters.resolve(name, caller);
    const inventory = this.inventories.find(({ provider }) => provider.connection === listed.connection) as Inventory;
    return { snapshot: await inventory.read(listed) };
  }

  private async orLast(live: Promise<Entry>, snapshot: Snapshot): Promise<Entry> {
    if (!(await settlesWithin(ONE_CLUSTER_PATIENCE_MS, live)))
      return { snapshot, problem: `Connection "${snapshot.listed.connection}" has not answered yet.` };
    return live.catch((error: unknown) => {
      if (error instanceof ProviderError && error.code !== 'CLUSTER_GONE') return { snapshot, problem: error.message };
      throw error;
    });
  }

  private async present(entries: Entry[]): Promise<Cluster[]> {
    const lockHolders = await this.repository.lockHolders(entries.map(({ snapshot }) => snapshot.listed));
    const now = this.runtime.clock.now();
    const nextWindowOf = nextWindows(await this.calendar.glance(), now);
    return entries.map(({ snapshot, problem = null }) => {
      const { listed, listedAt, details } = snapshot;
      const lockHolder = lockHolders.get(clusterKey(listed));
      const holds = presentHolds(lockHolder);
      const reimaged = reimagedOf(lockHolder);
      const { at = listedAt, availableVersions = [], changes = [], pools = [], undone = [] } = details ?? {};
      const nodes = (details?.nodes ?? []).map(({ settings: _settings, ...node }) => withAge(node, reimaged, now));
      const ages = nodes.flatMap(({ ageSeconds }) => ageSeconds ?? []);
      return {
        ...listed,
        holds,
        attention: attentionOf(snapshot, holds, now),
        nextWindow: nextWindowOf(listed),
        upgrade: lockHolder && !lockHolder.ended ? { id: lockHolder.id, status: statusOf(lockHolder) } : null,
        reading: { at: iso(at), ageSeconds: Math.max(0, Math.floor((now - at) / 1000)), detailed: !!details, problem },
        availableVersions,
        changes,
        pools,
        nodes,
        endOfSupport: details?.endOfSupport ?? null,
        minorsBehind: minorsBehind(snapshot),
        oldestNodeSeconds: ages.length > 0 ? Math.max(...ages) : null,
        undone,
        traits: traitsByChange(listed, changes),
      };
    });
  }
}

import { clusterKey, refOf } from '../clusters/cluster-ref.js';
import type { ClustersService } from '../clusters/clusters.service.js';
import { DroverError, messageOf } from '../contract/errors.js';
import { settlesWithin } from '../platform/patience.js';
import type { Runtime } from '../platform/runtime.js';
import { type ListedCluster, type Provider, ProviderError } from '../providers/port/index.js';
import { detailsOf, type Snapshot } from './snapshot.js';
import type { SnapshotRepository } from './snapshot.repository.js';
import type { UndoneService } from './undone.service.js';

// Reading a cluster costs IBM three requests, so this pace takes 15 of its 200 requests per 10 s.
const READ_EVERY_MS = 2000;
const BURST = 15;
const FIRST_READS_MS = 8000;
const SAVE_LIST_EVERY_MS = 300_000;

/** The last snapshot of each cluster of one connection, renewed at a pace that leaves its rate limit to the upgrades. */
export class Inventory {
  /** Why the last attempt to list the clusters failed. */
  failure: DroverError | undefined;
  /** Why the last list lacks a kind of cluster. */
  gap: DroverError | undefined;
  /** When the request for the list that is under way was sent. */
  listingSince: number | undefined;
  /** How long the last request for the list took. */
  listingTookMs = 0;
  /** The first reads after a start, which are slower and worth a longer wait. */
  firstReads: Promise<unknown> = Promise.resolve();
  private snapshots = new Map<string, Snapshot>();
  private readonly attempts = new Map<string, { at: number; problem?: string }>();
  private listing: Promise<void> = Promise.resolve();
  private restoring: Promise<void> | undefined;
  private askedAt = -Infinity;
  private listedAt = -Infinity;
  private savedAt = -Infinity;
  /** Each snapshot of a cluster moves this on by `READ_EVERY_MS`. */
  private spentUntil = -Infinity;

  constructor(
    readonly provider: Provider,
    private readonly clusters: ClustersService,
    private readonly saved: SnapshotRepository,
    private readonly undone: UndoneService,
    private readonly runtime: Runtime,
  ) {}

  get all(): Snapshot[] {
    return [...this.snapshots.values()];
  }

  /** It has something to show, if only that there are no clusters. */
  get isKnown(): boolean {
    return this.snapshots.size > 0 || this.listedAt > -Infinity;
  }

  problemOf({ id }: ListedCluster): string | undefined {
    return this.attempts.get(id)?.problem;
  }

  restore(): Promise<void> {
    this.restoring ??= this.quietly(async () => {
      const saved = await this.saved.load(this.provider.connection);
      this.snapshots = new Map(saved.map((snapshot) => [snapshot.listed.id, snapshot]));
    });
    return this.restoring;
  }

  list(maxAgeMs: number, retryAfterMs = 0): Promise<void> {
    const now = this.runtime.clock.now();
    const isYoung = now - this.askedAt < (this.failure ? retryAfterMs : maxAgeMs);
    if (this.listingSince !== undefined || isYoung) return this.listing;
    this.listingSince = this.askedAt = now;
    this.listing = this.readList().finally(() => {
      this.listingTookMs = this.runtime.clock.now() - now;
      this.listingSince = undefined;
    });
    return this.listing;
  }

  /** Reads as many clusters as the pace allows: first those that an upgrade has changed, then the longest unread. */
  async renew(maxAgeMs: number, changedAt = new Map<string, number>(), only?: Set<string>): Promise<void> {
    if (this.failure || this.listingSince !== undefined) return;
    const now = this.runtime.clock.now();
    const due = this.all
      .filter(({ listed }) => only?.has(clusterKey(listed)) ?? true)
      .map(({ listed, details }) => {
        const triedAt = this.attempts.get(listed.id)?.at ?? details?.at ?? 0;
        return { listed, triedAt, changed: (changedAt.get(clusterKey(listed)) ?? 0) > triedAt };
      })
      .filter(({ triedAt, changed }) => changed || now - triedAt >= maxAgeMs)
      .sort((a, b) => Number(b.changed) - Number(a.changed) || a.triedAt - b.triedAt);
    const isFirst = this.spentUntil === -Infinity;
    this.spentUntil = Math.max(this.spentUntil, now - BURST * READ_EVERY_MS);
    const chosen = due.slice(0, Math.max(0, Math.floor((now - this.spentUntil) / READ_EVERY_MS)));
    this.spentUntil += chosen.length * READ_EVERY_MS;
    const reads = Promise.allSettled(chosen.map(({ listed }) => this.read(listed)));
    if (isFirst) this.firstReads = settlesWithin(FIRST_READS_MS, reads);
    await reads;
  }

  async read(listed: ListedCluster): Promise<Snapshot> {
    const { clock } = this.runtime;
    const beganAt = clock.now();
    this.attempts.set(listed.id, { at: beganAt, problem: this.problemOf(listed) });
    try {
      const { view } = await this.provider.observe(refOf(listed), { purpose: 'inventory' });
      const { version, state, nodes } = view;
      const at = clock.now();
      const snapshot = {
        listed: { ...listed, version, state, nodeCount: nodes.length || listed.nodeCount },
        listedAt: at,
        details: { ...detailsOf(view, at), undone: this.snapshots.get(listed.id)?.details?.undone },
      };
      await this.quietly(async () => {
        snapshot.details.undone = await this.undone.review(snapshot.listed, snapshot.details, beganAt);
      });
      this.snapshots.set(listed.id, snapshot);
      this.attempts.set(listed.id, { at });
      await this.quietly(() => this.saved.save([snapshot]));
      return snapshot;
    } catch (error) {
      this.attempts.set(listed.id, { at: clock.now(), problem: this.explain(error).message });
      throw error;
    }
  }

  private async readList(): Promise<void> {
    const { clock } = this.runtime;
    const found = await this.clusters
      .discover(0, [this.provider])
      .catch((error: unknown) => ({ clusters: [], gaps: [], failures: [this.explain(error)] }));
    [this.failure] = found.failures;
    if (this.failure) return;
    [this.gap] = found.gaps;
    const listedAt = (this.listedAt = clock.now());
    const known = this.snapshots;
    this.snapshots = new Map(
      found.clusters.map((listed) => [listed.id, { ...known.get(listed.id), listed, listedAt }]),
    );
    for (const id of this.attempts.keys()) if (!this.snapshots.has(id)) this.attempts.delete(id);
    const same = known.size === this.snapshots.size && found.clusters.every(({ id }) => known.has(id));
    if (same && listedAt - this.savedAt < SAVE_LIST_EVERY_MS) return;
    this.savedAt = listedAt;
    await this.quietly(async () => {
      await this.saved.save(this.all);
      await this.saved.keepOnly(this.provider.connection, [...this.snapshots.keys()]);
    });
  }

  /** An answer that Drover cannot make sense of must not take the other connections' clusters out of view. */
  private explain(error: unknown): DroverError {
    if (error instanceof DroverError) return error;
    const { connection } = this.provider;
    this.runtime.log.error({ connection, err: error }, 'Could not read a connection');
    return new ProviderError('PROVIDER_UNREACHABLE', connection, 'it could not be read', "See the server's log.");
  }

  private async quietly(work: () => Promise<void>): Promise<void> {
    await work().catch((error: unknown) =>
      this.runtime.log.warn({ cause: messageOf(error) }, 'Could not use the saved snapshots of the fleet'),
    );
  }
}

import { Cache } from '../platform/cache.js';
import type { Clock } from '../platform/clock.js';
import { settlesWithin } from '../platform/patience.js';
import type { ListedCluster, Provider, ProviderError } from '../providers/port/index.js';

const PATIENCE_MS = 5000;

export interface ClusterList {
  clusters: ListedCluster[];
  /** One for each kind of cluster that a connection may not list, although it answered. */
  gaps: ProviderError[];
}

/** The clusters that one connection sees. */
export class Listing {
  private readonly cache: Cache<ClusterList>;
  private last: ListedCluster[] = [];
  /** Runs from the first request that has no answer yet, so an outage costs one wait and not one per caller. */
  private patience: Promise<boolean> | undefined;

  constructor(
    readonly provider: Provider,
    clock: Clock,
  ) {
    this.cache = new Cache(clock);
  }

  read(maxAgeMs: number): Promise<ClusterList> {
    return this.cache.get('', maxAgeMs, () => {
      const gaps: ProviderError[] = [];
      const answer = this.provider
        .list((gap) => gaps.push(gap))
        .then((clusters) => {
          this.patience = undefined;
          this.last = clusters;
          return { clusters, gaps };
        });
      this.patience ??= settlesWithin(PATIENCE_MS, answer);
      return answer;
    });
  }

  /** Of a connection that is slow or dead, this gives the last list. */
  async readSoon(maxAgeMs: number): Promise<ListedCluster[]> {
    await Promise.race([this.read(maxAgeMs).catch(() => undefined), this.patience ?? []]);
    return this.last;
  }
}

import { Cache } from '../platform/cache.js';
import type { Clock } from '../platform/clock.js';
import { settlesWithin } from '../platform/patience.js';
import type { ListedCluster, Provider, ProviderError } from '../providers/port/index.js';

const PATIENCE_MS = 5000;

export interface ClusterList {
  clusters: ListedCluster[];
  /** There is one for each kind of cluster that the connection may not list. */
  gaps: ProviderError[];
}

/** Caches the list of clusters that one connection sees. */
export class Listing {
  private readonly cache: Cache<ClusterList>;
  private last: ListedCluster[] = [];
  /**
   * The timeout runs from the first unanswered request, so that an outage costs one wait and not one for each caller.
   */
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

  /** Falls back on the last list if the connection is slow or down. */
  async readSoon(maxAgeMs: number): Promise<ListedCluster[]> {
    await Promise.race([this.read(maxAgeMs).catch(() => undefined), this.patience ?? []]);
    return this.last;
  }
}

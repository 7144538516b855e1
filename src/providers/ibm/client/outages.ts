import type { Clock } from '../../../platform/clock.js';
import { ProviderError } from '../../port/index.js';

const [SHORTEST_BACKOFF_MS, LONGEST_BACKOFF_MS] = [30_000, 120_000];

/** Backs off from clusters whose reads fail, so that their retries do not use up the budget of the others. */
export class Outages {
  private readonly failures = new Map<string, { error: ProviderError; since: number; at: number }>();

  constructor(private readonly clock: Clock) {}

  /** Throws the cluster's last failure while that is recent. The backoff grows with the length of the outage. */
  throwIfBackingOff(id: string): void {
    const failure = this.failures.get(id);
    if (!failure) return;
    const { error, since, at } = failure;
    if (this.clock.now() < at + Math.min(LONGEST_BACKOFF_MS, Math.max(SHORTEST_BACKOFF_MS, at - since))) throw error;
  }

  async track<Result>(id: string, read: Promise<Result>): Promise<Result> {
    try {
      const result = await read;
      this.failures.delete(id);
      return result;
    } catch (error) {
      const at = this.clock.now();
      if (error instanceof ProviderError && error.code !== 'PROVIDER_THROTTLED')
        this.failures.set(id, { error, at, since: this.failures.get(id)?.since ?? at });
      throw error;
    }
  }
}

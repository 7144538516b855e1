import type { Clock } from '../../../platform/clock.js';
import { ProviderError } from '../../port/index.js';

const [SHORTEST_REST_MS, LONGEST_REST_MS] = [30_000, 120_000];

/** The clusters that IBM fails to answer for. Their retries must not use up the budget of those that it does answer for. */
export class Outages {
  private readonly failures = new Map<string, { error: ProviderError; since: number; at: number }>();

  constructor(private readonly clock: Clock) {}

  /** Throws the cluster's last failure while that is recent. The rest grows with the outage. */
  rest(id: string): void {
    const failure = this.failures.get(id);
    if (!failure) return;
    const { error, since, at } = failure;
    if (this.clock.now() < at + Math.min(LONGEST_REST_MS, Math.max(SHORTEST_REST_MS, at - since))) throw error;
  }

  async note<Result>(id: string, snapshot: Promise<Result>): Promise<Result> {
    try {
      const result = await snapshot;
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

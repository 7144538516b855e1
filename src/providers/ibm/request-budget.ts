import type { Clock } from '../../platform/clock.js';

// IBM allows 200 requests per 10 s and source address. The margin covers the time that requests spend on the way.
const WINDOW_MS = 10_500;
const MOST_REQUESTS = 190;

/** Keeps this process under IBM's rate limit. */
export class RequestBudget {
  /** When each of the latest requests was, or will be, sent. */
  private readonly turns: number[] = [];
  private pausedUntil = 0;

  constructor(private readonly clock: Clock) {}

  /** More than half of the budget is in use, so looks that can wait should. */
  get tight(): boolean {
    return (this.turns.at(-MOST_REQUESTS / 2) ?? -Infinity) > this.clock.now() - WINDOW_MS;
  }

  /** How long a request would have to wait. */
  get delayMs(): number {
    const free = Math.max(this.pausedUntil, (this.turns.at(-MOST_REQUESTS) ?? -Infinity) + WINDOW_MS);
    return Math.max(0, free - this.clock.now());
  }

  async take(): Promise<void> {
    const { delayMs } = this;
    if (this.turns.push(this.clock.now() + delayMs) > MOST_REQUESTS) this.turns.shift();
    if (delayMs > 0) await this.clock.sleep(delayMs);
  }

  pause(ms: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, this.clock.now() + ms);
  }
}

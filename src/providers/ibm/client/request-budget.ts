import type { Clock, Random } from '../../../platform/clock.js';
import type { Turns } from '../../../platform/store/store.js';

// IBM allows 200 requests per 10 s and source address. This lets through 185, or 189 after a quiet spell. The rest
// is room for requests that are held up on their way, and so arrive among later ones.
const SPACING_MS = 54;
const BURST_MS = 3 * SPACING_MS;
const BOOKING_LASTS_MS = 300;
/** A single cluster's requests never queue for longer than this, so a longer queue means contention. */
const SHORT_QUEUE_MS = 7 * SPACING_MS;
const LONGEST_QUEUE_MS = 15_000;
/** Starting an upgrade takes six requests. Spacing starts a little closer than that keeps the budget in use. */
const REQUESTS_PER_START = 5.5;
const LONGEST_START_QUEUE_MS = 30 * 60_000;
const TIGHT_FOR_MS = 5000;

/**
 * For each purpose: how many requests it takes, how long a queue it may join, and how long it waits for one that short.
 */
const ADMISSION = {
  partial: { requests: 1, queueMs: 3000, patienceMs: 0 },
  watch: { requests: 4, queueMs: 3000, patienceMs: 0 },
  plan: { requests: 4, queueMs: 2500, patienceMs: 60_000 },
  start: { requests: 4, queueMs: 2000, patienceMs: 0 },
  inventory: { requests: 4, queueMs: 500, patienceMs: 15_000 },
};
export type ReadPurpose = keyof typeof ADMISSION;

/**
 * Spaces out the requests of all processes. Writes, and the reads just before them, queue at once. Everything else has
 * to be admitted first, which keeps the queue well short of a write's deadline.
 */
export class RequestBudget {
  private tightUntil = 0;
  private pausedUntil = 0;

  constructor(private readonly parts: { store: Turns; clock: Clock; random: Random }) {}

  /** The budget is tight if requests have had to queue lately. Reads that can wait should then do so. */
  get tight(): boolean {
    return this.parts.clock.now() < this.tightUntil;
  }

  get pauseLeftMs(): number {
    return Math.max(0, this.pausedUntil - this.parts.clock.now());
  }

  /** Waits until one request may be sent. Gives false at once if the queue is too long. */
  async take({ missedOne = false } = {}): Promise<boolean> {
    const { clock } = this.parts;
    const askedAt = clock.now();
    const start = await this.book('ibm', SPACING_MS, LONGEST_QUEUE_MS);
    if (start === undefined) return false;
    if (start > clock.now()) await clock.sleep(start - clock.now());
    // A 429 may have come while this request was waiting.
    if (this.pauseLeftMs > 0) return this.take();
    // A process that was held up would send all its overdue requests at once. A slow database must not stop them, though.
    const missed = clock.now() > Math.max(start, askedAt) + BOOKING_LASTS_MS;
    return missed && !missedOne ? this.take({ missedOne: true }) : true;
  }

  async admit(purpose: ReadPurpose): Promise<boolean> {
    const { clock, random } = this.parts;
    const { requests, queueMs, patienceMs } = ADMISSION[purpose];
    for (const giveUpAt = clock.now() + patienceMs; ; await clock.sleep(100 + 300 * random())) {
      // The second booking keeps many callers from all being admitted to the same short queue.
      const isShort = (await this.book('ibm', 0, queueMs)) !== undefined;
      if (isShort && (await this.book('ibm looks', requests * SPACING_MS, queueMs)) !== undefined) return true;
      if (clock.now() >= giveUpAt) return false;
    }
  }

  /** Says when a start that was not admitted should try again. Each gets its own time, so that they do not collide. */
  async retryStartInMs(): Promise<number> {
    const now = this.parts.clock.now();
    const start = await this.parts.store.book(
      'ibm starts',
      now + 500,
      REQUESTS_PER_START * SPACING_MS,
      now + LONGEST_START_QUEUE_MS,
    );
    return (start ?? now + LONGEST_START_QUEUE_MS) - now;
  }

  /** After a 429, no process sends anything for this long. */
  async pause(ms: number): Promise<void> {
    this.pausedUntil = Math.max(this.pausedUntil, this.parts.clock.now() + ms);
    await this.parts.store.book('ibm', this.pausedUntil, 0, Number.MAX_SAFE_INTEGER);
  }

  private async book(key: string, lengthMs: number, queueMs: number): Promise<number | undefined> {
    const now = this.parts.clock.now();
    const start = await this.parts.store.book(key, now - BURST_MS, lengthMs, now + queueMs);
    if (start === undefined || start > now + SHORT_QUEUE_MS) this.tightUntil = now + TIGHT_FOR_MS;
    return start;
  }
}

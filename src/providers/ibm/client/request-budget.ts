import type { Clock, Random } from '../../../platform/clock.js';
import type { Turns } from '../../../platform/store/store.js';

// IBM allows 200 requests per 10 s and source address. This lets through 185, or 189 after a quiet spell. The rest
// is room for requests that are held up on their way, and so arrive among later ones.
const SPACING_MS = 54;
const BURST_MS = 3 * SPACING_MS;
const TURN_LASTS_MS = 300;
/** One cluster's own requests never queue for longer. */
const SHORT_QUEUE_MS = 7 * SPACING_MS;
const LONGEST_QUEUE_MS = 15_000;
/** A start takes six. Lining them up a little closer keeps the budget in use. */
const REQUESTS_PER_START = 5.5;
const LONGEST_LINE_MS = 30 * 60_000;
const TIGHT_FOR_MS = 5000;

/** What a look costs, how long a queue it may join, and for how long it waits for the queue to get that short. */
const ADMISSION = {
  glance: { requests: 1, queueMs: 3000, patienceMs: 0 },
  watch: { requests: 4, queueMs: 3000, patienceMs: 0 },
  plan: { requests: 4, queueMs: 2500, patienceMs: 60_000 },
  start: { requests: 4, queueMs: 2000, patienceMs: 0 },
  inventory: { requests: 4, queueMs: 500, patienceMs: 15_000 },
};
export type Errand = keyof typeof ADMISSION;

/**
 * Spaces out the requests of all processes. Writes, and the looks just before them, queue at once. Everything else has
 * to be admitted first, which keeps the queue well short of a write's deadline.
 */
export class RequestBudget {
  private tightUntil = 0;
  private pausedUntil = 0;

  constructor(private readonly parts: { store: Turns; clock: Clock; random: Random }) {}

  /** Requests have had to queue lately, so looks that can wait should. */
  get tight(): boolean {
    return this.parts.clock.now() < this.tightUntil;
  }

  get pauseLeftMs(): number {
    return Math.max(0, this.pausedUntil - this.parts.clock.now());
  }

  /** Waits for one request's turn. False if that is too far off. */
  async take({ missedOne = false } = {}): Promise<boolean> {
    const { clock } = this.parts;
    const askedAt = clock.now();
    const start = await this.book('ibm', SPACING_MS, LONGEST_QUEUE_MS);
    if (start === undefined) return false;
    if (start > clock.now()) await clock.sleep(start - clock.now());
    // A 429 may have come while this request was waiting.
    if (this.pauseLeftMs > 0) return this.take();
    // A process that was held up would send all its overdue requests at once. A slow database must not stop them, though.
    const missed = clock.now() > Math.max(start, askedAt) + TURN_LASTS_MS;
    return missed && !missedOne ? this.take({ missedOne: true }) : true;
  }

  async admit(errand: Errand): Promise<boolean> {
    const { clock, random } = this.parts;
    const { requests, queueMs, patienceMs } = ADMISSION[errand];
    for (const giveUpAt = clock.now() + patienceMs; ; await clock.sleep(100 + 300 * random())) {
      // The second booking keeps a crowd from all seeing the same short queue.
      const isShort = (await this.book('ibm', 0, queueMs)) !== undefined;
      if (isShort && (await this.book('ibm looks', requests * SPACING_MS, queueMs)) !== undefined) return true;
      if (clock.now() >= giveUpAt) return false;
    }
  }

  /** When a start that was not admitted should come back. Each gets a time of its own, or a crowd would all ask at once. */
  async comeBackInMs(): Promise<number> {
    const now = this.parts.clock.now();
    const turn = await this.parts.store.book(
      'ibm starts',
      now + 500,
      REQUESTS_PER_START * SPACING_MS,
      now + LONGEST_LINE_MS,
    );
    return (turn ?? now + LONGEST_LINE_MS) - now;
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

import { Injectable } from '@nestjs/common';
import { Log } from '../log.js';
import { Dispatcher } from './dispatcher.js';

/** At most about 280 requests can queue for IBM's rate limit, so this limit leaves none of IBM's budget unused. */
export const RECONCILES_PER_CONNECTION = 300;

interface Share {
  running: number;
  /** The ids of the streams that found the share full, oldest first. */
  waiting: string[];
}

/**
 * Runs the reconciles of one process, one per stream at a time. Each connection has a share of its own, so that a dead
 * provider delays no other. Streams without a connection, such as campaigns and windows, have one more share.
 */
@Injectable()
export class ReconcileRunner {
  /** Holds each stream that is running or waiting, and whether another wake-up has come for it meanwhile. */
  private readonly accepted = new Map<string, boolean>();
  private readonly shares = new Map<string | undefined, Share>();
  private readonly inFlight = new Set<Promise<void>>();
  private stopping = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly log: Log,
  ) {}

  get size(): number {
    return this.accepted.size;
  }

  has(id: string): boolean {
    return this.accepted.has(id);
  }

  /** Resolves once the reconcile has started or is waiting for its share, so that no job of the queue waits for a provider. */
  async accept(id: string): Promise<void> {
    if (this.accepted.has(id)) this.accepted.set(id, true);
    else await new Promise<void>((placed) => this.start(id, undefined, placed));
  }

  /** The streams that are still waiting stay due in the database, where the sweeper of any worker finds them. */
  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.all(this.inFlight);
  }

  /** `share` is given when the stream takes over the place of a reconcile that has ended. */
  private start(id: string, share?: Share, placed?: () => void): void {
    if (this.stopping) return placed?.();
    this.accepted.set(id, false);
    let waits = false;
    const admit = (connection: string | undefined): boolean => {
      share ??= this.claim(id, connection);
      waits = !share;
      placed?.();
      return !waits;
    };
    const run = this.dispatcher
      .run(id, admit)
      .catch((error: unknown) => this.log.error({ stream: id, err: error }, 'A reconcile failed; it will run again'))
      .finally(() => {
        this.inFlight.delete(run);
        placed?.();
        if (!waits) this.finish(id, share);
      });
    this.inFlight.add(run);
  }

  /** Takes a place in the connection's share, or else puts the stream in line for one. */
  private claim(id: string, connection: string | undefined): Share | undefined {
    const share = this.shares.get(connection) ?? { running: 0, waiting: [] };
    this.shares.set(connection, share);
    if (share.running >= RECONCILES_PER_CONNECTION) return void share.waiting.push(id);
    share.running += 1;
    return share;
  }

  private finish(id: string, share: Share | undefined): void {
    const wokenAgain = this.accepted.get(id);
    this.accepted.delete(id);
    const next = share?.waiting.shift();
    if (next !== undefined) this.start(next, share);
    else if (share) share.running -= 1;
    if (wokenAgain) this.start(id);
  }
}

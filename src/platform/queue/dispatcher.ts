import { Injectable } from '@nestjs/common';
import { DroverError } from '../../contract/errors.js';
import { Clock } from '../clock.js';
import { Store, type Stream } from '../store/store.js';
import { UnreadableStream } from '../store/stream-repository.js';

/** Brings the streams of one kind a step closer to their goal. */
export interface Reconciler {
  /** It must append or reschedule, or the stream stays due and is reconciled again. */
  reconcile(stream: Stream): Promise<void>;
  /** Names the provider connection that a reconcile of this stream may have to wait for. */
  connectionOf?(stream: Stream): string | undefined;
}

/** A job can come a moment early, because timers and clocks differ. */
const EARLY_MS = 20;
/** An unreadable stream is tried again, because it may have been mended. */
const QUARANTINE_MS = 60_000;
/** A stream that only a newer process can read is offered to the queue again this much later. */
const OFFER_AGAIN_MS = 5000;
/** If this process is still running so long after it first met a newer one's events, no deployment is replacing it. */
const DEPLOYMENT_MS = 15 * 60_000;

/** Hands a stream that is due to the reconciler of its kind. */
@Injectable()
export class Dispatcher {
  private readonly reconcilers = new Map<string, Reconciler>();
  private readonly writes = new Set<Promise<void>>();
  private stopping = false;
  private metNewerAt: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  register(kind: string, reconciler: Reconciler): void {
    this.reconcilers.set(kind, reconciler);
  }

  /** Whether this error means that a newer process will do the reconcile. A reconciler then throws it, and halts nothing. */
  leavesToNewer(error: unknown): boolean {
    if (!(error instanceof UnreadableStream) || error.code !== 'NEWER_EVENT') return false;
    this.metNewerAt ??= this.clock.now();
    return this.clock.now() - this.metNewerAt < DEPLOYMENT_MS;
  }

  /** Runs the part of a reconcile that records a write, sends it and records its outcome. A shutdown waits for it. */
  async write(work: () => Promise<void>): Promise<void> {
    if (this.stopping) return;
    const write = work();
    this.writes.add(write);
    await write.finally(() => this.writes.delete(write));
  }

  /** Lets the writes in flight settle, and starts nothing more. The streams that were left out stay due. */
  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.allSettled(this.writes);
  }

  /** A late or repeated wake-up finds nothing due and does nothing. `admit` may refuse, and the stream then stays due. */
  async run(id: string, admit: (connection: string | undefined) => boolean = () => true): Promise<void> {
    if (this.stopping) return;
    const stream = await this.store.load(id);
    if (!stream || stream.wakeAt === null || stream.wakeAt > this.clock.now() + EARLY_MS) return;
    const reconciler = this.reconcilers.get(stream.kind);
    if (!admit(reconciler?.connectionOf?.(stream))) return;
    const offerAgain = (): Promise<unknown> => this.store.reschedule(stream, this.clock.now() + OFFER_AGAIN_MS);
    try {
      await (reconciler?.reconcile(stream) ?? offerAgain());
    } catch (error) {
      if (error instanceof DroverError && error.code === 'SHUTTING_DOWN') return;
      if (!(error instanceof UnreadableStream)) throw error;
      await (this.leavesToNewer(error) ? offerAgain() : this.store.quarantine(id, this.clock.now() + QUARANTINE_MS));
    }
  }
}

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
/** An unreadable stream is tried again, because in a rolling deployment a newer process may be able to read it. */
const QUARANTINE_MS = 60_000;
/** A stream of a kind that only a newer process knows is offered to the queue again this much later. */
const UNKNOWN_KIND_MS = 5000;

/** Hands a stream that is due to the reconciler of its kind. */
@Injectable()
export class Dispatcher {
  private readonly reconcilers = new Map<string, Reconciler>();
  private readonly writes = new Set<Promise<void>>();
  private stopping = false;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  register(kind: string, reconciler: Reconciler): void {
    this.reconcilers.set(kind, reconciler);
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
    try {
      await (reconciler?.reconcile(stream) ?? this.store.reschedule(stream, this.clock.now() + UNKNOWN_KIND_MS));
    } catch (error) {
      if (error instanceof DroverError && error.code === 'SHUTTING_DOWN') return;
      if (!(error instanceof UnreadableStream)) throw error;
      await this.store.quarantine(id, this.clock.now() + QUARANTINE_MS);
    }
  }
}

import type { Clock } from '../clock.js';
import { UnreadableStream } from '../store/stream-repository.js';
import type { Store, Stream } from '../store/store.js';

/** One look at a stream that is due. It must append or reschedule, or it is run again. */
export type Reconcile = (stream: Stream) => Promise<void>;

/** A job can come a moment early, as timers and clocks differ. */
const EARLY_MS = 20;
/** In a rolling deployment a newer process may be able to read it, so it is tried again. */
const QUARANTINE_MS = 60_000;
/** A kind that only a newer process knows is offered to the queue again this much later. */
const UNKNOWN_KIND_MS = 5000;

/** Turns a wake-up into a pass of the stream's kind. A late or repeated one finds nothing due and does nothing. */
export class Dispatcher {
  private readonly passes = new Map<string, Reconcile>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  register(kind: string, pass: Reconcile): void {
    this.passes.set(kind, pass);
  }

  async run(id: string): Promise<void> {
    const stream = await this.store.load(id);
    if (!stream || stream.wakeAt === null || stream.wakeAt > this.clock.now() + EARLY_MS) return;
    const pass = this.passes.get(stream.kind);
    try {
      await (pass ? pass(stream) : this.store.reschedule(stream, this.clock.now() + UNKNOWN_KIND_MS));
    } catch (error) {
      if (!(error instanceof UnreadableStream)) throw error;
      await this.store.quarantine(id, this.clock.now() + QUARANTINE_MS);
    }
  }
}

import type { Log } from '../log.js';
import { settlesWithin } from '../patience.js';
import type { Dispatcher } from './dispatcher.js';

const PLACE_KEPT_MS = 500;

/** Runs the passes of one process, one per stream at a time. */
export class ReconcileRunner {
  private readonly inHand = new Map<string, { done: Promise<void>; again: boolean }>();
  private stopping = false;

  constructor(
    private readonly dispatcher: Pick<Dispatcher, 'run'>,
    private readonly log: Log,
  ) {}

  /** A slow pass gives up its place in the queue and runs on, so that one dead provider cannot fill every place. */
  async take(id: string): Promise<void> {
    await settlesWithin(PLACE_KEPT_MS, this.run(id));
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.all([...this.inHand.values()].map(({ done }) => done));
  }

  /** A wake-up that comes during a pass runs right after it. */
  private async run(id: string): Promise<void> {
    const running = this.inHand.get(id);
    if (running) return void (running.again = true);
    const turn = { done: Promise.resolve(), again: true };
    this.inHand.set(id, turn);
    while (turn.again && !this.stopping) {
      turn.again = false;
      turn.done = this.dispatcher
        .run(id)
        .catch((error: unknown) => this.log.error({ stream: id, err: error }, 'A pass failed; it will run again'));
      await turn.done;
    }
    this.inHand.delete(id);
  }
}

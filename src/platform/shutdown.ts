import { Injectable } from '@nestjs/common';
import { DroverError } from '../contract/errors.js';
import type { Clock } from './clock.js';
import type { Transport } from './transport.js';

export const shuttingDown = (): DroverError =>
  new DroverError('unavailable', 'SHUTTING_DOWN', 'This Drover process is shutting down. Try again.');

/** Cuts short whatever still waits for the outside world when the process has to end. */
@Injectable()
export class Shutdown {
  /** From the signal on, the process is not ready. */
  begun = false;
  private cancelled = false;
  private readonly waiting = new Set<(cause: Error) => void>();

  cancel(): void {
    this.cancelled = true;
    for (const reject of this.waiting) reject(shuttingDown());
  }

  /** A cancelled read looks like an outage to its caller, so nothing that is decided afterwards may be recorded. */
  throwIfCancelled(): void {
    if (this.cancelled) throw shuttingDown();
  }

  transport(transport: Transport): Transport {
    return (request) => this.cancellable(() => transport(request));
  }

  clock(clock: Clock): Clock {
    return { now: () => clock.now(), sleep: (ms) => this.cancellable(() => clock.sleep(ms)) };
  }

  private cancellable<Result>(start: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.throwIfCancelled();
      this.waiting.add(reject);
      void start()
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }
}

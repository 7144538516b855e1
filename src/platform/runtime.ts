import type { Clock, Random } from './clock.js';
import type { Config } from './config.js';
import type { Log } from './log.js';
import type { Settings } from './settings.js';
import type { Enqueue, RepositoryParts } from './store/stream-repository.js';
import type { Store } from './store/store.js';
import type { Transport } from './transport.js';

/** The outside world, as the service is given it. A simulation gives it another. */
export abstract class Runtime implements RepositoryParts {
  abstract readonly settings: Settings;
  abstract readonly config: Config;
  abstract readonly store: Store;
  abstract readonly enqueue: Enqueue;
  abstract readonly transport: Transport;
  abstract readonly clock: Clock;
  abstract readonly random: Random;
  abstract readonly log: Log;
}

import type { Clock, Random } from './clock.js';
import type { Config } from './config.js';
import type { Log } from './log.js';
import type { Settings } from './settings.js';
import type { Due, Store } from './store/store.js';
import type { Transport } from './transport.js';

/** Services reach the outside world only through this, so that a simulation can replace all of it. */
export abstract class Runtime {
  abstract readonly settings: Settings;
  abstract readonly config: Config;
  abstract readonly store: Store;
  /** Queues a reconcile. It never fails, because the sweeper finds whatever the queue drops. */
  abstract readonly enqueue: (due: Due) => void;
  abstract readonly transport: Transport;
  abstract readonly clock: Clock;
  abstract readonly random: Random;
  abstract readonly log: Log;
}

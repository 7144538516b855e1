import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../contract/errors.js';
import type { Log } from './log.js';

/** Runs `work` now and then again after each pause, until the returned function is called. An outage is logged once. */
export function repeat(name: string, pauseMs: number, log: Log, work: () => Promise<void>): () => Promise<void> {
  const stop = new AbortController();
  const running = (async (): Promise<void> => {
    let failing = false;
    while (!stop.signal.aborted) {
      try {
        await work();
        failing = false;
      } catch (error) {
        if (!failing) log.warn({ cause: messageOf(error) }, `${name} failed, and keeps trying`);
        failing = true;
      }
      await setTimeout(pauseMs, undefined, { signal: stop.signal }).catch(() => undefined);
    }
  })();
  return () => {
    stop.abort();
    return running;
  };
}

import { setTimeout } from 'node:timers/promises';
import type { Response } from 'express';
import type { Store } from '../../platform/store/store.js';

const POLL_MS = 250;
const KEEP_ALIVE_MS = 15_000;
const BATCH = 500;

/** Sends a stream's events as server-sent events, until the stream has ended, the client leaves or `allowed` says no. */
export async function streamEvents(
  store: Store,
  id: string,
  after: number,
  response: Response,
  allowed: () => Promise<boolean>,
): Promise<void> {
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.write('retry: 1000\n\n');
  let checkedAt = Date.now();
  for (let sequence = after; !response.closed;) {
    const [ended] = await store.find({ ids: [id], ended: true });
    const events = await store.events(id, sequence, BATCH);
    for (const event of events) response.write(`id: ${event.sequence}\ndata: ${JSON.stringify(event)}\n\n`);
    sequence = events.at(-1)?.sequence ?? sequence;
    if (events.length === BATCH) continue;
    if (ended) break;
    if (Date.now() - checkedAt > KEEP_ALIVE_MS) {
      if (!(await allowed())) break;
      response.write(': still here\n\n');
      checkedAt = Date.now();
    }
    await setTimeout(POLL_MS);
  }
  response.end();
}

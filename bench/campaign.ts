import { setTimeout } from 'node:timers/promises';
import { addCluster, PATCH } from '../test/support/world.js';
import { median, startStack } from './support.js';

const CLUSTERS = 1000;
const RUNS = 5;

/** Times the answer to a campaign over a large fleet. Each is aborted once its planning has begun. */
export async function benchCampaign(scope) {
  const { sim, start } = await startStack(scope);
  for (let index = 0; index < CLUSTERS; index += 1) addCluster(sim, `store-${index}`);
  const drover = await start();
  const document = { intent: { change: PATCH }, waves: [{ name: 'all', clusters: ['store-*'] }] };
  const times = [];
  for (let run = 0; run < RUNS; run += 1) {
    const path = `/v1/campaigns/run-${run}`;
    const began = performance.now();
    const { status, body } = await drover.api('PUT', path, document, { prefer: 'respond-async' });
    times.push(performance.now() - began);
    if (status !== 202 || body.planning.total !== CLUSTERS) throw new Error(`The answer was ${status}: ${body.detail}`);
    while ((await drover.api('GET', path)).body.planning.done === 0) await setTimeout(500);
    await drover.api('POST', `${path}/abort`);
  }
  return { firstMs: times[0], medianMs: median(times), worstMs: Math.max(...times) };
}

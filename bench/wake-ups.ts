import { addCluster, PATCH } from '../test/support/world.js';
import { medianMs, startStack, submitAll } from './support.js';

const SPEED = 120;
/** Near enough to be put on the queue at once. */
const LATER_MS = 55_000;

/** Rolls one IKS cluster with nothing else to do, and another while an upgrade waits for its `notBefore`. */
export async function benchWakeUps(scope) {
  const { sim, start } = await startStack(scope, SPEED);
  for (const name of ['alone', 'beside', 'later']) addCluster(sim, name);
  const drover = await start('all', { DROVER_POLL_INTERVAL: '200ms' });
  const timeRoll = (cluster) =>
    medianMs(1, async () => {
      const { body } = await drover.api('POST', '/v1/upgrades', { cluster, change: PATCH });
      const { status } = await drover.settle(body.id);
      if (status !== 'succeeded') throw new Error(`The upgrade of ${cluster} is ${status}.`);
    });
  const aloneMs = await timeRoll('alone');
  await submitAll(drover, ['later'], { change: PATCH, notBefore: new Date(Date.now() + LATER_MS).toISOString() });
  const besideMs = await timeRoll('beside');
  return { aloneMs, besideMs, ratio: besideMs / aloneMs };
}

import { startDrover, startSimulator } from '../test/support/drover.js';
import { startPostgres, startRedis } from '../test/support/servers.js';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Real PostgreSQL and Redis, an empty simulator, and a way to start Drover on them with default settings. */
export async function startStack(scope, speed = 1) {
  const [postgres, redis] = [await startPostgres(scope), await startRedis(scope)];
  const simulator = await startSimulator(scope, { speed, fleet: false });
  const env = { ...simulator.variables, DATABASE_URL: postgres.url, REDIS_URL: redis.url, DROVER_POLL_INTERVAL: '' };
  const start = (role = 'all', more = {}) => startDrover(scope, { ...env, ...more }, ['--role', role]);
  return { ...simulator, postgres, start };
}

/** Six at a time. */
export async function inLanes(items, act) {
  const waiting = [...items];
  const lane = async () => {
    while (waiting.length > 0) await act(waiting.pop());
  };
  await Promise.all(Array.from({ length: 6 }, lane));
}

export const submitAll = (drover, clusters, intent) =>
  inLanes(clusters, async (cluster) => {
    const { status, body } = await drover.api('POST', '/v1/upgrades', { cluster, ...intent });
    if (status !== 202) throw new Error(body.detail);
  });

export async function medianMs(runs, act) {
  const times = [];
  for (let run = 0; run < runs; run += 1) {
    const start = performance.now();
    await act(run);
    times.push(performance.now() - start);
  }
  return median(times);
}

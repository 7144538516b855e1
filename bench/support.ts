import { startDrover, startSimulator } from '../test/support/drover.js';
import { startPostgres, startRedis } from '../test/support/servers.js';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const addCluster = (sim, name, zones = ['a', 'b', 'c'], perZone = 1) =>
  sim.ibm.add({ name, master: '1.33.12_1561', workers: '1.33.11_1558', pools: [{ name: 'default', zones, perZone }] });

/** Real PostgreSQL and Redis, an empty simulator, and a way to start Drover on them with default settings. */
export async function startStack(scope, speed = 1) {
  const [postgres, redis] = [await startPostgres(scope), await startRedis(scope)];
  const simulator = await startSimulator(scope, { speed, fleet: false });
  const env = { ...simulator.variables, DATABASE_URL: postgres.url, REDIS_URL: redis.url, DROVER_POLL_INTERVAL: '' };
  return { ...simulator, postgres, start: (role = 'all') => startDrover(scope, env, ['--role', role]) };
}

export async function medianMs(runs, act) {
  const times = [];
  for (let run = 0; run < runs; run += 1) {
    const start = performance.now();
    await act(run);
    times.push(performance.now() - start);
  }
  return median(times);
}

import { Database } from '../src/platform/database/database.js';
import { createLog } from '../src/platform/log.js';
import { PostgresStore } from '../src/platform/store/postgres-store.js';
import { startPostgres } from '../test/support/servers.js';
import { addCluster, PATCH, World } from '../test/support/world.js';
import { EMBEDDED, median } from './support.js';

const [NODES, SAMPLE] = [1000, 50];
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Rolls 1,000 nodes on the virtual clock, and times each pass less what the simulator spends in it. */
export async function benchLargeCluster(scope) {
  const place = EMBEDDED ? { dataDir: scope.directory() } : { databaseUrl: (await startPostgres(scope)).url };
  const database = await Database.open(place, createLog('silent'));
  scope.defer(() => database.close());
  const world = new World({ fleet: false });
  addCluster(world.sim, 'large', ['a', 'b', 'c', 'd'], NODES / 4);
  Object.assign(world, { store: new PostgresStore(database.prisma), lagMs: 400_000 }).restart();
  let simulatorMs = 0;
  const handle = world.sim.handle.bind(world.sim);
  world.sim.handle = (...args) => {
    const start = performance.now();
    const answer = handle(...args);
    simulatorMs += performance.now() - start;
    return answer;
  };
  const passes = [];
  const run = world.core.dispatcher.run.bind(world.core.dispatcher);
  world.core.dispatcher.run = async (id) => {
    const [start, before] = [performance.now(), simulatorMs];
    await run(id);
    passes.push({ done: world.record.disruptions.length, ms: performance.now() - start - (simulatorMs - before) });
  };
  await world.submit({ cluster: 'large', change: PATCH });
  while (await world.step(world.now + 86_400_000));
  // The first nodes are left out, since they would charge the compiler's warm-up to the early side.
  const between = (from) => passes.filter(({ done }) => done >= from && done < from + SAMPLE).map(({ ms }) => ms);
  const [earlyMs, lateMs] = [mean(between(20)), mean(between(NODES - SAMPLE))];
  return {
    nodes: world.record.disruptions.length,
    earlyMs,
    lateMs,
    ratio: lateMs / earlyMs,
    medianMs: median(passes.map(({ ms }) => ms)),
  };
}

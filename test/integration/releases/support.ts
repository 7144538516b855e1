import { Database } from '../../../src/platform/database/database.js';
import { createLog } from '../../../src/platform/log.js';
import { PostgresStore } from '../../../src/platform/store/postgres-store.js';
import { seededRandom } from '../../../src/simulator/random.js';
import { World } from '../../support/world.js';

/** Every dump is taken at this time on the virtual clock. */
export const DUMPED_AT = Date.parse('2027-01-05T09:00:00Z');
const CLUSTERS = ['ended', 'replacing', 'paused', 'halted', 'waiting', 'in-campaign'];

/** Builds a world on this database, whose IBM clusters have the same ids each time. */
export async function worldOn(scope, databaseUrl, now) {
  const database = await Database.open({ databaseUrl }, createLog('silent'));
  scope.defer(() => database.close());
  const world = new World({ now, fleet: false, lagMs: 10_000 });
  for (const [index, name] of CLUSTERS.entries()) {
    world.sim.random = seededRandom(index + 1);
    world.sim.ibm.add({
      name,
      master: '1.33.12_1561',
      workers: '1.33.11_1558',
      pools: [{ name: 'default', zones: ['a', 'b'] }],
    });
  }
  Object.assign(world, { store: new PostgresStore(database.prisma) }).restart();
  return world;
}

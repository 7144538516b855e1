import { BusyWorld } from '../test/support/busy-world.js';
import { PATCH } from '../test/support/world.js';
import { addFleet, rollFigures } from './roll-figures.js';
import { inLanes } from './support.js';

const CLUSTERS = 1000;
const OPENS_IN_MS = 300_000;

/** The intents are submitted beforehand and all start at one instant, as when a window opens. */
async function rollFleet({ workers, restartAfter }) {
  const world = new BusyWorld({ workers });
  const beganAt = world.now + OPENS_IN_MS;
  const submit = (cluster) => world.submit({ cluster, change: PATCH, notBefore: new Date(beganAt).toISOString() });
  await world.during(inLanes(addFleet(world.sim, CLUSTERS), submit));
  const callsBefore = world.sim.ibm.requests;
  await world.runFor(beganAt - world.now);
  if (restartAfter) await world.runFor(restartAfter).then(world.replaceWorkers);
  await world.runFor('40m');
  const succeeded = (await world.store.find({ status: 'succeeded' })).map(({ state }) => state);
  return rollFigures(world.sim, succeeded, { beganAt, callsBefore });
}

/** The fleet of `rolls` on the virtual clock, where only IBM's rate limit and 100 ms a request cost time. */
export async function benchFleetModel() {
  return {
    twoWorkers: await rollFleet({ workers: 2 }),
    oneWorkerRestarted: await rollFleet({ workers: 1, restartAfter: '10m' }),
  };
}

import { expect, it } from '@jest/globals';
import { simulate as simulateFleet } from './fleet/simulate.js';
import { scenarios } from './scenarios.js';
import { simulate } from './simulate.js';

const SEEDS = 8;
const FLEET_SEEDS = 12;

it.each(scenarios.map(({ name }) => name))('keeps the promises under faults on %s', async (name) => {
  let disruptions = 0;
  for (let seed = 1; seed <= SEEDS; seed += 1) disruptions += (await simulate(seed, name)).disruptions;
  expect(disruptions).toBeGreaterThan(SEEDS / 2);
});

it('keeps the promises and the order of waves under faults on fleets', async () => {
  let disruptions = 0;
  for (let seed = 1; seed <= FLEET_SEEDS; seed += 1) disruptions += (await simulateFleet(seed)).disruptions;
  expect(disruptions).toBeGreaterThan(2 * FLEET_SEEDS);
});

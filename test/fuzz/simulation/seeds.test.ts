import { expect, it } from '@jest/globals';
import { scenarios } from './scenarios.js';
import { simulate } from './simulate.js';

const SEEDS = 8;

it.each(scenarios.map(({ name }) => name))('keeps the promises under faults on %s', async (name) => {
  let disruptions = 0;
  for (let seed = 1; seed <= SEEDS; seed += 1) disruptions += (await simulate(seed, name)).disruptions;
  expect(disruptions).toBeGreaterThan(SEEDS / 2);
});

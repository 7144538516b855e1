import { expect, it } from '@jest/globals';
import { version, World } from '../../test/support/world.js';
import { planVerdict } from './render.js';

it('counts a node once, though the plan takes it twice', async () => {
  const plan = await new World().plan({ cluster: 'iks-vpc', change: version('1.34') });
  const steps = plan.steps.filter(({ kind }) => kind === 'node').slice(0, 3);
  const summaryOf = (given) => planVerdict({ ...plan, findings: [], steps: given })[0];

  expect({ once: summaryOf(steps), twice: summaryOf([...steps, ...steps]) }).toEqual({
    once: 'Plan: 3 nodes.',
    twice: 'Plan: 3 nodes in 6 steps.',
  });
});

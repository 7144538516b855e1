import { expect, it } from '@jest/globals';
import { lostAnswer } from '../../../src/simulator/simulator.js';
import { leftBehind } from '../../support/left-behind.js';
import { brokenPromises, PATCH, World } from '../../support/world.js';

it('finishes the workers that an aborted batch left cordoned, which would otherwise wait for each other', async () => {
  const world = new World({ fleet: false, lagMs: 20_000 });
  const pools = [{ name: 'default', zones: ['a'], perZone: 4 }];
  const master = '1.33.12_1561';
  const { kube } = world.sim.ibm.add({ name: 'shop', provider: 'classic', master, workers: '1.33.11_1558', pools });
  const intent = { cluster: 'shop', change: PATCH, rollout: { maxUnavailable: 2 } };
  world.sim.fault = ({ method, path }, serve) => {
    if (method === 'PUT' && path.includes('/workers/')) throw lostAnswer();
    return serve();
  };
  const { id } = await world.roll(intent);
  await world.command(id, 'abort');
  await world.runFor('10m');
  expect((await world.store.load(id)).state).toMatchObject({ ended: { status: 'aborted' }, slots: [{}, {}] });

  world.sim.fault = undefined;
  expect((await world.roll(intent)).status).toBe('succeeded');
  expect({ broken: brokenPromises(world.record, 2), left: leftBehind(kube) }).toEqual({ broken: [], left: [] });
});

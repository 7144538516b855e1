import { expect, it } from '@jest/globals';
import { replay } from '../../../src/platform/store/stream-repository.js';
import { badGateway, lostAnswer } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';
import { upgradeKind } from '../../../src/upgrades/domain/evolve.js';
import { brokenPromises, crashAtEveryPoint, PATCH, version, World } from '../../support/world.js';

async function rollEdge(world) {
  world.lagMs = 20_000;
  const { id, status, problem } = await world.roll({ cluster: 'iks-vpc', change: version('1.34'), pools: ['edge'] });
  expect({ status, problem }).toEqual({ status: 'succeeded', problem: null });
  expect({
    disruptions: world.record.disruptions.length,
    nodesOut: world.sim.ibm.cluster('iks-vpc').kube.countOut(),
  }).toEqual({ disruptions: 2, nodesOut: 0 });
  expect(brokenPromises(world.record)).toEqual([]);
  return id;
}

it('finishes with no worker replaced twice, whichever commit or call it crashes at', async () => {
  expect(await crashAtEveryPoint(() => new World(), rollEdge)).toBeGreaterThan(40);
});

it.each([1, 2, 3, 4, 5, 6, 7, 8])(
  'keeps the promises under lost answers, 5xx, 429, expired tokens and crashes (seed %i)',
  async (seed) => {
    const world = new World({ seed });
    world.crashAt = () => world.random() < 0.03;
    const faults = [
      () => badGateway(),
      (serve) => (serve(), badGateway()),
      () => json(429, {}),
      (serve) => (world.sim.ibm.iam.expireTokens(), serve()),
      (serve) => {
        serve();
        throw lostAnswer();
      },
    ];
    world.sim.fault = ({ method }, serve) =>
      world.inPass && world.random() < (method === 'GET' ? 0.1 : 0.4)
        ? faults[Math.floor(world.random() * faults.length)](serve)
        : serve();
    const id = await rollEdge(world);
    expect(JSON.parse(JSON.stringify(replay(upgradeKind, await world.store.events(id))))).toEqual(
      (await world.store.load(id)).state,
    );
  },
);

it('lets a drained node through, and makes the rest wait, while other processes use up the request budget', async () => {
  const world = new World({ lagMs: 2000 });
  const [rolling, starting] = [
    await world.submit({ cluster: 'iks-vpc', change: PATCH, pools: ['edge'] }),
    await world.submit({
      cluster: 'iks-classic',
      change: PATCH,
      notBefore: new Date(world.now + 60_000).toISOString(),
    }),
  ];
  await world.runUntil(() => world.record.calls('cordon').length > 0);
  for (const end = world.now + 600_000; world.now < end; await world.step())
    await world.store.book('ibm', world.now + 7000, 0, Infinity);

  expect({ disruptions: world.record.disruptions.length, cordons: world.record.calls('cordon').length }).toEqual({
    disruptions: 1,
    cordons: 1,
  });
  expect((await world.get(starting)).waitingOn).toMatchObject({
    reason: 'PROVIDER_THROTTLED',
    until: expect.any(String),
  });
  for (const id of [rolling, starting]) expect((await world.settle(id)).status).toBe('succeeded');
  expect(brokenPromises(world.record)).toEqual([]);
});

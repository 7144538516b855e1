import { expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { CampaignWorld, fleetOf, NEW, OLD, operator, wave } from '../../support/campaigns.js';
import { addCluster, ADMIN, PATCH, version } from '../../support/world.js';

const verdicts = ({ items }) => Object.fromEntries(items.map(({ cluster, matches }) => [cluster.name, matches]));
const combined = (...changes) => ({ type: 'combined', changes });
const image = (name) => ({ type: 'image', image: name });

async function scheduled(world, document) {
  await world.window();
  await world.schedule(document);
  return fleetOf(world);
}

function mixedWorld() {
  const world = new CampaignWorld([]);
  world.sim.withBuiltInFleet();
  return world;
}

it.each([
  { change: PATCH },
  { change: version('1.33') },
  { change: version('1.34') },
  { change: version('latest') },
  { change: version('latest-3') },
  { change: version('latest-5') },
  { change: combined(version('latest-5'), { type: 'kubelet-args', set: ['max-pods=200'] }) },
  { change: image('/dc1/vm/ubuntu-22.04') },
  { change: image('/dc1/vm/ubuntu-24.04'), pools: ['workers'] },
  { change: image('UBUNTU_24_64') },
  { change: { type: 'recycle', olderThan: '1ms' } },
  { change: { type: 'recycle', olderThan: '300d' } },
  { change: { type: 'kubelet-args', set: ['max-pods=200'] } },
  { change: { type: 'kubelet-args', remove: ['max-pods'] } },
  { change: { type: 'node-metadata', labels: { set: { foo: 'bar' } } }, pools: ['pool2'] },
  { change: { type: 'node-metadata', taints: { set: ['gpu=true:NoSchedule'] } } },
])('says that a cluster matches just where its plan has no step: %j', async (intent) => {
  const world = mixedWorld();
  await world.runFor('1m');
  const fleet = await scheduled(world, { intent, clusters: ['*'] });
  const drift = verdicts(await fleet.drift());
  const { waves } = await world.preview({ intent, waves: [wave('all', ['*'])] });
  const planned = waves[0].clusters.map(({ cluster, steps }) => [cluster.name, steps.length === 0]);
  expect(planned.length).toBeGreaterThan(0);
  expect(drift).toMatchObject(Object.fromEntries(planned));
});

it('names each difference, and follows a run until the cluster matches', async () => {
  const world = new CampaignWorld(['staging']);
  await world.runFor('3d');
  const change = combined(PATCH, { type: 'recycle', olderThan: '2d' });
  const fleet = await scheduled(world, { intent: { change }, clusters: ['*'] });
  expect((await fleet.drift()).items).toMatchObject([
    {
      wave: 'all',
      matches: false,
      differences: [
        { what: 'patch', from: OLD, to: NEW, nodes: 2 },
        { what: 'node age', from: expect.stringMatching(/^\d+d$/), to: 'under 2d', nodes: 2 },
      ],
      seenAt: new Date(world.now).toISOString(),
    },
  ]);
  await world.roll({ cluster: 'staging', change });
  await world.runFor('1m');
  expect((await fleet.drift()).items).toMatchObject([{ matches: true, differences: [], findings: [] }]);
});

it('calls no cluster a match that could not be read, and keeps the differences that it last saw', async () => {
  const world = new CampaignWorld(['behind', 'level']);
  await world.roll({ cluster: 'level', change: PATCH });
  const fleet = await scheduled(world, { intent: { change: PATCH }, clusters: ['*'] });
  expect(verdicts(await fleet.drift())).toEqual({ behind: false, level: true });
  const seenAt = new Date(world.now).toISOString();
  await world.runFor('1h');
  world.sim.fault = (request, serve) => (request.path.startsWith('/global') ? badGateway() : serve());
  expect(await fleet.drift()).toMatchObject({
    items: [
      { matches: false, seenAt },
      { matches: null, seenAt, findings: [{ code: 'STATE_UNKNOWN' }] },
    ],
    problems: [{ connection: 'ibm' }],
  });
});

it('has no verdict on a cluster whose turn to be read has not come', async () => {
  const world = new CampaignWorld(['a']);
  const fleet = await scheduled(world, { intent: { change: version('1.33') }, clusters: ['*'] });
  for (let index = 0; index < 20; index += 1) addCluster(world.sim, `store-${index}`);
  const unread = (await fleet.drift()).items.filter(({ seenAt }) => seenAt === null);
  expect(unread.map(({ matches }) => matches)).toEqual(Array(6).fill(null));
});

it('says what a cluster goes without, and compares each with its own wave', async () => {
  const fleet = await scheduled(mixedWorld(), {
    intent: { change: PATCH },
    waves: [
      wave('first', ['iks-vpc'], { intent: { change: version('1.33') } }),
      wave('rest', ['iks-*', 'eks-managed']),
    ],
  });
  expect((await fleet.drift()).items).toMatchObject([
    { cluster: { name: 'iks-vpc' }, wave: 'first', matches: true },
    { cluster: { name: 'iks-classic' }, wave: 'rest', matches: false },
    { cluster: { name: 'eks-managed' }, matches: true, findings: [{ code: 'NOT_APPLICABLE' }] },
  ]);
});

it('has no verdict on a cluster that no part of a combined change is meant for', async () => {
  const change = combined(PATCH, { type: 'kubelet-args', set: ['max-pods=200'] });
  const fleet = await scheduled(mixedWorld(), { intent: { change }, clusters: ['iks-vpc', 'aks-managed'] });
  expect((await fleet.drift()).items).toMatchObject([
    { matches: false, findings: [{ code: 'PART_LEFT_OUT' }] },
    { matches: null, findings: [{ code: 'STATE_UNKNOWN' }] },
  ]);
});

it("keeps to the clusters of the schedule's author, and hides it from other limited callers", async () => {
  const world = new CampaignWorld();
  await world.window();
  await world.schedule({ intent: { change: PATCH }, clusters: ['*'] }, operator('team', ['prod-*']));
  const fleet = fleetOf(world);
  expect(Object.keys(verdicts(await fleet.drift(ADMIN)))).toEqual(['prod-a', 'prod-b']);
  await expect(fleet.drift(operator('other', ['staging']))).rejects.toMatchObject({ code: 'UNKNOWN_SCHEDULE' });
});

it('counts the minors to the newest that the provider has', async () => {
  const world = mixedWorld();
  const newest = Math.max(...[...world.sim.ibm.releases.keys()].filter((one) => one < '2').map((one) => +one.slice(2)));
  const { items } = await fleetOf(world).page();
  expect(items.find(({ name }) => name === 'iks-vpc').minorsBehind).toBe(newest - 33);
  expect(items.filter(({ minorsBehind }) => minorsBehind === null)).toEqual([]);
});

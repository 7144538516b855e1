import { expect, it } from '@jest/globals';
import { CampaignWorld } from '../../support/campaigns.js';
import { ACCEPT, hostedWorld, template } from '../../support/hosted.js';
import { check, monitor, SILENCE } from '../../support/monitoring.js';
import { shop, WORK } from '../../support/rke2.js';
import { brokenPromises, crashAtEveryPoint, PATCH } from '../../support/world.js';

const STAGING = { cluster: 'staging', change: PATCH };
const config = { silences: [SILENCE], checks: [check('errors')] };

function silenced(workers = 2) {
  const world = new CampaignWorld(['staging'], { workers, config });
  world.monitoring = monitor(world);
  return world;
}

/** For each node that was cordoned: how many silences it had, and whether they stood before its cordon and were ended. */
function expectOneSilenceEach({ record }, { silences }) {
  const cordoned = [...new Set(record.calls('cordon').map(({ target }) => target))];
  const firstCordon = (node) => record.writes.findIndex(({ call, target }) => call === 'cordon' && target === node);
  expect(cordoned).not.toEqual([]);
  expect(
    silences.map(({ node, ended, writesBefore }) => ({ node, ended, inTime: writesBefore <= firstCordon(node) })),
  ).toEqual(cordoned.map((node) => ({ node, ended: true, inTime: true })));
}

it('makes one silence before the cordon and ends it after the proof, with a crash at every point', async () => {
  await crashAtEveryPoint(
    () => silenced(1),
    async (world) => {
      const { status } = await world.roll({ ...STAGING, accept: ['SINGLE_NODE_POOL'] });
      expect({ status, broken: brokenPromises(world.record) }).toEqual({ status: 'succeeded', broken: [] });
      expectOneSilenceEach(world, world.monitoring);
    },
  );
});

it('silences the machines of an RKE2 roll one by one', async () => {
  const { world } = shop({}, { config });
  const monitoring = monitor(world);
  expect((await world.roll(WORK)).status).toBe('succeeded');
  expectOneSilenceEach(world, monitoring);
});

it('silences all nodes of a hosted group while it rolls', async () => {
  const world = hostedWorld('eks-imported', { config });
  const monitoring = monitor(world);
  const nodes = world.cloud.group('general').nodes.map(({ metadata }) => metadata.name);
  const id = await world.submit(world.intent(template(2), { pools: ['general'], accept: ACCEPT }));
  await world.runUntil(() => world.record.disruptions.length > 0);
  expect(new Set(monitoring.active().map(({ node }) => node))).toEqual(new Set(nodes));
  expect({ status: (await world.settle(id)).status, active: monitoring.active() }).toEqual({
    status: 'succeeded',
    active: [],
  });
});

it('asks no check while a silence could hide the alerts of the node that was proved', async () => {
  const world = silenced();
  const standing = [];
  world.monitoring.value = () => (standing.push(world.monitoring.active().length), 0);
  await world.roll(STAGING);
  expect(new Set(standing)).toEqual(new Set([0]));
});

it('renews the silence of a slow node, and lets it run out when Drover is gone', async () => {
  const world = silenced();
  world.sim.ibm.cluster('staging').workerFates.push('stuck');
  await world.submit(STAGING);
  await world.runFor('40m');
  expect({ made: world.monitoring.silences.length, active: world.monitoring.active().length }).toEqual({
    made: 1,
    active: 1,
  });
  world.now += 15 * 60_000;
  expect(world.monitoring.active()).toEqual([]);
});

it('ends the silence at a halt, with a crash at every point, and makes it again at a retry', async () => {
  const stuck = () => {
    const world = silenced();
    world.sim.ibm.cluster('staging').workerFates.push('stuck');
    return world;
  };
  await crashAtEveryPoint(stuck, async (world) => {
    const { id, status } = await world.roll({ ...STAGING, rollout: { nodeTimeout: '3m' } });
    await world.runFor('1m');
    expect({ status, active: world.monitoring.active() }).toEqual({ status: 'halted', active: [] });
    await world.command(id, 'retry');
    await world.runFor('2m');
    expect(world.monitoring.active()).toHaveLength(1);
  });
});

it('ends the silence of a node that an abort gives back', async () => {
  const world = silenced();
  const id = await world.submit(STAGING);
  await world.runUntil(() => world.monitoring.active().length > 0);
  await world.command(id, 'abort');
  await world.settle(id);
  expect(world.monitoring.silences).toMatchObject([{ ended: true }]);
});

it('warns when Alertmanager is down, goes on, and in the end stops trying', async () => {
  const world = silenced();
  world.monitoring.isDown = true;
  const { id, status, findings } = await world.roll(STAGING);
  expect({ status, warnings: findings.filter(({ code }) => code === 'SILENCE_FAILED') }).toMatchObject({
    status: 'succeeded',
    warnings: [{ severity: 'warning', message: expect.stringContaining('the connection was refused') }],
  });
  await world.runFor('30m');
  expect((await world.store.load(id)).wakeAt).toBeNull();
});

it('ends a silence after the upgrade, once Alertmanager is back', async () => {
  const world = silenced(1);
  const id = await world.submit({ ...STAGING, accept: ['SINGLE_NODE_POOL'] });
  await world.runUntil(async () => (await world.get(id)).nodes[0].replacedBy);
  world.monitoring.isDown = true;
  await world.settle(id);
  world.monitoring.isDown = false;
  await world.runFor('5m');
  expect(world.monitoring.silences).toMatchObject([{ ended: true }]);
});

// A write is on record but never leaves, and the step then has to wait before it may try again.
import { describe, expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';
import { putFreeze, putWindow } from '../../support/calendar.js';
import { ACCEPT, configWrites, hostedWorld } from '../../support/hosted.js';
import { addCluster, ADMIN, version, World } from '../../support/world.js';

const TWO_MINORS = { cluster: 'shop', change: version('1.35') };

function shop() {
  const world = new World({ fleet: false, lagMs: 15_000 });
  addCluster(world.sim, 'shop', ['a', 'b']).masterUpdateMs = 300_000;
  return world;
}

async function freezeAfterCrash(world, intent, isLost) {
  const id = await world.submit(intent);
  world.crashAt = (point) => world.crashes === 0 && isLost(point);
  await world.runUntil(() => world.crashes === 1);
  await putFreeze(world, 'stop');
  return id;
}

async function expectFrozenAfter(world, id, duration) {
  await world.runFor(duration);
  expect(await world.get(id)).toMatchObject({ status: 'running', waitingOn: { reason: 'FREEZE' } });
}

async function frozenAfterLostWrite(world, duration) {
  const id = await freezeAfterCrash(world, TWO_MINORS, (point) => point.startsWith('before PUT'));
  await expectFrozenAfter(world, id, duration);
  await world.core.calendar.deleteFreeze('stop', ADMIN);
  return id;
}

/** It is open from the world's start, and long enough for a control plane but not for one that has also waited. */
const putShortWindow = (world) =>
  putWindow(world, 'short', { cron: '0 */3 * * *', duration: '1h', clusters: ['shop'] });

it('does not time out while it waits, and gets its whole timeout afterwards', async () => {
  const world = shop();
  const id = await frozenAfterLostWrite(world, '5h');
  expect((await world.settle(id)).status).toBe('succeeded');
  expect((await world.eventTypes(id)).filter((type) => type === 'StepHeldBack')).toHaveLength(1);
});

it('does not time out for a short outage of the provider while it waits', async () => {
  const world = shop();
  const id = await freezeAfterCrash(world, TWO_MINORS, (point) => point.startsWith('before PUT'));
  await expectFrozenAfter(world, id, '5h');
  world.sim.fault = badGateway;
  await world.runFor('15m');
  world.sim.fault = undefined;
  await expectFrozenAfter(world, id, '10m');
});

it('does not take the wait for the length of such a step', async () => {
  const world = shop();
  const id = await frozenAfterLostWrite(world, '90m');
  await world.runUntil(() => world.record.writes.length > 0);
  await putShortWindow(world);
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
});

it('does not take a halt for the length of such a step', async () => {
  const world = shop();
  const id = await world.submit(TWO_MINORS);
  world.sim.fault = ({ method }, serve) => (method === 'PUT' ? json(400, { description: 'Not now.' }) : serve());
  expect((await world.settle(id)).problem.code).toBe('REQUEST_REFUSED');
  await world.runFor('90m');
  world.sim.fault = undefined;
  await world.command(id, 'retry');
  await world.runUntil(() => world.record.writes.length > 0);
  await putShortWindow(world);
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
});

describe.each(['eks', 'aks', 'gke'])('on %s, where a write needs a fresh reading of the cloud', (provider) => {
  const oneGroup = () => hostedWorld({ provider, groups: [{ name: 'web', size: 1 }] });

  async function frozen(world = oneGroup()) {
    // The first patch asks for the reading, and the second is the change.
    const isTheChange = (point) => world.patches.length === 1 && point.startsWith('before PATCH');
    const id = await freezeAfterCrash(world, world.intent(version('1.34'), { accept: ACCEPT }), isTheChange);
    await expectFrozenAfter(world, id, '3h');
    return { world, id };
  }

  it('asks for none while it waits', async () => {
    const { world, id } = await frozen();
    expect(configWrites(world)).toEqual([]);
    expect(world.patches.length).toBeLessThanOrEqual(2);
    await world.core.calendar.deleteFreeze('stop', ADMIN);
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it("counts a group's timeout from the write that landed", async () => {
    const world = oneGroup();
    await world.roll(world.intent({ ...version('1.34'), scope: 'control-plane' }));
    world.patches.length = 0;
    const { id } = await frozen(world);
    await world.core.calendar.deleteFreeze('stop', ADMIN);
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded', problem: null });
  });

  it('goes back to waiting after a short outage of Kubernetes, and still asks for none', async () => {
    const { world, id } = await frozen();
    const asked = world.patches.length;
    world.cloud.kube.reachable = false;
    await world.runFor('5m');
    world.cloud.kube.reachable = true;
    await expectFrozenAfter(world, id, '5m');
    expect(world.patches).toHaveLength(asked);
  });
});

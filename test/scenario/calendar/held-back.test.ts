// A write is on record but never leaves, and the step then has to wait before it may try again.
import { expect, it } from '@jest/globals';
import { json } from '../../../src/simulator/world.js';
import { putFreeze, putWindow } from '../../support/calendar.js';
import { addCluster, ADMIN, version, World } from '../../support/world.js';

const TWO_MINORS = { cluster: 'shop', change: version('1.35') };

function shop() {
  const world = new World({ fleet: false, lagMs: 15_000 });
  addCluster(world.sim, 'shop', ['a', 'b']).masterUpdateMs = 300_000;
  return world;
}

async function frozenAfterLostWrite(world, duration) {
  const id = await world.submit(TWO_MINORS);
  world.crashAt = (point) => world.crashes === 0 && point.startsWith('before PUT');
  await world.runUntil(() => world.crashes === 1);
  await putFreeze(world, 'stop');
  await world.runFor(duration);
  expect(await world.get(id)).toMatchObject({ status: 'running', waitingOn: { reason: 'FREEZE' } });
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

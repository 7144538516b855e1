import { expect, it } from '@jest/globals';
import { ADMIN, PATCH, World } from '../../support/world.js';

const operator = (name) => ({ actor: { type: 'token', name }, role: 'operator' });
const worldThatRequires = (...require) => new World({ config: { policies: [{ clusters: ['iks-v*'], require }] } });
const intent = { cluster: 'iks-vpc', change: PATCH, pools: ['edge'] };
const NIGHTS = { timezone: 'UTC', days: ['mon', 'tue'], start: '22:00', end: '06:00' };
const blockers = async (world, more) =>
  (await world.plan({ ...intent, ...more })).findings.flatMap(({ severity, code }) =>
    severity === 'blocker' ? [code] : [],
  );

it('requires a ticket of its clusters, however they are named, and of no others', async () => {
  const world = worldThatRequires('ticket');
  const { id } = (await world.plan(intent)).cluster;
  for (const more of [{}, { ticket: ' ' }, { cluster: id }])
    expect(await blockers(world, more)).toEqual(['TICKET_REQUIRED']);
  await expect(world.submit(intent)).rejects.toMatchObject({ code: 'PLAN_BLOCKED' });
  expect(await blockers(world, { ticket: 'CHG-1' })).toEqual([]);
  expect(await blockers(world, { cluster: 'iks-classic', pools: undefined })).toEqual([]);
});

it('writes nothing until a second person approves', async () => {
  const world = worldThatRequires('approval');
  const id = await world.submit(intent, operator('first'));
  await world.runFor('1h');
  await expect(world.command(id, 'approve', {}, operator('first'))).rejects.toMatchObject({ code: 'OWN_APPROVAL' });
  expect({ waitingOn: (await world.get(id)).waitingOn.reason, writes: world.record.writes }).toEqual({
    waitingOn: 'APPROVAL',
    writes: [],
  });
  await world.command(id, 'approve', {}, operator('second'));
  expect((await world.settle(id)).status).toBe('succeeded');
});

it("is met by the intent's window or one that lists the cluster, and not by accepting OUTSIDE_WINDOW", async () => {
  const world = worldThatRequires('window');
  await world.core.calendar.putWindow('nights', NIGHTS, ADMIN);
  expect(await blockers(world, { accept: ['OUTSIDE_WINDOW'] })).toEqual(['WINDOW_REQUIRED']);
  expect(await blockers(world, { window: 'nights' })).toEqual([]);
  await world.core.calendar.putWindow('nights', { ...NIGHTS, clusters: ['iks-vpc'] }, ADMIN);
  expect(await blockers(world)).toEqual([]);
});

it('waits when the window that listed the cluster lists it no more', async () => {
  const world = worldThatRequires('window');
  await world.core.calendar.putWindow('nights', { ...NIGHTS, clusters: ['iks-vpc'] }, ADMIN);
  const id = await world.submit(intent);
  await world.core.calendar.putWindow('nights', NIGHTS, ADMIN);
  await world.runFor('1h');
  expect({ waitingOn: (await world.get(id)).waitingOn.reason, writes: world.record.writes }).toEqual({
    waitingOn: 'WINDOW_REQUIRED',
    writes: [],
  });
  await world.core.calendar.putWindow('nights', { ...NIGHTS, clusters: ['iks-vpc'] }, ADMIN);
  expect((await world.settle(id)).status).toBe('succeeded');
});

it('refuses to start on a misspelt policy', () => {
  expect(() => worldThatRequires('aproval')).toThrow('Did you mean "approval"?');
});

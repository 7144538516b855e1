import { expect, it } from '@jest/globals';
import { createCore } from '../../support/core.js';
import { badGateway } from '../../../src/simulator/simulator.js';
import { ADMIN, PATCH } from '../../support/world.js';
import { CampaignWorld, NEW, operator, patching, wave, WEEKEND } from '../../support/campaigns.js';

const [FIRST, SECOND, THIRD] = ['09', '16', '23'].map((day) => `weekly@2027-01-${day}T2200Z`);
const STAGING = { intent: { change: PATCH }, clusters: ['staging'] };

async function scheduled(document = STAGING, caller = ADMIN) {
  const world = new CampaignWorld();
  await world.window();
  await world.schedule(document, caller);
  await world.runFor('1m');
  return world;
}
const runTo = (world, instant) => world.runFor(Date.parse(instant) - world.now);

it('starts one campaign at each opening, whose upgrades obey the window', async () => {
  const world = await scheduled();
  expect((await world.core.schedules.get('weekly', ADMIN)).nextRun).toBe('2027-01-09T22:00:00.000Z');
  await runTo(world, '2027-01-18T00:00:00Z');
  expect(await world.runs()).toEqual([FIRST, SECOND]);
  expect(await world.campaign(FIRST)).toMatchObject({
    status: 'succeeded',
    schedule: 'weekly',
    intent: { window: 'weekend' },
  });
  expect(world.record.writes[0].at).toBeGreaterThanOrEqual(Date.parse('2027-01-09T22:00:00Z'));
  expect(world.versions('staging')).toEqual([NEW]);
});

it('starts once, however many processes wake together', async () => {
  const world = await scheduled();
  world.now = Date.parse('2027-01-09T22:00:00Z');
  const processes = [1, 2, 3].map(() => createCore(world.runtime));
  for (const id of ['schedule:weekly', `campaign:${FIRST}`])
    await Promise.all(processes.map((core) => core.dispatcher.run(id)));
  await world.runFor('1d');
  expect({ runs: await world.runs(), upgraded: await world.upgraded() }).toEqual({
    runs: [FIRST],
    upgraded: ['staging'],
  });
});

it.each([
  ['2027-01-10T03:00:00Z', [FIRST]],
  ['2027-01-10T07:00:00Z', ['MISSED']],
  ['2027-01-24T01:00:00Z', ['MISSED', THIRD]],
])('after being down until %s has run %j', async (back, runs) => {
  const world = await scheduled();
  world.now = Date.parse(back);
  await world.runFor('1d');
  expect(await world.runs()).toEqual(runs);
});

it('starts no second campaign while the last is going', async () => {
  const world = await scheduled(patching(wave('prod', ['prod-a'], { approval: 'required' })));
  await runTo(world, '2027-01-16T23:00:00Z');
  await world.steer('approve', ADMIN, FIRST);
  await runTo(world, '2027-01-24T12:00:00Z');
  expect(await world.runs()).toEqual([FIRST, 'STILL_GOING', THIRD]);
});

it('does not run an opening again when it is changed, or deleted and saved anew', async () => {
  const world = await scheduled();
  await runTo(world, '2027-01-10T01:00:00Z');
  await world.schedule({ ...STAGING, clusters: ['prod-a'] });
  await world.core.schedules.delete('weekly', ADMIN);
  await world.schedule(STAGING);
  await world.window({ ...WEEKEND, end: '08:00' });
  await world.runFor('1d');
  expect(await world.runs()).toEqual([FIRST]);
});

it('follows a change of its window, which cannot be deleted under it, and stops once deleted', async () => {
  const world = await scheduled();
  await expect(world.core.calendar.deleteWindow('weekend', ADMIN)).rejects.toThrow('schedule weekly');
  await world.window({ ...WEEKEND, days: ['tue'] });
  await world.runFor('3d');
  expect(await world.runs()).toEqual(['weekly@2027-01-05T2200Z']);
  await world.core.schedules.delete('weekly', ADMIN);
  await world.runFor('14d');
  expect(await world.store.find({ kind: 'campaign' })).toHaveLength(1);
});

it('tries again while the provider is down, and says why an opening had no campaign', async () => {
  const world = await scheduled();
  world.sim.fault = badGateway;
  await world.skipTo('2027-01-16T23:00:00Z');
  expect((await world.core.schedules.get('weekly', ADMIN)).problem.message).toContain('HTTP 502');
  world.sim.fault = undefined;
  await world.runFor('1d');
  expect(await world.runs()).toEqual(['PROVIDER_UNREACHABLE', SECOND]);
});

it("keeps its token's limit, and ends with that token", async () => {
  const team = operator('team', ['staging']);
  const world = await scheduled({ ...STAGING, clusters: ['*'] }, team);
  const { tokens } = world.core;
  await tokens.create({ name: 'team', role: 'operator', clusters: ['staging'] }, ADMIN);
  const other = operator('other', ['prod-*']);
  expect(await world.core.schedules.list(other)).toEqual([]);
  await expect(world.schedule({ ...STAGING, clusters: ['*'] }, other)).rejects.toMatchObject({ kind: 'conflict' });
  await world.runFor('7d');
  await tokens.revoke('team', ADMIN);
  await world.runFor('7d');
  expect({ runs: await world.runs(), touched: world.touched }).toEqual({
    runs: [FIRST, 'TOKEN_ENDED'],
    touched: ['staging'],
  });
});

it.each([
  [{ ...STAGING, window: 'weekned' }, 'Did you mean "weekend"?'],
  [{ ...STAGING, clusters: ['stagign'] }, 'Did you mean "staging"?'],
  [{ ...STAGING, waves: [wave('a', ['prod-a'])] }, 'either waves or clusters'],
  [{ ...STAGING, intent: { change: PATCH, accept: ['FROZEN'] } }, 'cannot accept FROZEN'],
])('refuses bad input %#, and keeps the schedule as it was', async (document, message) => {
  const world = await scheduled();
  await expect((async () => world.schedule(document))()).rejects.toThrow(message);
  await world.schedule(STAGING);
  expect(await world.eventTypes('schedule:weekly')).toEqual(['ScheduleSaved']);
});

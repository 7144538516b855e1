import { expect, it } from '@jest/globals';
import { ADMIN, World } from '../../support/world.js';

const OPERATOR = { actor: { type: 'token', name: 'ci' }, role: 'operator' };
const NIGHTS = { timezone: 'UTC', start: '22:00', end: '04:00' };
const STOP = { reason: 'Incident' };
const calendarOf = () => new World({ fleet: false }).core.calendar;

it('lets an operator save a window only as it stands', async () => {
  const calendar = calendarOf();
  await expect(calendar.putWindow('w', NIGHTS, OPERATOR)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await calendar.putWindow('w', NIGHTS, ADMIN, 'fleet');
  expect(await calendar.putWindow('w', NIGHTS, OPERATOR)).toMatchObject({ set: 'fleet', updatedBy: ADMIN.actor });
  await expect(calendar.putWindow('w', { ...NIGHTS, end: '05:00' }, OPERATOR)).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });
});

it('keeps an emergency stop out of a set, unless an admin puts it there', async () => {
  const calendar = calendarOf();
  await calendar.putFreeze('stop', STOP, OPERATOR);
  expect(await calendar.putFreeze('stop', STOP, OPERATOR, 'fleet')).toMatchObject({
    set: undefined,
    findings: [{ code: 'NOT_IN_SET' }],
  });
  await expect(calendar.deleteFreeze('stop', ADMIN, 'fleet')).rejects.toMatchObject({ code: 'OTHER_SET' });
  expect(await calendar.putFreeze('stop', STOP, ADMIN, 'fleet')).toMatchObject({ set: 'fleet' });
});

it("refuses another set's document, and lets go of one that is changed by hand", async () => {
  const calendar = calendarOf();
  await calendar.putFreeze('close', { reason: 'Year end' }, ADMIN, 'fleet');
  await expect(calendar.putFreeze('close', STOP, ADMIN, 'edge')).rejects.toMatchObject({ code: 'OTHER_SET' });
  await calendar.putFreeze('close', STOP, ADMIN);
  expect(await calendar.membersOf('fleet', ADMIN)).toEqual([]);
});

it('shows the calendar that a plan assumes to that plan alone', async () => {
  const calendar = calendarOf();
  await calendar.putFreeze('stop', STOP, ADMIN);
  const apply = { windows: [{ name: 'w', ...NIGHTS }], freezes: [], deletedWindows: [], deletedFreezes: ['stop'] };
  const look = async () => {
    const [{ windows }, glanced] = [await calendar.read(), await calendar.glance()];
    return { windows: windows.length, freezes: glanced.timetable({ name: 'any' }).freezes.length };
  };
  const [inside, beside] = await Promise.all([calendar.assuming(apply, ADMIN, look), look()]);
  expect({ inside, beside }).toEqual({ inside: { windows: 1, freezes: 0 }, beside: { windows: 0, freezes: 1 } });
});

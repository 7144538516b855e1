import { expect, it } from '@jest/globals';
import { World } from '../../support/world.js';
import { finding, iso, putWindow } from '../../support/calendar.js';

async function save(cron) {
  const world = new World({ fleet: false });
  const saved = await putWindow(world, 'w', { cron, duration: '1h' });
  const openings = await world.core.calendar.occurrences('w', undefined, 4);
  return { warning: finding(saved, 'CRON_EITHER_DAY'), days: openings.map(({ start }) => iso(start).slice(5, 10)) };
}

it('opens on either day field, says so, and offers spellings that do what they say', async () => {
  const { warning, days } = await save('0 12 28-31 * 6');
  expect(days).toEqual(['01-09', '01-16', '01-23', '01-28']);
  const [lastSaturday, both] = [...warning.hint.matchAll(/"(.+?)"/g)].map(([, cron]) => cron);
  expect(await save(lastSaturday)).toEqual({ days: ['01-30', '02-27', '03-27', '04-24'] });
  expect(await save(both)).toEqual({ days: ['01-30', '05-29', '07-31', '08-28'] });
});

it.each(['0 12 */2 * 6', '0 12 L * sat', ' 0  12 1-7 * 6#1'])('warns of "%s"', async (cron) => {
  expect((await save(cron)).warning).toMatchObject({ severity: 'warning' });
});

it.each(['0 12 * * 6', '0 12 28-31 * *'])('does not warn of "%s"', async (cron) => {
  expect((await save(cron)).warning).toBeUndefined();
});

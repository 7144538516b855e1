import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { occurrencesOf, reachOf } from './occurrences.js';
import { Timetable } from './timetable.js';
import { DAYS } from '../contract/calendar.js';
import { readDocuments } from '../contract/documents.js';
import { at, DAY, HOUR, iso, MINUTE, windowOf } from '../../test/support/calendar.js';

const spans = (document, from, count) =>
  occurrencesOf(windowOf(document), at(from), count).map(
    ({ start, end }) => `${iso(start).slice(0, 16)} ${iso(end).slice(11, 16)}`,
  );

describe('a window', () => {
  it('belongs to the day on which it opens', () => {
    const nights = windowOf({ timezone: 'America/Los_Angeles', days: DAYS.slice(0, 5), start: '21:00', end: '05:00' });
    const isOpen = (instant) => new Timetable([[nights]]).staysOpen(at(instant));
    expect(isOpen('2027-01-09T02:00:00-08:00')).toBe(true);
    expect(isOpen('2027-01-11T02:00:00-08:00')).toBe(false);
  });

  it.each([
    [
      'follows a clock change',
      { timezone: 'America/New_York', start: '18:00', end: '20:00' },
      '2026-03-07T12:00Z',
      ['2026-03-07T23:00 01:00', '2026-03-08T22:00 00:00'],
    ],
    [
      'opens when the clocks jump past its start',
      { timezone: 'Europe/Berlin', start: '2:30', end: '4:00' },
      '2027-03-28T00:00Z',
      ['2027-03-28T01:00 02:00'],
    ],
    [
      'is left out when the clocks skip all of it',
      { timezone: 'Europe/Berlin', start: '2:10', end: '2:50' },
      '2027-03-28T00:00Z',
      ['2027-03-29T00:10 00:50'],
    ],
    [
      'opens once when an hour is repeated',
      { timezone: 'Europe/Berlin', cron: '30 2 * * *', duration: '10m' },
      '2026-10-25T00:00Z',
      ['2026-10-25T00:30 00:40', '2026-10-26T01:30 01:40'],
    ],
    [
      'opens on the second Saturday',
      { cron: '0 22 * * 6#2', duration: '6h' },
      '2027-01-10T03:59Z',
      ['2027-01-09T22:00 04:00', '2027-02-13T22:00 04:00'],
    ],
    [
      'opens every other week, and not before the first',
      { days: ['sat', 'sun'], start: '9:00', end: '24:00', every: { weeks: 2, from: '2027-01-09' } },
      '2026-12-01T00:00Z',
      ['2027-01-09T09:00 00:00', '2027-01-10T09:00 00:00', '2027-01-23T09:00 00:00'],
    ],
    ['is shut at its end', { start: '9:00', end: '10:00' }, '2027-01-04T10:00Z', ['2027-01-05T09:00 10:00']],
  ])('%s', (_title, document, from, expected) => {
    expect(spans(document, from, expected.length)).toEqual(expected);
  });

  it('reaches to the end of the last of many overlapping openings', () => {
    const window = windowOf({ cron: '* 8-11 * * *', duration: '6h' });
    expect(iso(reachOf(window, at('2027-01-04T13:00Z')))).toBe('2027-01-04T17:59:00.000Z');
  });

  it('counts openings that touch as one', () => {
    const [evening, night] = [windowOf({ start: '23:00', end: '24:00' }), windowOf({ start: '0:00', end: '1:00' })];
    const start = (ms) => new Timetable([[evening, night]]).nextStart(at('2027-01-04T09:00Z'), ms);
    expect(start(2 * HOUR)).toBe(at('2027-01-04T23:00Z'));
    expect(start(2 * HOUR + 1)).toBeUndefined();
  });

  it('is read as people mean it', () => {
    const [{ value }] = readDocuments(
      Buffer.from('days: [Sat, sunday, THURS]\nstart: 22:00\nend: 9:00\nevery: {weeks: 2, from: 2027-01-09}'),
      'w.yaml',
    );
    expect(windowOf(value)).toMatchObject({
      days: ['sat', 'sun', 'thu'],
      start: '22:00',
      end: '09:00',
      every: { from: '2027-01-09' },
    });
  });

  const hours = { start: '22:00', end: '04:00' };
  it.each([
    [{ ...hours, timezone: 'Europe/Berln' }, '"Europe/Berln" is not a time zone. Did you mean "Europe/Berlin"?'],
    [{ ...hours, timezone: 'BST' }, '"BST" is not a time zone'],
    [{ ...hours, timezone: '+01:00' }, '"+01:00" is not a time zone'],
    [{ ...hours, timezone: undefined }, 'timezone: Is required'],
    [{ ...hours, days: ['satruday'] }, '"satruday" is not a day. Did you mean "saturday"?'],
    [{ ...hours, days: [] }, 'would never open'],
    [{ ...hours, start: '25:00' }, '"25:00" is not a time of day'],
    [{ ...hours, start: 2200 }, '2200 is not a time of day'],
    [{ ...hours, start: '24:00' }, '"24:00" ends a day'],
    [{ ...hours, every: { weeks: 2, from: '2027-02-30' } }, '"2027-02-30" is not a date'],
    [{ ...hours, cron: '0 22 * * 6', duration: '1h' }, 'start: Does not go with cron'],
    [{ start: '22:00' }, 'end: Is required'],
    [{ cron: '0 22 * * 6' }, 'duration: Is required'],
    [{ cron: '0 22 * * 6', duration: '0s' }, 'longer than 0s'],
    [{ cron: 'at ten', duration: '1h' }, '"at ten" is not a cron expression'],
    [{ cron: '61 22 * * *', duration: '1h' }, '"61 22 * * *" is not a cron expression'],
    [{ cron: '0 0 30 2 *', duration: '1h' }, '"0 0 30 2 *" matches no date'],
  ])('is refused, naming the value: %j', (document, message) => {
    expect(() => windowOf(document)).toThrow(message);
  });
});

describe.each([
  'UTC',
  'Europe/Berlin',
  'America/Los_Angeles',
  'Asia/Kathmandu',
  // Its clocks change by half an hour.
  'Australia/Lord_Howe',
  // Its clocks change at midnight.
  'America/Santiago',
])('a year in %s, reckoned minute by minute', (timezone) => {
  const LEAD = 3 * 1440;
  const MINUTES = LEAD + 365 * 1440;
  const FIRST = at('2027-01-01T00:00Z') / MINUTE - LEAD;

  /** Gives what the clocks show in each minute, in minutes since 1970. It asks Intl, not the code under test. */
  function readClocks() {
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone: timezone, dateStyle: 'short', timeStyle: 'short' });
    const offset = (index) =>
      at(`${format.format((FIRST + index) * MINUTE).replace(' ', 'T')}Z`) / MINUTE - FIRST - index;
    const clocks = new Int32Array(MINUTES);
    for (let day = 0; day < MINUTES; day += 1440) {
      const steady = offset(day) === offset(day + 1440) ? offset(day) : undefined;
      for (let index = day; index < day + 1440; index += 1) clocks[index] = FIRST + index + (steady ?? offset(index));
    }
    return clocks;
  }

  /** Watches the clocks: each minute that they reach for the first time may open the window, or close it. */
  function reckon(clocks, { days, start, end, length, every }) {
    const open = new Uint8Array(MINUTES);
    const firstDay = every && at(every.from) / DAY;
    const opensOn = (day) =>
      days.includes(DAYS[(day + 3) % 7]) &&
      (!every || (day >= firstDay && Math.floor((day - firstDay) / 7) % every.weeks === 0));
    let [reached, isOpen, closesAt] = [clocks[0] - 1, false, 0];
    for (let index = 0; index < MINUTES; index += 1) {
      while (reached < clocks[index]) {
        reached += 1;
        if (reached % 1440 === end) isOpen = false;
        if (reached % 1440 === start && opensOn((reached - start) / 1440)) [isOpen, closesAt] = [true, index + length];
      }
      open[index] = (length ? index < closesAt : isOpen) ? 1 : 0;
    }
    return open;
  }

  const hhmm = (minutes) => iso(minutes * MINUTE).slice(11, 16);
  const documentOf = ({ days, start, end, length, every }) =>
    length
      ? { timezone, every, cron: `${start % 60} ${Math.floor(start / 60)} * * ${days.join()}`, duration: `${length}m` }
      : { timezone, every, days, start: hhmm(start), end: hhmm(end) };

  // Most times lie in the small hours, where clocks change.
  const time = fc.oneof(
    fc.integer({ min: 0, max: 1439 }),
    fc.integer({ min: -4, max: 14 }).map((quarter) => (quarter * 15 + 1440) % 1440),
  );
  const rules = fc.record({
    days: fc.oneof(fc.subarray([...DAYS], { minLength: 1 }), fc.constant(['sat', 'sun'])),
    start: time,
    end: time,
    length: fc.option(fc.integer({ min: 1, max: 2 * 1440 }), { nil: undefined, freq: 2 }),
    every: fc.option(
      fc.record({
        weeks: fc.integer({ min: 1, max: 4 }),
        from: fc.integer({ min: -40, max: 40 }).map((days) => iso(at('2027-01-01') + days * DAY).slice(0, 10)),
      }),
      { nil: undefined, freq: 2 },
    ),
  });

  it('agrees on every minute, and on where work of some length first fits', () => {
    const clocks = readClocks();
    const probes = fc.array(
      fc.tuple(fc.integer({ min: LEAD, max: MINUTES - 60 * 1440 }), fc.integer({ min: 1, max: 90 })),
      { maxLength: 4 },
    );
    fc.assert(
      fc.property(rules, probes, (rule, questions) => {
        const window = windowOf(documentOf(rule));
        const expected = reckon(clocks, rule);
        const actual = new Uint8Array(MINUTES);
        const indexOf = (ms) => Math.max(0, ms / MINUTE - FIRST);
        for (let from = FIRST * MINUTE; indexOf(from) < MINUTES;) {
          const [{ start, end }] = occurrencesOf(window, from, 1);
          actual.fill(1, indexOf(start), indexOf(end));
          from = end;
        }
        const differs = Buffer.compare(actual.subarray(LEAD), expected.subarray(LEAD)) !== 0;
        const wrong = differs && actual.findIndex((open, index) => index >= LEAD && open !== expected[index]);
        expect(wrong && iso((FIRST + wrong) * MINUTE)).toBe(false);
        for (const [from, length] of questions) {
          const fit = Buffer.from(expected.buffer).indexOf(Buffer.alloc(length, 1), from);
          if (fit >= 0)
            expect(new Timetable([[window]]).nextStart((FIRST + from) * MINUTE, length * MINUTE)).toBe(
              (FIRST + fit) * MINUTE,
            );
        }
      }),
      { numRuns: Number(process.env.WINDOW_RUNS ?? 12) },
    );
  });
});

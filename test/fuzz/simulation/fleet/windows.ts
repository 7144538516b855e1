import { DAY, HOUR, MINUTE } from '../../../support/calendar.js';

/** The judge works out the openings from these, and so shares no code with the calendar. */
export const CLOCK_CHANGES = [
  { timezone: 'Europe/Berlin', at: Date.parse('2027-03-28T01:00Z'), before: HOUR, after: 2 * HOUR },
  { timezone: 'Europe/Berlin', at: Date.parse('2027-10-31T01:00Z'), before: 2 * HOUR, after: HOUR },
  { timezone: 'America/New_York', at: Date.parse('2027-03-14T07:00Z'), before: -5 * HOUR, after: -4 * HOUR },
  { timezone: 'America/New_York', at: Date.parse('2027-11-07T06:00Z'), before: -4 * HOUR, after: -5 * HOUR },
];

const DAYS = [-2, -1, 0, 1, 2, 3, 4, 5];
const sinceMidnight = (time) => Date.parse(`1970-01-01T${time}Z`);

/** Gives the instant at which the clocks first show this time, on the day that is `day` days after the change. */
function reached({ at, before, after }, day, timeMs) {
  const wall = (Math.floor(at / DAY) + day) * DAY + timeMs;
  return wall - before < at ? wall - before : Math.max(at, wall - after);
}

/** It is shut for a short time each night, around the change. */
function nightly(change, dice) {
  const [end, start] = dice.pick([
    ['00:30', '01:30'],
    ['01:30', '02:30'],
    ['01:45', '03:15'],
    ['02:30', '04:00'],
  ]);
  const openings = DAYS.map((day) => ({
    from: reached(change, day, sinceMidnight(start)),
    to: reached(change, day + 1, sinceMidnight(end)),
  }));
  return { document: { start, end }, openings };
}

function everyThreeHours(change, dice) {
  const [first, minutes] = [dice.pick([0, 1, 2]), dice.pick([100, 135])];
  const hours = Array.from({ length: 8 }, (_, index) => first + 3 * index);
  const starts = DAYS.flatMap((day) => hours.map((hour) => reached(change, day, hour * HOUR + 30 * MINUTE)));
  return {
    document: { cron: `30 ${hours.join()} * * *`, duration: `${minutes}m` },
    openings: starts.map((from) => ({ from, to: from + minutes * MINUTE })),
  };
}

/** Picks a window that closes and opens around the change, and gives its openings and the spans between them. */
export function pickWindow(change, dice) {
  const { document, openings } = dice.pick([nightly, everyThreeHours])(change, dice);
  return {
    document: { timezone: change.timezone, ...document },
    openings,
    shut: openings.slice(1).map(({ from }, index) => ({ from: openings[index].to, to: from })),
  };
}

import type { Cron } from 'croner';
import { cronOf, DAYS, type Window } from '../contract/calendar.js';
import { durationMs } from '../contract/duration.js';
import { DAY_MS, instantOf, wallTimeOf } from './wall-clock.js';

/** It runs from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

const WEEK_MS = 7 * DAY_MS;
const MINUTE_MS = 60_000;
/** A window counts as never opening once this many candidates have been tried. */
const MOST_TRIES = 500;

const crons = new WeakMap<Window, Cron>();
/** A forecast asks about the same opening for step after step. */
const lastAnswers = new WeakMap<Window, { at: number; span: Span }>();

function timeOfDayMs(time = '00:00'): number {
  const [hours = 0, minutes = 0, seconds = 0] = time.split(':').map(Number);
  return ((hours * 60 + minutes) * 60 + seconds) * 1000;
}

/** Finds the first wall time from `wall` on that lies in one of the window's weeks. */
function inItsWeeks({ every }: Window, wall: number): number {
  if (!every) return wall;
  const first = Date.parse(every.from);
  if (wall < first) return first;
  const cycleMs = every.weeks * WEEK_MS;
  const intoCycle = (wall - first) % cycleMs;
  return intoCycle < WEEK_MS ? wall : wall - intoCycle + cycleMs;
}

function nextByDays(window: Window, at: number): Span | undefined {
  const { timezone, days = DAYS } = window;
  const [start, end] = [timeOfDayMs(window.start), timeOfDayMs(window.end)];
  const yesterday = (Math.floor(wallTimeOf(at, timezone) / DAY_MS) - 1) * DAY_MS;
  for (let day = yesterday, tries = 0; tries < MOST_TRIES; day += DAY_MS, tries += 1) {
    day = inItsWeeks(window, day);
    const weekday = (new Date(day).getUTCDay() + 6) % 7;
    if (!days.some((name) => name === DAYS[weekday])) continue;
    const closes = instantOf(day + end + (end <= start ? DAY_MS : 0), timezone);
    const opens = closes > at ? instantOf(day + start, timezone) : closes;
    if (opens < closes) return { start: opens, end: closes };
  }
  return undefined;
}

function nextByCron(window: Window, pattern: string, lengthMs: number, at: number): Span | undefined {
  const cron = crons.get(window) ?? cronOf(pattern);
  crons.set(window, cron);
  let after = wallTimeOf(at - lengthMs, window.timezone);
  for (let tries = 0; tries < MOST_TRIES; tries += 1) {
    const wall = cron.nextRun(new Date(after))?.getTime();
    if (wall === undefined) return undefined;
    const allowed = inItsWeeks(window, wall);
    const start = instantOf(wall, window.timezone);
    if (allowed === wall && start + lengthMs > at) return { start, end: start + lengthMs };
    after = Math.max(wall, allowed - 1000);
  }
  return undefined;
}

/** Finds the first opening that contains or follows `at`. */
export function nextOccurrence(window: Window, at: number): Span | undefined {
  const last = lastAnswers.get(window);
  if (last && last.at <= at && at < last.span.end) return last.span;
  const { cron, duration } = window;
  const span = cron && duration ? nextByCron(window, cron, durationMs(duration), at) : nextByDays(window, at);
  if (span) lastAnswers.set(window, { at, span });
  return span;
}

export function occurrencesOf(window: Window, from: number, count: number): Span[] {
  const spans: Span[] = [];
  while (spans.length < count) {
    const span = nextOccurrence(window, spans.at(-1)?.end ?? from);
    if (!span) break;
    spans.push(span);
  }
  return spans;
}

/** Finds the latest end of the openings that contain `at`, or `at` if the window is shut. It stops at `enough`. */
export function reachOf(window: Window, at: number, enough = Infinity): number {
  const first = nextOccurrence(window, at);
  if (!first || first.start > at) return at;
  let { end } = first;
  const beganBy = (after: number): Span | undefined => {
    const span = nextOccurrence(window, after);
    return span && span.start <= at ? span : undefined;
  };
  if (end >= enough || !window.cron || !beganBy(end)) return end;
  // A cron's openings may overlap by the thousand, so the last one is found by halving.
  for (let leap = first.end - first.start; leap >= MINUTE_MS / 2; leap /= 2) end = beganBy(end + leap)?.end ?? end;
  return end;
}

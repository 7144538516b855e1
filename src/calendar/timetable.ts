import type { Freeze, Window } from '../contract/calendar.js';
import { nextOccurrence, reachOf, type Span } from './occurrences.js';
import { DAY_MS } from './wall-clock.js';

/** A search gives up after a year and `FEWEST_TRIES` openings, or after `MOST_TRIES` openings. */
const HORIZON_MS = 400 * DAY_MS;
const FEWEST_TRIES = 30;
const MOST_TRIES = 1500;
/** People write the year 9999 to mean for ever, and a date past it cannot be stored. */
const END_OF_TIME = Date.UTC(9999, 0);

export const spanOf = ({ from, to }: Freeze): Span => ({
  start: Date.parse(from),
  end: to ? Date.parse(to) : Infinity,
});

/** Openings that touch or overlap count as one. The search stops at `enough`. */
function closingOf(choice: Window[], at: number, enough: number): number {
  let end = at;
  while (end < enough) {
    const further = Math.max(...choice.map((window) => reachOf(window, end, enough)));
    if (further === end) break;
    end = further;
  }
  return end;
}

const openingOf = (choice: Window[], at: number): number =>
  Math.min(...choice.map((window) => nextOccurrence(window, at)?.start ?? Infinity));

/** Work may go on while one window of each choice is open and no freeze is in force. */
export class Timetable {
  constructor(
    private readonly choices: Window[][],
    readonly freezes: Freeze[] = [],
  ) {}

  get windows(): Window[] {
    return [...new Set(this.choices.flat())];
  }

  withoutFreezes(): Timetable {
    return new Timetable(this.choices);
  }

  /** Lists the freezes that work of this length would run into. */
  freezesDuring(start: number, lengthMs: number): Freeze[] {
    return this.freezes.filter((freeze) => {
      const span = spanOf(freeze);
      return span.start < start + Math.max(1, lengthMs) && span.end > start;
    });
  }

  /** Tells whether the windows stay open that long without a break, whatever the freezes say. */
  staysOpen(start: number, lengthMs = 0): boolean {
    const end = start + Math.max(1, lengthMs);
    return this.choices.every((choice) => closingOf(choice, start, end) >= end);
  }

  fits(start: number, lengthMs: number): boolean {
    return this.freezesDuring(start, lengthMs).length === 0 && this.staysOpen(start, lengthMs);
  }

  /** Finds the first instant from `from` on at which work of this length fits, or undefined if there is none. */
  nextStart(from: number, lengthMs = 0): number | undefined {
    let start = from;
    for (let tries = 0; tries < MOST_TRIES && (tries < FEWEST_TRIES || start < from + HORIZON_MS); tries += 1) {
      const next = this.pastObstacles(start, Math.max(1, lengthMs));
      if (next === start) return start;
      if (next >= END_OF_TIME) return undefined;
      start = next;
    }
    return undefined;
  }

  /** Returns `start` if the work fits there, or else a later instant before which it cannot. */
  private pastObstacles(start: number, lengthMs: number): number {
    const thaws = this.freezesDuring(start, lengthMs).map((freeze) => spanOf(freeze).end);
    if (thaws.length > 0) return Math.max(...thaws);
    const openings = this.choices.map((choice) => {
      const closing = closingOf(choice, start, start + lengthMs);
      return closing >= start + lengthMs ? start : openingOf(choice, closing);
    });
    return Math.max(start, ...openings);
  }
}

import type { FreezeAnswer, Occurrence, WindowAnswer } from '../../contract/calendar.js';
import { get, itemPath, type Page } from '../api/client.js';
import type { Span } from '../ui/chart.js';
import { formatDayAndMinute } from '../ui/time.js';

/** This many hold a week of any window, since none opens more often than each minute. */
const MOST_OPENINGS = 11_000;
/** Most windows open once a day at most, so a small page comes first. */
const FIRST_PAGE = 20;
const LATER_PAGES = 500;

export const spanOf = ({ start, end }: Occurrence): Span => ({ start: Date.parse(start), end: Date.parse(end) });

export const spanOfFreeze = ({ from, to }: FreezeAnswer): Span => ({
  start: Date.parse(from),
  end: to ? Date.parse(to) : Infinity,
});

export const describeSpan = ({ start, end }: Span): string =>
  `${formatDayAndMinute(start)} to ${end === Infinity ? 'no set end' : formatDayAndMinute(end)}`;

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** Reads the openings of a window that lie in `span`, wholly or in part. Those that touch count as one. */
export async function openingsOf({ name }: WindowAnswer, span: Span): Promise<Span[]> {
  const openings: Span[] = [];
  for (let read = 0, count = FIRST_PAGE; read < MOST_OPENINGS; read += count, count = LATER_PAGES) {
    const from = new Date(openings.at(-1)?.end ?? span.start).toISOString();
    const query = new URLSearchParams({ from, count: String(count) });
    const { items } = await get<Page<Occurrence>>(`${itemPath('windows', name)}/occurrences?${query}`);
    const within = items.map(spanOf).filter((opening) => overlap(opening, span));
    for (const opening of within) {
      const last = openings.at(-1);
      if (last && opening.start <= last.end) last.end = opening.end;
      else openings.push(opening);
    }
    if (within.length < count) break;
  }
  return openings;
}

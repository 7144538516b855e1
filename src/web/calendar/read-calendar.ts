import type { FreezeAnswer, Occurrence, WindowAnswer } from '../../contract/calendar.js';
import { get, itemPath, type Page } from '../api/client.js';
import type { Span } from '../ui/chart.js';
import { formatDayAndMinute } from '../ui/time.js';

export const spanOf = ({ start, end }: Occurrence): Span => ({ start: Date.parse(start), end: Date.parse(end) });

export const spanOfFreeze = ({ from, to }: FreezeAnswer): Span => ({
  start: Date.parse(from),
  end: to ? Date.parse(to) : Infinity,
});

export const describeSpan = ({ start, end }: Span): string =>
  `${formatDayAndMinute(start)} to ${end === Infinity ? 'no set end' : formatDayAndMinute(end)}`;

/** Reads a window's openings, beginning with the one that contains or follows `from`. */
export async function openingsOf({ name }: WindowAnswer, from: number): Promise<Span[]> {
  const query = new URLSearchParams({ from: new Date(from).toISOString(), count: '200' });
  return (await get<Page<Occurrence>>(`${itemPath('windows', name)}/occurrences?${query}`)).items.map(spanOf);
}

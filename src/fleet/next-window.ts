import { reachOf } from '../calendar/occurrences.js';
import type { CalendarSnapshot } from '../calendar/snapshot.js';
import { spanOf, type Timetable } from '../calendar/timetable.js';
import type { Cluster, ClusterRef } from '../contract/cluster.js';
import { iso } from '../platform/clock.js';

function nextWindow(timetable: Timetable, now: number): Cluster['nextWindow'] {
  const { windows, freezes } = timetable;
  const start = timetable.nextStart(now);
  if (start === undefined) return { start: null, end: null };
  if (start === now && windows.length === 0) return null;
  const closing = windows.length > 0 ? Math.max(...windows.map((window) => reachOf(window, start))) : Infinity;
  const end = Math.min(closing, ...freezes.map((freeze) => spanOf(freeze).start).filter((from) => from > start));
  return { start: iso(start), end: end === Infinity ? null : iso(end) };
}

/** Clusters under the same windows and freezes share one search. */
export function nextWindows(calendar: CalendarSnapshot, now: number): (cluster: ClusterRef) => Cluster['nextWindow'] {
  const known = new Map<string, Cluster['nextWindow']>();
  return (cluster) => {
    const timetable = calendar.timetable(cluster);
    const key = [timetable.windows, timetable.freezes].map((list) => list.map(({ name }) => name).join()).join(' ');
    if (!known.has(key)) known.set(key, nextWindow(timetable, now));
    return known.get(key) ?? null;
  };
}

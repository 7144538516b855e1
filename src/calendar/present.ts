import type { Freeze, FreezeAnswer, Occurrence, Window, WindowAnswer } from '../contract/calendar.js';
import { iso } from '../platform/clock.js';
import { nextOccurrence, type Span } from './occurrences.js';
import type { Entry } from './streams.js';
import { spanOf } from './timetable.js';

export const presentSpan = ({ start, end }: Span): Occurrence => ({ start: iso(start), end: iso(end) });

export function presentWindow({ document, updatedAt, updatedBy }: Entry<Window>, now: number): WindowAnswer {
  const next = nextOccurrence(document, now);
  return {
    kind: 'Window',
    ...document,
    open: next !== undefined && next.start <= now,
    next: next ? presentSpan(next) : null,
    updatedAt: iso(updatedAt),
    updatedBy,
  };
}

export function presentFreeze({ document, updatedAt, updatedBy }: Entry<Freeze>, now: number): FreezeAnswer {
  const { name, from, to = null, clusters = ['*'], reason, set } = document;
  const { start, end } = spanOf(document);
  const status = now >= end ? 'over' : now >= start ? 'active' : 'upcoming';
  return { kind: 'Freeze', name, from, to, clusters, reason, set, status, updatedAt: iso(updatedAt), updatedBy };
}

import { Timetable } from '../../calendar/timetable.js';
import type { Estimate } from '../../contract/plan.js';
import { rolloutOf } from '../../contract/rollout.js';
import { iso } from '../../platform/clock.js';
import { Durations } from './forecast/durations.js';
import { project, type Projection } from './forecast/projection.js';
import type { Outlook } from './rules.js';

export function toEstimate(
  workMs: number,
  { start, end }: Pick<Projection, 'start' | 'end'>,
  windows: number | null,
): Estimate {
  return {
    seconds: Math.ceil(workMs / 1000),
    start: start === undefined ? null : iso(start),
    end: end === undefined ? null : iso(end),
    windows,
  };
}

/** With no calendar and no history. */
export function plainEstimate(outlook: Outlook, now: number): Estimate {
  const durations = new Durations(outlook.cluster, rolloutOf(outlook.intent), []);
  const projection = project(outlook, new Timetable([]), durations, now);
  return toEstimate(projection.workMs, projection, null);
}

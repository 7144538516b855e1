import type { Timetable } from '../../../calendar/timetable.js';
import { nodesAtOnce, type Rollout, rolloutOf } from '../../../contract/rollout.js';
import type { Step } from '../../../providers/port/index.js';
import { liveSteps } from '../../domain/state.js';
import type { Outlook } from '../rules.js';
import { type Durations, takesTime } from './durations.js';
import { startOf } from './fit.js';

export interface Projection {
  /** Time spent on steps, without waits. */
  workMs: number;
  start?: number;
  lastStart?: number;
  /** Absent when some step can never start, as things stand. */
  end?: number;
  openings: number;
  /** The longest wait between two steps. */
  longestBreakMs: number;
}

/** Keeps one step of each batch that runs in parallel, since a batch takes the time of one step. */
function rounds(steps: Step[], rollout: Rollout, poolSizes: Outlook['poolSizes']): Step[] {
  const seen = new Map<string, number>();
  return steps.filter(({ parallel, spares = Infinity, stage, pool, zone }) => {
    if (!parallel) return true;
    const key = JSON.stringify([stage, pool, zone]);
    const before = seen.get(key) ?? 0;
    seen.set(key, before + 1);
    return before % Math.min(spares, nodesAtOnce(rollout, poolSizes?.[pool ?? ''] ?? 0)) === 0;
  });
}

/** Lays the steps on the timetable from `from` on, by the rule that the gate follows. */
export function project(outlook: Outlook, timetable: Timetable, durations: Durations, from: number): Projection {
  const rollout = rolloutOf(outlook.intent);
  const soakOf = ({ kind }: Step): number => (kind === 'node' || kind === 'group' ? rollout.soakMs : 0);
  const inFlight = (outlook.state ? liveSteps(outlook.state) : []).filter(({ step }) => takesTime(step));
  const ends = inFlight.map(
    ({ step, startedAt, soakFrom }) => (soakFrom ?? Math.max(from, startedAt + durations.of(step).ms)) + soakOf(step),
  );
  const toStart = outlook.steps.filter((step) => takesTime(step) && !inFlight.some((one) => one.step.key === step.key));

  let free: number | undefined = Math.max(from, ...ends);
  let previous = inFlight[0]?.startedAt;
  const projection: Projection = { workMs: free - from, openings: previous === undefined ? 0 : 1, longestBreakMs: 0 };
  if (toStart.length === 0) projection.start = previous ?? from;
  for (const step of rounds(toStart, rollout, outlook.poolSizes ?? outlook.state?.poolSizes)) {
    const { ms, windowMs } = durations.of(step);
    projection.workMs += ms + soakOf(step);
    const start: number | undefined = free === undefined ? undefined : startOf(timetable, free, windowMs);
    if (start !== undefined && free !== undefined) {
      if (previous === undefined || !timetable.staysOpen(previous, start - previous)) projection.openings += 1;
      if (previous !== undefined) projection.longestBreakMs = Math.max(projection.longestBreakMs, start - free);
      projection.start ??= start;
      projection.lastStart = previous = start;
    }
    free = start === undefined ? undefined : start + ms + soakOf(step);
  }
  return { ...projection, end: free };
}

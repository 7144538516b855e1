import type { Timetable } from '../../../calendar/timetable.js';
import { formatDuration } from '../../../contract/duration.js';
import type { KnownProblem } from '../../../contract/problem.js';
import type { Step } from '../../../providers/port/index.js';
import type { Duration } from './durations.js';

/** A reconcile comes a little after its time, so an opening that fits to the second would be missed every week. */
export const withSlack = (ms: number): number => ms + Math.min(60_000, Math.max(1000, ms / 10));

/** The earliest time from `from` on at which a step of this length fits. Undefined if there is none. */
export function startOf(timetable: Timetable, from: number, ms: number): number | undefined {
  return timetable.fits(from, ms) ? from : timetable.nextStart(from, withSlack(ms));
}

export function windowNames({ windows }: Timetable): string {
  return `${windows.length > 1 ? 'windows' : 'window'} ${windows.map(({ name }) => name).join(', ')}`;
}

export const roughly = (ms: number): string => {
  const unitMs = ms < 120_000 ? 1000 : 60_000;
  return formatDuration(Math.ceil(ms / unitMs) * unitMs);
};

export const timeoutField = ({ kind }: Step): string =>
  kind === 'control-plane' ? 'controlPlaneTimeout' : 'nodeTimeout';

export const sourceOf = ({ learned }: Duration): string =>
  learned ? 'going by earlier steps on this cluster' : 'by default, as there is no history yet';

/** Why the windows will never let this step start, if that is so. */
export function neverFits(
  timetable: Timetable,
  from: number,
  step: Step,
  duration: Duration,
): KnownProblem | undefined {
  const windows = timetable.withoutFreezes();
  if (windows.nextStart(from, withSlack(duration.windowMs)) !== undefined) return undefined;
  if (windows.nextStart(from) === undefined) {
    return {
      code: 'WINDOWS_NEVER_OVERLAP',
      message: `The intent's window and those that list the cluster are never open together (${windowNames(windows)}).`,
      hint: 'Change one of the windows, or leave "window" out of the intent.',
    };
  }
  return {
    code: 'WINDOW_TOO_SHORT',
    message: `No opening of ${windowNames(windows)} is long enough for ${step.name}, which should take ${roughly(duration.windowMs)} (${sourceOf(duration)}).`,
    hint:
      `Keep it open for at least ${roughly(withSlack(duration.windowMs))}.` +
      (duration.learned
        ? ''
        : ` If the step is known to be quicker, a shorter rollout.${timeoutField(step)} lowers what it needs.`),
  };
}

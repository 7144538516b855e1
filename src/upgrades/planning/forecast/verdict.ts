import type { Timetable } from '../../../calendar/timetable.js';
import type { Freeze } from '../../../contract/calendar.js';
import { listSome } from '../../../contract/nearest.js';
import { iso } from '../../../platform/clock.js';
import type { Step } from '../../../providers/port/index.js';
import { type GateResult, PASS, waitFor } from '../../gates/gate.js';
import type { Duration } from './durations.js';
import { neverFits, roughly, startOf, windowNames, withSlack } from './fit.js';

export function describeFreezes(freezes: Freeze[]): string {
  const describe = ({ name, reason, from, to }: Freeze): string =>
    `${name} (${reason}), from ${from} until ${to ?? 'it is deleted'}`;
  return `${freezes.length > 1 ? 'freezes' : 'freeze'} ${listSome(freezes.map(describe), 3)}`;
}

/** The freezes that stand now, or else those that take away the step's next chance. Later ones do not hold it yet. */
function freezesInTheWay(timetable: Timetable, now: number, start: number | undefined, ms: number): Freeze[] {
  const standing = timetable.freezesDuring(now, 0);
  if (standing.length > 0) return standing;
  const unfrozen = startOf(timetable.withoutFreezes(), now, ms) ?? now;
  return unfrozen === start ? [] : timetable.freezesDuring(unfrozen, withSlack(ms));
}

/** Whether the calendar lets this step start now, and if not, why and until when. */
export function verdictOf(timetable: Timetable, now: number, step: Step, duration: Duration): GateResult {
  const start = startOf(timetable, now, duration.windowMs);
  if (start === now) return PASS;
  const problem = start === undefined ? neverFits(timetable, now, step, duration) : undefined;
  if (problem) return { is: 'fail', problem };

  const then = start === undefined ? '' : ` The next step can start at ${iso(start)}.`;
  const needs = `it should take ${roughly(duration.windowMs)}`;
  const freezes = freezesInTheWay(timetable, now, start, duration.windowMs);
  if (freezes.length > 0)
    return { is: 'wait', wait: waitFor('FREEZE', `Blocked by ${describeFreezes(freezes)}.${then}`, start) };
  const why = timetable.staysOpen(now)
    ? `Too little is left of ${windowNames(timetable)} for ${step.name}: ${needs}.`
    : `Outside ${windowNames(timetable)}.`;
  return { is: 'wait', wait: waitFor('WINDOW', why + then, start) };
}

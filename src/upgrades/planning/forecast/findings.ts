import type { Timetable } from '../../../calendar/timetable.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { formatDuration } from '../../../contract/duration.js';
import { rolloutOf } from '../../../contract/rollout.js';
import { iso } from '../../../platform/clock.js';
import { isVisible, timeoutOf } from '../../domain/state.js';
import type { Outlook } from '../rules.js';
import type { Durations } from './durations.js';
import { neverFits, roughly, sourceOf, timeoutField, windowNames } from './fit.js';
import { project, type Projection } from './projection.js';
import { describeFreezes, verdictOf } from './verdict.js';
import { traitsOf } from '../../../providers/catalog.js';

function holdWarning({ cluster, intent }: Outlook, { longestBreakMs }: Projection): Finding[] {
  const means = traitsOf(cluster, intent.change.type).holdsMean;
  if (longestBreakMs === 0 || !means) return [];
  return [
    warning(
      'HOLD_BETWEEN_WINDOWS',
      `The roll will not end in one window, so Drover's hold stays on the cluster for up to ${roughly(longestBreakMs)} between windows: ${means}.`,
      'Use a longer window, or upgrade fewer pools at a time. Until it ends, leave the cluster as it is in Rancher and Terraform.',
    ),
  ];
}

function deadlineWarning({ intent: { notAfter } }: Outlook, { lastStart }: Projection): Finding[] {
  if (!notAfter || lastStart === undefined || lastStart < Date.parse(notAfter)) return [];
  const message = `The last step should start at ${iso(lastStart)}, which is past notAfter (${notAfter}).`;
  return [warning('NOT_AFTER_TOO_SOON', message, 'Move notAfter, or expect the upgrade to halt with work left.')];
}

/** One warning for each timeout at which a healthy step would halt the upgrade. */
export function timeoutWarnings({ intent, steps }: Outlook, durations: Durations): Finding[] {
  const rollout = rolloutOf(intent);
  const late = steps.filter((step) => durations.of(step).ms > timeoutOf(step, rollout));
  return late
    .filter((step, index) => late.findIndex((other) => timeoutField(other) === timeoutField(step)) === index)
    .map((step) => {
      const duration = durations.of(step);
      return warning(
        'TIMEOUT_TOO_SHORT',
        `${step.name} should take ${roughly(duration.ms)} (${sourceOf(duration)}), but rollout.${timeoutField(step)} allows it ${formatDuration(timeoutOf(step, rollout))}.`,
        'Raise the timeout, or expect the upgrade to halt while the provider is still at work.',
      );
    });
}

/** What the calendar has to say about a plan that could begin at `from`. */
export function calendarFindings(
  outlook: Outlook,
  timetable: Timetable,
  durations: Durations,
  from: number,
): Finding[] {
  const steps = outlook.steps.filter(isVisible);
  const [first] = steps;
  if (!first) return [];
  const longest = steps.reduce((a, b) => (durations.of(b).windowMs > durations.of(a).windowMs ? b : a));
  const problem = neverFits(timetable, from, longest, durations.of(longest));
  if (problem) return [blocker(problem.code, problem.message, problem.hint)];

  const projection = project(outlook, timetable, durations, from);
  const verdict = verdictOf(timetable, from, first, durations.of(first));
  const ahead = timetable.freezesDuring(from, (projection.end ?? Infinity) - from);
  const findings: Finding[] = [];
  if (verdict.is === 'wait') {
    const code = verdict.wait.reason === 'FREEZE' ? 'FROZEN' : 'OUTSIDE_WINDOW';
    findings.push(
      warning(code, verdict.wait.message, `The upgrade waits. In an emergency an admin can accept ${code}.`),
    );
  }
  if (ahead.length > 0 && findings[0]?.code !== 'FROZEN')
    findings.push(warning('FROZEN', `The roll will meet ${describeFreezes(ahead)}.`, 'It waits between two steps.'));
  return [...findings, ...holdWarning(outlook, projection), ...deadlineWarning(outlook, projection)];
}

/** Warnings for the windows and freezes that an intent overrides. They are stored with the upgrade, for the record. */
export function overrideFindings({ intent: { accept = [] } }: Outlook, unaccepted: Timetable, now: number): Finding[] {
  const freezes = unaccepted.freezesDuring(now, Infinity);
  const overridden = {
    OUTSIDE_WINDOW: unaccepted.windows.length > 0 && windowNames(unaccepted),
    FROZEN: freezes.length > 0 && describeFreezes(freezes),
  };
  return (['OUTSIDE_WINDOW', 'FROZEN'] as const)
    .filter((code) => accept.includes(code) && overridden[code])
    .map((code) => warning(code, `This upgrade overrides ${overridden[code]}.`, `The intent accepts ${code}.`));
}

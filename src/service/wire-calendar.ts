import { Calendar } from '../calendar/calendar.js';
import { freezeKind, windowKind } from '../calendar/streams.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/engine/evolve.js';
import { checkPatterns } from '../upgrades/hooks/pattern-check.js';
import { Timekeeper } from '../upgrades/forecast/timekeeper.js';
import { readHooks } from '../upgrades/hooks/hook.js';
import { Hooks } from '../upgrades/hooks/hooks.js';
import type { Engine } from './core.js';

export interface CalendarParts {
  calendar: Calendar;
}

export function wireCalendar(
  runtime: Runtime,
  { clusters, journal, dispatcher, rules, diagnostics }: Engine,
): CalendarParts {
  const { store, clock, config, transport } = runtime;
  const calendar = new Calendar(runtime, clusters);
  calendar.dependants.push(upgradeKind.name);
  // The wake-up is stored with the change itself, so a crash cannot leave an upgrade asleep on an old timetable.
  for (const { name } of [windowKind, freezeKind]) {
    dispatcher.register(name, async (stream) => {
      for (const kind of calendar.dependants) await journal.wake({ kind });
      await store.reschedule(stream, null);
    });
  }

  const timekeeper = new Timekeeper(calendar, journal, store, clock);
  calendar.windowUsers.push((window) => timekeeper.usersOf(window));
  rules.reviews.push((proposal) => timekeeper.review(proposal));
  rules.permits.push((state, step) => timekeeper.permit(state, step));
  rules.forecast = (outlook, now) => timekeeper.forecast(outlook, now);

  const configured = readHooks(config);
  const hooks = new Hooks(configured, transport, clock);
  rules.checks.push((moment, state, step, nodes) => hooks.check(moment, state, step, nodes));
  rules.isChecked = (cluster) => hooks.of(cluster).length > 0;
  diagnostics.add('calendar', (caller) => checkPatterns(calendar, configured, clusters, caller));
  return { calendar };
}

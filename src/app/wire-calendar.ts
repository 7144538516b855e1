import { CalendarService } from '../calendar/calendar.service.js';
import { freezeKind, windowKind } from '../calendar/streams.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/domain/evolve.js';
import { checkPatterns } from '../upgrades/gates/hooks/pattern-check.js';
import { ForecastService } from '../upgrades/planning/forecast/forecast.service.js';
import { readHooks } from '../upgrades/gates/hooks/hook.js';
import { Hooks } from '../upgrades/gates/hooks/hooks.js';
import type { Engine } from './core.js';

export interface CalendarParts {
  calendar: CalendarService;
}

export function wireCalendar(
  runtime: Runtime,
  { clusters, repository, dispatcher, rules, diagnostics }: Engine,
): CalendarParts {
  const { store, clock, config, transport } = runtime;
  const calendar = new CalendarService(runtime, clusters);
  calendar.dependants.push(upgradeKind.name);
  // The wake-up is stored with the change itself, so a crash cannot leave an upgrade asleep on an old timetable.
  for (const { name } of [windowKind, freezeKind]) {
    dispatcher.register(name, async (stream) => {
      for (const kind of calendar.dependants) await repository.wake({ kind });
      await store.reschedule(stream, null);
    });
  }

  const forecasts = new ForecastService(calendar, repository, store, clock);
  calendar.windowUsers.push((window) => forecasts.usersOf(window));
  rules.reviews.push((proposal) => forecasts.review(proposal));
  rules.permits.push((state, step) => forecasts.permit(state, step));
  rules.forecast = (outlook, now) => forecasts.forecast(outlook, now);

  const configured = readHooks(config);
  const hooks = new Hooks(configured, transport, clock);
  rules.checks.push((moment, state, step, nodes) => hooks.check(moment, state, step, nodes));
  rules.isChecked = (cluster) => hooks.of(cluster).length > 0;
  diagnostics.add('calendar', (caller) => checkPatterns(calendar, configured, clusters, caller));
  return { calendar };
}

import { freezeKind, windowKind } from '../calendar/streams.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/domain/evolve.js';
import { checkPatterns } from '../upgrades/gates/hooks/pattern-check.js';
import type { Engine } from './core.js';

export function wireCalendar({ store }: Runtime, engine: Engine): void {
  const { clusters, repository, dispatcher, rules, gates, hooks, calendar, forecasts, diagnostics } = engine;
  calendar.dependants.push(upgradeKind.name);
  // The wake-up is stored with the change itself, so a crash cannot leave an upgrade asleep on an old timetable.
  for (const { name } of [windowKind, freezeKind]) {
    dispatcher.register(name, async (stream) => {
      for (const kind of calendar.dependants) await repository.wake({ kind });
      await store.reschedule(stream, null);
    });
  }

  calendar.windowUsers.push((window) => forecasts.usersOf(window));
  rules.reviews.push((proposal) => forecasts.review(proposal));
  gates.add(forecasts.gate);
  gates.add(hooks);
  diagnostics.add('calendar', (caller) => checkPatterns(calendar, hooks.hooks, clusters, caller));
}

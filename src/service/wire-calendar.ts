import { Calendar } from '../calendar/calendar.js';
import { freezeKind, windowKind } from '../calendar/streams.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/engine/evolve.js';
import type { Engine } from './core.js';

export interface CalendarParts {
  calendar: Calendar;
}

export function wireCalendar(runtime: Runtime, { clusters, journal, dispatcher }: Engine): CalendarParts {
  const calendar = new Calendar(runtime, clusters);
  calendar.dependants.push(upgradeKind.name);
  // The wake-up is stored with the change itself, so a crash cannot leave an upgrade asleep on an old timetable.
  for (const { name } of [windowKind, freezeKind]) {
    dispatcher.register(name, async (stream) => {
      for (const kind of calendar.dependants) await journal.wake({ kind });
      await runtime.store.reschedule(stream, null);
    });
  }
  return { calendar };
}

import type { Runtime } from '../platform/runtime.js';
import type { Engine } from './core.js';

export type CalendarParts = object;

export function wireCalendar(_runtime: Runtime, _engine: Engine): CalendarParts {
  return {};
}

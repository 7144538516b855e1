import type { Runtime } from '../platform/runtime.js';
import type { Engine } from './core.js';
import type { CalendarParts } from './wire-calendar.js';

export type CampaignParts = object;

export function wireCampaigns(_runtime: Runtime, _engine: Engine, _calendar: CalendarParts): CampaignParts {
  return {};
}

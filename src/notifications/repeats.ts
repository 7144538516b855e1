import type { CampaignEvent } from '../campaigns/engine/events.js';
import type { StoredEvent } from '../contract/event.js';
import type { Target } from './targets.js';

/** One incident is one page, so a campaign's halt is not sent to a target that has been told of what caused it. */
export function repeatsAPage(stored: StoredEvent, target: Target): boolean {
  const { type, data } = stored as unknown as CampaignEvent;
  if (type !== 'CampaignHalted') return false;
  return data.continues === true || (data.haltOf !== undefined && target.hears('upgrade.halted', [data.haltOf]));
}

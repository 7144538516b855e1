import { campaignKind } from '../campaigns/engine/evolve.js';
import { currentWave } from '../campaigns/engine/state.js';
import { termsOfWave } from '../campaigns/engine/terms.js';
import type { StoredEvent } from '../contract/event.js';
import { termsOf } from '../contract/terms.js';
import { replay } from '../platform/store/stream-repository.js';
import type { Submission } from '../upgrades/domain/events.js';
import type { Notice } from './notice.js';

const waitsForApproval = ({ type, data }: StoredEvent): boolean => type === 'WaitChanged' && data.reason === 'APPROVAL';

/** Adds all that is to be approved, from the stream up to the notice's event. Undefined if the upgrade has asked before. */
export function withTerms(notice: Notice, history: StoredEvent[]): Notice | undefined {
  if (notice.type === 'upgrade.approval_needed') {
    if (history.filter(waitsForApproval).length > 1) return undefined;
    const { intent } = history[0]?.data as unknown as Submission;
    return { ...notice, data: { ...notice.data, terms: termsOf(intent) } };
  }
  const campaign = replay(campaignKind, history);
  const wave = campaign && currentWave(campaign);
  if (!wave) return notice;
  const { ticket = null, reason = null } = wave.intent;
  return { ...notice, data: { ...notice.data, ticket, reason, terms: termsOfWave(wave) } };
}

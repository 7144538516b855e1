import { Journal, type JournalParts } from '../platform/store/journal.js';
import type { UpgradeState } from '../upgrades/engine/state.js';
import type { UpgradeJournal } from '../upgrades/upgrade-journal.js';
import type { CampaignEvent } from './engine/events.js';
import { campaignKind } from './engine/evolve.js';
import { campaignId, type CampaignState, isOpen, membersOf } from './engine/state.js';

export class CampaignJournal extends Journal<CampaignState, CampaignEvent> {
  constructor(
    parts: JournalParts,
    private readonly upgrades: UpgradeJournal,
  ) {
    super(campaignKind, parts);
  }

  /** Its upgrades that it has not seen end, also those that a crash kept off its record. Oldest first. */
  async upgradesOf(state: CampaignState): Promise<UpgradeState[]> {
    if (state.ended) return [];
    const open = await this.upgrades.find({ parent: campaignId(state.name), ended: false });
    const ids = membersOf(state)
      .flatMap((member) => (isOpen(member) && member.upgrade) || [])
      .filter((id) => !open.some((stream) => stream.id === id));
    const others = ids.length > 0 ? await this.upgrades.find({ ids }) : [];
    return [...others, ...open].map((stream) => stream.state);
  }
}

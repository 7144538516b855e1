import { Injectable } from '@nestjs/common';
import { Runtime } from '../platform/runtime.js';
import { StreamRepository, UnreadableStream } from '../platform/store/stream-repository.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import type { CampaignEvent } from './engine/events.js';
import { campaignKind } from './engine/evolve.js';
import type { CampaignUpgrades, UnreadableUpgrade } from './engine/reconcile-inputs.js';
import { campaignId, type CampaignState, isOpen, membersOf } from './engine/state.js';

const missing = (id: string): UnreadableUpgrade => ({
  id,
  error: new UnreadableStream('STREAM_UNREADABLE', `${id} is not in the database. Restore it from a backup.`),
});

@Injectable()
export class CampaignRepository extends StreamRepository<CampaignState, CampaignEvent> {
  constructor(
    runtime: Runtime,
    private readonly upgrades: UpgradeRepository,
  ) {
    super(campaignKind, runtime);
  }

  async upgradesOf(state: CampaignState): Promise<CampaignUpgrades> {
    if (state.ended) return { upgrades: [], unreadable: [] };
    const open = await this.upgrades.findEach({ parent: campaignId(state.name), ended: false });
    const notIn = ({ readable, unreadable }: typeof open, ids: string[]): string[] =>
      ids.filter((id) => ![...readable, ...unreadable].some((stream) => stream.id === id));
    const ids = notIn(
      open,
      membersOf(state).flatMap((member) => (isOpen(member) && member.upgrade) || []),
    );
    const others = ids.length > 0 ? await this.upgrades.findEach({ ids }) : { readable: [], unreadable: [] };
    return {
      upgrades: [...others.readable, ...open.readable].map((stream) => stream.state),
      unreadable: [...others.unreadable, ...open.unreadable, ...notIn(others, ids).map(missing)],
    };
  }
}

import { SYSTEM } from '../platform/store/stream-repository.js';
import { waitFor } from '../upgrades/engine/decision-builder.js';
import type { Verdict } from '../upgrades/engine/reconcile-inputs.js';
import type { Rules } from '../upgrades/planning/rules.js';
import type { CampaignRepository } from './campaign.repository.js';
import type { CampaignEvent, MovedPatch } from './engine/events.js';
import { type CampaignState, isPaused } from './engine/state.js';
import { cannotPin, describeMoved, movedPatch, releaseOf } from './engine/tested.js';

const wait = (reason: string, message: string): Verdict => ({ is: 'wait', wait: waitFor(reason, message) });

/**
 * A campaign's word at the gate of its upgrades. An upgrade may wait for its window for days after it was submitted,
 * and meanwhile another may halt, or IBM may publish a fix pack.
 */
export function campaignPermit(campaigns: CampaignRepository): Rules['permits'][number] {
  return async ({ parent, tenure, cluster, intent, finished }, step) => {
    const campaign = parent ? (await campaigns.load(parent))?.state : undefined;
    if (!parent || !campaign) return { is: 'go' };
    const { name } = campaign;
    if (campaign.abortedBy) return wait('CAMPAIGN_ABORTED', `Campaign ${name} was aborted. Abort this upgrade too.`);
    if (isPaused(campaign)) return wait('CAMPAIGN_PAUSED', `Campaign ${name} is paused.`);
    if (campaign.halt && !tenure) return wait('CAMPAIGN_HALTED', `Campaign ${name} has halted.`);
    if (step.kind !== 'node' || !cannotPin(cluster, intent.change)) return { is: 'go' };

    // What a worker came back on counts too, since IBM does not always name the fix pack beforehand.
    const installed = finished.flatMap((one) => (one.step.kind === 'node' && one.result) || []);
    const movedIn = (state: CampaignState): MovedPatch | undefined =>
      movedPatch(state, cluster.provider, [...releaseOf(step), ...installed]);
    const moved = movedIn(campaign);
    if (!moved) return { is: 'go' };
    const report = (state = campaign): CampaignEvent[] =>
      !state.moved && movedIn(state) ? [{ type: 'PatchMoved', data: moved }] : [];
    await campaigns.update(parent, SYSTEM, report, { wake: true });
    return wait('CAMPAIGN_APPROVAL', `${describeMoved(moved)} Campaign ${name} needs approval.`);
  };
}

import type { Code } from '../contract/codes/table.js';
import { BEFORE_NEW_WORK, type Gate, type GateWait, PASS, waitFor } from '../upgrades/gates/gate.js';
import type { CampaignRepository } from './campaign.repository.js';
import { isCounted, waitsInLine } from './engine/admission.js';
import type { CampaignEvent } from './engine/events.js';
import { isPaused } from './engine/state.js';
import { cannotPin, describeMoved, movedPatch, releaseOf } from './engine/tested.js';

const wait = (reason: Code, message: string): GateWait => ({ is: 'wait', wait: waitFor(reason, message) });

/**
 * Holds an upgrade back for the sake of its campaign. An upgrade may wait for its window for days after it was submitted,
 * and meanwhile another may halt, or the provider may publish a patch that no earlier wave has tested.
 */
export const campaignGate = (campaigns: Pick<CampaignRepository, 'load'>): Gate => ({
  name: 'CAMPAIGN',
  at: BEFORE_NEW_WORK,
  async check({ state: { id, parent, tenure, cluster, clusterKey, intent, finished, abort }, step }) {
    const campaign = parent && step ? (await campaigns.load(parent))?.state : undefined;
    if (!campaign) return PASS;
    const { name } = campaign;
    // An upgrade that has heard of the abort only lifts its holds, and the campaign ends after it.
    if (campaign.abortedBy && abort) return PASS;
    if (campaign.abortedBy) return wait('CAMPAIGN_ABORTED', `Campaign ${name} was aborted. Abort this upgrade too.`);
    if (!tenure && !isCounted(campaign, clusterKey, id)) {
      if (campaign.ended) return wait('CAMPAIGN_ENDED', `Campaign ${name} has ended without this upgrade. Abort it.`);
      return { ...wait('QUEUED', `Waiting for campaign ${name} to let it begin.`), pace: 'soon' };
    }
    // An upgrade whose halt was tolerated can be retried after the end.
    if (campaign.ended) return PASS;
    if (isPaused(campaign)) return wait('CAMPAIGN_PAUSED', `Campaign ${name} is paused.`);
    if (campaign.halt && !tenure) return wait('CAMPAIGN_HALTED', `Campaign ${name} has halted.`);
    if (!tenure && waitsInLine(campaign, clusterKey)) {
      const message = `Campaign ${name} is upgrading as many clusters as its wave allows at once.`;
      return { ...wait('WAVE_FULL', message), pace: 'rarely' };
    }
    const releases = step ? releaseOf(step) : [];
    if (releases.length === 0 || !cannotPin(cluster, intent.change)) return PASS;

    // The version that a worker came back on counts too, since IBM does not always name the fix pack beforehand.
    const installed = finished.flatMap((one) => (one.step.kind === 'node' && one.result) || []);
    const moved = movedPatch(campaign, cluster.provider, [...releases, ...installed]);
    if (!moved) return PASS;
    const report: CampaignEvent | undefined = campaign.moved ? undefined : { type: 'PatchMoved', data: moved };
    return { ...wait('CAMPAIGN_APPROVAL', `${describeMoved(moved)} Campaign ${name} needs approval.`), report };
  },
});

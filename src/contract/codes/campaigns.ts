import type { Entry } from './entry.js';

export const CAMPAIGNS = {
  CAMPAIGN_ABORTED: {
    kinds: ['wait'],
    meaning: "This upgrade's campaign was aborted, so it starts no further step.",
    action: 'Run `drover abort ID`.',
  },
  CAMPAIGN_APPROVAL: {
    kinds: ['wait'],
    meaning:
      'The provider now offers a newer fix pack than the one that the campaign has tested. This upgrade waits until a person accepts it.',
    action: 'Run `drover campaigns approve NAME`, or abort the campaign.',
    see: 'concepts/campaigns.md',
  },
  CAMPAIGN_ENDED: {
    kinds: ['wait'],
    meaning: 'The campaign ended without this cluster before this upgrade was stored, so it will not begin.',
    action: 'Run `drover abort ID`.',
  },
  CAMPAIGN_EXISTS: {
    kinds: ['blocker', 'error'],
    meaning: 'A different campaign already has this name, and a campaign never changes.',
    action: 'Give this one a new name.',
  },
  CAMPAIGN_HALTED: {
    kinds: ['wait'],
    meaning: 'This upgrade has not begun, and its campaign has halted.',
    action: "Fix the campaign's own problem first. `drover campaigns show NAME` shows it.",
    see: 'concepts/campaigns.md#passing-a-wave',
  },
  CAMPAIGN_PAUSED: {
    kinds: ['wait'],
    meaning: "This upgrade's campaign is paused.",
    action: 'Run `drover campaigns resume NAME`.',
  },
  CLUSTERS_LEFT_OUT: {
    kinds: ['blocker'],
    meaning: 'Blockers leave clusters out of the campaign, which `--strict` does not allow.',
    action: 'Fix those blockers, or take the clusters out of their waves with `!NAME`.',
  },
  EMPTY_WAVE: {
    kinds: ['blocker', 'warning'],
    meaning: 'A wave has no cluster.',
    action: 'Correct its patterns, or remove it.',
  },
  IN_EARLIER_WAVE: {
    kinds: ['warning'],
    meaning: 'A wave names a cluster that an earlier wave already has. It stays in the earlier one.',
    action: 'To move it, add `!NAME` to the earlier wave.',
  },
  KIND_UNTESTED: {
    kinds: ['warning'],
    meaning: "No earlier wave has a cluster of this kind, so this wave is the first to run that kind's version.",
    action: 'Put a cluster of each kind in the first wave.',
    see: 'concepts/changes.md#relative-versions',
  },
  MISSED: {
    kinds: ['note'],
    meaning: 'A schedule started no campaign, because Drover was not running while its window was open.',
    action: 'Nothing. The next opening starts one as usual.',
  },
  NOT_APPLICABLE: {
    kinds: ['warning'],
    meaning:
      "The schedule's change does not apply to this cluster, so the schedule leaves it out. That does not count as drift.",
    action: 'Nothing, unless you meant the cluster to get the change.',
    see: 'guides/standing-policy.md#3-watch-the-drift',
  },
  NO_CLUSTERS: {
    kinds: ['blocker'],
    meaning:
      'No cluster of the campaign can take the change. If that shows only after it was submitted, it ends as `aborted`, and its name can be used again.',
    action: "Fix the cause that the message gives, or correct the waves' patterns.",
  },
  PART_LEFT_OUT: {
    kinds: ['warning'],
    meaning:
      'In a campaign, a part of a combined change does not apply to this cluster, and is left out for it. The other parts go ahead.',
    action: 'If it needs such a change, give it a wave with its own intent.',
    see: 'concepts/changes.md#several-changes-in-one-roll',
  },
  PLANNED_LATER: {
    kinds: ['warning'],
    meaning:
      'The campaign waits for another. The plan shows the clusters as they are now, and they are planned again once that one has succeeded.',
    action: 'Nothing. If the other campaign does not exist yet, apply it first, or above this one in the same file.',
  },
  PLANNING: {
    kinds: ['wait'],
    meaning: 'The campaign is making a plan for each of its clusters.',
    action: 'Nothing.',
  },
  SKIPPED: {
    kinds: ['note'],
    meaning: 'A person skipped this cluster, so the campaign went on without it, and ends as `partial`.',
    action: 'Upgrade the cluster by itself, or in a new campaign.',
  },
  STILL_GOING: {
    kinds: ['note'],
    meaning:
      "A schedule started no campaign, because its last one had not ended. That one's upgrades go on in this opening.",
    action:
      'If that campaign has halted or waits for approval, resolve that. The first opening after its end starts a new one.',
  },
  TOKEN_ENDED: {
    kinds: ['error'],
    meaning: 'The token that saved the schedule was revoked or has expired, so the schedule starts no campaign.',
    action: 'Apply the schedule again with a valid token.',
  },
  UNTESTED: {
    kinds: ['warning'],
    meaning: 'A wave has no cluster to test the change on, so the next wave will wait for approval.',
    action: 'Give the earlier wave a cluster that can take the change, or approve the next when it asks.',
  },
  UPGRADE_ABORTED: {
    kinds: ['halt', 'note'],
    meaning: "One of the campaign's upgrades was aborted, superseded or reverted. No other cluster starts.",
    action: 'Run `drover campaigns abort NAME`. Only if the change is sound, go on with `drover campaigns skip NAME`.',
  },
  UPGRADE_HALTED: {
    kinds: ['halt'],
    meaning: "One of the campaign's upgrades has halted. No other cluster starts.",
    action:
      '`drover status ID` gives the cause. After `drover retry ID` or `drover skip ID` the campaign goes on by itself. For a bad change, run `drover revert ID`.',
  },
  UPGRADE_PARTIAL: {
    kinds: ['note'],
    meaning: "This cluster's upgrade skipped a node, or could not tell what one runs. The campaign ends as `partial`.",
    action: '`drover status ID` says which. Fix that, and submit the change again.',
  },
  UPGRADE_PAUSED: {
    kinds: ['wait'],
    meaning: 'The campaign waits for an upgrade that a person has paused.',
    action: 'Run `drover resume ID` for that upgrade.',
  },
  UPGRADING: {
    kinds: ['wait'],
    meaning: 'The campaign waits for the upgrades of its present wave.',
    action: 'Nothing. `drover status ID` shows what each is doing.',
  },
  WAVE_FULL: {
    kinds: ['wait'],
    meaning: 'This upgrade was stored late, when its wave was already upgrading as many clusters as its `concurrency`.',
    action: 'Nothing. It begins when one of those has ended.',
  },
  WAVE_UNHEALTHY: {
    kinds: ['wait'],
    meaning:
      "A cluster of the wave is unhealthy or cannot be read, so the wave's soak, the time for which it has to stay healthy, cannot end. After `rollout.nodeTimeout` the campaign halts, unless it tolerates that failure.",
    action: 'Fix what the message names. If the change is at fault, run `drover campaigns abort NAME`.',
  },
} satisfies Record<string, Entry>;

import type { Campaign, CampaignMember, CampaignPlan, CampaignWave } from '../../contract/campaign.js';
import { describeChange } from '../../contract/describe-change.js';
import { listSome } from '../../contract/nearest.js';
import { iso } from '../../platform/clock.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import { presentUpgrade } from '../../upgrades/http/present.js';
import { actionsOf } from '../engine/commands.js';
import type { PlannedWave } from '../engine/events.js';
import { causeOf, shortfallOf } from '../engine/shortfall.js';
import { PLANNING } from '../engine/prepare.js';
import {
  awaitsApproval,
  type CampaignState,
  isPassedOver,
  type Member,
  membersOf,
  statusOf,
  type Wave,
  withEarlierChanges,
} from '../engine/state.js';
import { termsOfWave } from '../engine/terms.js';
import { toleranceOf } from '../engine/tolerance.js';

type WaveTerms = Omit<CampaignPlan['waves'][number], 'clusters' | 'estimate'>;

export const presentWaveTerms = (wave: PlannedWave): WaveTerms => ({
  name: wave.name,
  summary: describeChange(wave.intent.change),
  concurrency: wave.concurrency,
  soak: wave.soak,
  approval: wave.approval ? 'required' : 'none',
  tolerate: toleranceOf(wave),
  leftOut: wave.leftOut.map((one) => ({ ...one, cause: causeOf(one.reason, wave.intent) })),
});

function presentMember(member: Member, open: UpgradeState[]): CampaignMember {
  const { key, cluster, upgrade, ended, skipped, tolerated = null } = member;
  const live = open.find(({ clusterKey }) => clusterKey === key);
  // A campaign that has ended no longer reads the upgrades whose halts it tolerated.
  const unseen = tolerated ? (upgrade ? 'halted' : 'skipped') : 'pending';
  const { status, progress } =
    ended ?? (live ? presentUpgrade(live, null) : ({ status: unseen, progress: null } as const));
  return { cluster, status: skipped ? 'skipped' : status, upgrade: upgrade ?? live?.id ?? null, progress, tolerated };
}

/** Lists what its upgrades have changed, and what those that are still to come were planned to change. */
function sourceChangesOf(state: CampaignState, open: UpgradeState[]): Campaign['sourceChanges'] {
  return membersOf(state).flatMap((member) => {
    const live = open.find(({ clusterKey }) => clusterKey === member.key);
    const neverStarts = !member.upgrade && (isPassedOver(member) || state.ended);
    const changes = neverStarts ? [] : ((live ? presentUpgrade(live, null) : member).sourceChanges ?? []);
    return withEarlierChanges(member, changes).map((change) => ({ cluster: member.cluster.name, ...change }));
  });
}

function planningOf(state: CampaignState): Campaign['planning'] {
  if (!state.unplanned || state.ended) return null;
  const total = state.waves.reduce((sum, { members, leftOut }) => sum + members.length + leftOut.length, 0);
  return { done: total - membersOf(state).filter(({ unplanned }) => unplanned).length, total };
}

function waitOf({ waiting }: CampaignState, planning: Campaign['planning']): Campaign['waitingOn'] {
  if (planning && waiting?.reason === PLANNING.reason)
    return { ...waiting, message: `Planned ${planning.done} of ${planning.total} clusters.` };
  return waiting ?? { reason: 'QUEUED', message: 'About to go on.', until: null };
}

/** `open` are the upgrades that the campaign has not seen end. */
export function presentCampaign(state: CampaignState, open: UpgradeState[]): Campaign {
  const status = statusOf(state);
  const members = membersOf(state);
  const presentWave = (wave: Wave): CampaignWave => ({
    ...presentWaveTerms(wave),
    status: state.ended && wave.phase !== 'done' && wave.phase !== 'pending' ? 'aborted' : wave.phase,
    terms: termsOfWave(wave),
    approvedBy: wave.approvedBy ?? null,
    approvable: awaitsApproval(wave) && !state.ended && !state.abortedBy,
    clusters: wave.members.map((member) => presentMember(member, open)),
  });
  const planning = planningOf(state);
  return {
    name: state.name,
    schedule: state.schedule ?? null,
    after: state.document.after ?? null,
    intent: state.document.intent ?? {},
    summary: listSome([...new Set(state.waves.map(({ intent }) => describeChange(intent.change)))], 2),
    status,
    waitingOn: status === 'waiting' || status === 'running' ? waitOf(state, planning) : null,
    problem: state.halt?.problem ?? state.refusal ?? null,
    planning,
    progress: {
      done: members.filter((one) => !isPassedOver(one) && one.ended && one.ended.status !== 'aborted').length,
      total: members.length,
    },
    shortfall: shortfallOf(state),
    waves: state.waves.map(presentWave),
    findings: state.findings,
    sourceChanges: sourceChangesOf(state, open),
    actions: actionsOf(state),
    submittedBy: state.caller.actor,
    submittedAt: iso(state.submittedAt),
    endedAt: state.ended ? iso(state.ended.at) : null,
  };
}

import type { Campaign, CampaignMember, CampaignPlan, CampaignWave } from '../../contract/campaign.js';
import { describeChange } from '../../contract/describe-change.js';
import { listSome } from '../../contract/nearest.js';
import { iso } from '../../platform/clock.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import { presentUpgrade } from '../../upgrades/http/present.js';
import { actionsOf } from '../engine/commands.js';
import type { PlannedWave } from '../engine/events.js';
import { causeOf, shortfallOf } from '../engine/shortfall.js';
import { type CampaignState, type Member, membersOf, statusOf, type Wave } from '../engine/state.js';

type WaveTerms = Omit<CampaignPlan['waves'][number], 'clusters' | 'estimate'>;

export const presentWaveTerms = ({ name, intent, concurrency, soak, approval, leftOut }: PlannedWave): WaveTerms => ({
  name,
  summary: describeChange(intent.change),
  concurrency,
  soak,
  approval: approval ? 'required' : 'none',
  leftOut: leftOut.map((one) => ({ ...one, cause: causeOf(one.reason) })),
});

function presentMember({ key, cluster, upgrade, ended, skipped }: Member, open: UpgradeState[]): CampaignMember {
  const live = open.find(({ clusterKey }) => clusterKey === key);
  const { status, progress } =
    ended ?? (live ? presentUpgrade(live, null) : { status: 'pending' as const, progress: null });
  return { cluster, status: skipped ? 'skipped' : status, upgrade: upgrade ?? live?.id ?? null, progress };
}

/** `open` are the upgrades that the campaign has not seen end. */
export function presentCampaign(state: CampaignState, open: UpgradeState[]): Campaign {
  const status = statusOf(state);
  const members = membersOf(state);
  const presentWave = (wave: Wave): CampaignWave => ({
    ...presentWaveTerms(wave),
    status: state.ended && wave.phase !== 'done' && wave.phase !== 'pending' ? 'aborted' : wave.phase,
    approvedBy: wave.approvedBy ?? null,
    clusters: wave.members.map((member) => presentMember(member, open)),
  });
  const waiting = state.waiting ?? { reason: 'QUEUED', message: 'About to go on.', until: null };
  return {
    name: state.name,
    schedule: state.schedule ?? null,
    intent: state.document.intent ?? {},
    summary: listSome([...new Set(state.waves.map(({ intent }) => describeChange(intent.change)))], 2),
    status,
    waitingOn: status === 'waiting' || status === 'running' ? waiting : null,
    problem: state.halt?.problem ?? null,
    progress: {
      done: members.filter(({ ended, skipped }) => !skipped && ended && ended.status !== 'aborted').length,
      total: members.length,
    },
    shortfall: shortfallOf(state),
    waves: state.waves.map(presentWave),
    findings: state.findings,
    actions: actionsOf(state),
    submittedBy: state.caller.actor,
    submittedAt: iso(state.submittedAt),
    endedAt: state.ended ? iso(state.ended.at) : null,
  };
}

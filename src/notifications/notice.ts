import type { CampaignEvent, CampaignSubmission } from '../campaigns/engine/events.js';
import type { ClusterRef } from '../contract/cluster.js';
import { describeChange } from '../contract/describe-change.js';
import { describeUndone, MEND_UNDONE } from '../contract/describe-undone.js';
import type { Actor, StoredEvent } from '../contract/event.js';
import type { Problem } from '../contract/problem.js';
import { describeShortfall, type Shortfall } from '../contract/shortfall.js';
import type { Ending, Status } from '../contract/status.js';
import type { Term } from '../contract/terms.js';
import type { Submission, UpgradeEvent } from '../upgrades/domain/events.js';
import { onlyRestores } from '../upgrades/domain/taken-down.js';

export const NOTICE_TYPES = [
  'upgrade.approval_needed',
  'upgrade.started',
  'upgrade.halted',
  'upgrade.ended',
  'upgrade.undone',
  'campaign.approval_needed',
  'campaign.halted',
  'campaign.ended',
] as const;

type Subject = { id: string; ticket: string | null; reason: string | null } & (
  { cluster: ClusterRef } | { clusters: ClusterRef[] }
);

/** The body of a webhook. It follows from stored events alone, so a repeat says the same. */
export interface Notice {
  type: (typeof NOTICE_TYPES)[number];
  timestamp: string;
  data: Subject & {
    message: string;
    submittedBy: Actor;
    status: Status;
    problem: Problem | null;
    shortfall?: Shortfall;
    terms?: Term[];
    url?: string;
  };
}

interface News {
  type: Notice['type'];
  status: Status;
  /** The end of a sentence about the upgrade or campaign. */
  what: string;
  problem?: Problem;
  shortfall?: Shortfall;
}

const ENDINGS: Record<Ending, string> = {
  succeeded: 'has succeeded.',
  partial: 'has ended in part, since some of it was skipped or could not be confirmed.',
  aborted: 'was aborted.',
};

const askFor = ({ id }: Submission): News => ({
  type: 'upgrade.approval_needed',
  status: 'waiting',
  what: `needs a second person's approval: "drover approve ${id}".`,
});

/** The trigger that fills the outbox lists the same types of event. */
function newsOf({ type, data }: UpgradeEvent | CampaignEvent, first: StoredEvent): News | undefined {
  switch (type) {
    case 'UpgradeSubmitted':
      // A campaign asks once for its whole wave, and bringing a node back waits for nobody.
      return !data.needsApproval || data.parent || onlyRestores(data.steps, data.restores) ? undefined : askFor(data);
    case 'WaitChanged': {
      // If that node comes back by itself, the revert would disrupt it anew, and so has to ask after all.
      const submission = first.data as unknown as Submission;
      const asksLate = data.reason === 'APPROVAL' && onlyRestores(submission.steps, submission.restores);
      return asksLate ? askFor(submission) : undefined;
    }
    case 'CampaignWaitChanged':
      if (data.reason !== 'APPROVAL') return undefined;
      return { type: 'campaign.approval_needed', status: 'waiting', what: `waits. ${data.message}` };
    case 'ClusterTaken':
      return { type: 'upgrade.started', status: 'running', what: 'has started.' };
    case 'UpgradeHalted':
    case 'CampaignHalted': {
      const { problem } = data;
      const what = `has halted. ${problem.message} ${problem.hint}`;
      return { type: type === 'UpgradeHalted' ? 'upgrade.halted' : 'campaign.halted', status: 'halted', problem, what };
    }
    case 'UpgradeEnded':
      return { type: 'upgrade.ended', status: data.status, what: ENDINGS[data.status] };
    case 'ChangeUndone': {
      const problem = { code: 'UNDONE', message: data.values.map(describeUndone).join(' '), hint: MEND_UNDONE };
      const what = `has been undone. ${problem.message} ${problem.hint}`;
      return { type: 'upgrade.undone', status: data.status, problem, what };
    }
    case 'CampaignEnded': {
      const { status, shortfall, refusal } = data;
      if (refusal) return { type: 'campaign.ended', status, problem: refusal, what: `was refused. ${refusal.message}` };
      const what = shortfall ? `has ended in part, with ${describeShortfall(shortfall)}.` : ENDINGS[status];
      return { type: 'campaign.ended', status, shortfall, what };
    }
    default:
      return undefined;
  }
}

function upgradeSubject({ id, cluster, intent, purpose }: Submission): [title: string, Subject] {
  const { change, ticket = null, reason = null } = intent;
  const title = `Upgrade ${id} of ${cluster.name} (${purpose === 'upgrade' ? describeChange(change) : purpose})`;
  return [title, { id, cluster, ticket, reason }];
}

function campaignSubject({ name, document, waves }: CampaignSubmission): [title: string, Subject] {
  // Those who watch a cluster that was left out have to hear of that.
  const clusters = waves.flatMap(({ members, leftOut }) => [...members, ...leftOut].map(({ cluster }) => cluster));
  const { ticket = null, reason = null } = document.intent ?? {};
  return [`Campaign ${name}`, { id: name, clusters, ticket, reason }];
}

/** `first` is the submission that the event belongs to. */
export function noticeOf(event: StoredEvent, first: StoredEvent): Notice | undefined {
  const news = newsOf(event as unknown as UpgradeEvent | CampaignEvent, first);
  if (!news) return undefined;
  const { type, status, what, problem = null, shortfall } = news;
  const [title, subject] = type.startsWith('campaign.')
    ? campaignSubject(first.data as unknown as CampaignSubmission)
    : upgradeSubject(first.data as unknown as Submission);
  return {
    type,
    timestamp: event.at,
    data: { ...subject, message: `${title} ${what}`, submittedBy: first.actor, status, problem, shortfall },
  };
}

export const clustersOf = ({ data }: Notice): ClusterRef[] => ('cluster' in data ? [data.cluster] : data.clusters);

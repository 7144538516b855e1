import type { ClusterRef } from '../contract/cluster.js';
import { describeChange } from '../contract/describe-change.js';
import type { Actor, StoredEvent } from '../contract/event.js';
import type { Problem } from '../contract/problem.js';
import type { Ending } from '../contract/status.js';
import type { Submission, UpgradeEvent } from '../upgrades/engine/events.js';

export const NOTICE_TYPES = ['upgrade.approval_needed', 'upgrade.started', 'upgrade.halted', 'upgrade.ended'] as const;

/** The body of a webhook. It follows from stored events alone, so a repeat says the same. */
export interface Notice {
  type: (typeof NOTICE_TYPES)[number];
  timestamp: string;
  data: {
    id: string;
    message: string;
    cluster: ClusterRef;
    ticket: string | null;
    reason: string | null;
    submittedBy: Actor;
    status: Ending | 'waiting' | 'running' | 'halted';
    problem: Problem | null;
  };
}

type News = Pick<Notice, 'type'> & Pick<Notice['data'], 'status'> & { what: string; problem?: Problem };

const ENDINGS: Record<Ending, string> = {
  succeeded: 'has succeeded.',
  partial: 'has ended, with nodes that were skipped.',
  aborted: 'was aborted.',
};

/** The trigger that fills the outbox lists the same types of event. */
function newsOf({ type, data }: UpgradeEvent): News | undefined {
  switch (type) {
    case 'UpgradeSubmitted':
      return data.needsApproval
        ? {
            type: 'upgrade.approval_needed',
            status: 'waiting',
            what: `needs a second person: drover approve ${data.id}`,
          }
        : undefined;
    case 'ClusterTaken':
      return { type: 'upgrade.started', status: 'running', what: 'has started.' };
    case 'UpgradeHalted': {
      const { problem } = data;
      return {
        type: 'upgrade.halted',
        status: 'halted',
        problem,
        what: `has halted. ${problem.message} ${problem.hint}`,
      };
    }
    case 'UpgradeEnded':
      return { type: 'upgrade.ended', status: data.status, what: ENDINGS[data.status] };
    default:
      return undefined;
  }
}

/** `first` is the first event of the same stream. */
export function noticeOf(event: StoredEvent, first: StoredEvent): Notice | undefined {
  const news = newsOf(event as unknown as UpgradeEvent);
  if (!news) return undefined;
  const { type, status, what, problem = null } = news;
  const { id, cluster, intent, purpose } = first.data as unknown as Submission;
  const { ticket = null, reason = null } = intent;
  const message = `Upgrade ${id} of ${cluster.name} (${purpose === 'upgrade' ? describeChange(intent.change) : purpose}) ${what}`;
  const data = { id, message, cluster, ticket, reason, submittedBy: first.actor, status, problem };
  return { type, timestamp: event.at, data };
}

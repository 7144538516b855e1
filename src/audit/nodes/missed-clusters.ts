import { clusterKey } from '../../clusters/cluster-ref.js';
import { causeOf } from '../../campaigns/engine/shortfall.js';
import type { CampaignState, Member, Wave } from '../../campaigns/engine/state.js';
import type { AuditedNode } from '../../contract/audit.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Problem } from '../../contract/problem.js';

/** A cluster that was to take a campaign's change, and has no upgrade of it. */
export interface MissedCluster {
  cluster: ClusterRef;
  key: string;
  wave: Wave;
  pinned?: unknown;
  status: Extract<AuditedNode['status'], 'left-out' | 'skipped' | 'pending'>;
  detail: string;
}

const inWords = ({ code, message }: Problem): string => `${code}: ${message}`;

function whyMissed({ name, ended }: CampaignState, member: Member): Pick<MissedCluster, 'status' | 'detail'> {
  const failure = member.tolerated ?? member.refusal;
  if (member.skipped) return { status: 'skipped', detail: `A person skipped the cluster in campaign ${name}.` };
  if (failure) return { status: 'left-out', detail: inWords(failure) };
  const detail = ended ? 'ended before it reached the cluster' : 'has not reached the cluster yet';
  return { status: 'pending', detail: `Campaign ${name} ${detail}.` };
}

/** They come in the order of their keys, which holds while the campaign goes on. */
export function missedClusters(state: CampaignState): MissedCluster[] {
  const missed = state.waves.flatMap((wave): MissedCluster[] => [
    ...wave.members
      .filter(({ upgrade }) => !upgrade)
      .map((one) => ({ cluster: one.cluster, key: one.key, pinned: one.pinned, wave, ...whyMissed(state, one) })),
    ...wave.leftOut
      .filter(({ reason }) => causeOf(reason, wave.intent) === 'blocked')
      .map(({ cluster, reason }): MissedCluster => ({
        cluster,
        key: clusterKey(cluster),
        wave,
        status: 'left-out',
        detail: inWords(reason),
      })),
  ]);
  return missed.sort((a, b) => (a.key < b.key ? -1 : 1));
}

import type { LeftOut } from '../../contract/campaign.js';
import type { Problem } from '../../contract/problem.js';
import type { Shortfall } from '../../contract/shortfall.js';
import type { CampaignState, Member } from './state.js';

type Cause = Pick<Problem, 'code' | 'message'>;

/** No setting or repair lets such a cluster take the change, so the campaign is whole without it. */
export const causeOf = ({ code }: Cause): LeftOut['cause'] =>
  code === 'UNSUPPORTED_CHANGE' ? 'not-applicable' : 'blocked';

function lackOf({ skipped, ended }: Member): Cause | undefined {
  if (skipped) return { code: 'SKIPPED', message: 'A person skipped the cluster.' };
  return ended?.status === 'partial' ? { code: 'NODES_SKIPPED', message: 'Its upgrade skipped a node.' } : undefined;
}

export function shortfallOf({ waves }: CampaignState): Shortfall {
  const missed = waves.flatMap(({ leftOut, members }) => [
    ...leftOut.filter(({ reason }) => causeOf(reason) === 'blocked'),
    ...members.map((member) => ({ cluster: member.cluster, reason: lackOf(member) })),
  ]);
  const byCode = new Map<string, Shortfall[number]>();
  for (const { cluster, reason } of missed) {
    if (!reason) continue;
    const cause = byCode.get(reason.code) ?? { code: reason.code, message: reason.message, clusters: [] };
    cause.clusters.push(cluster.name);
    byCode.set(reason.code, cause);
  }
  return [...byCode.values()].sort((a, b) => b.clusters.length - a.clusters.length);
}

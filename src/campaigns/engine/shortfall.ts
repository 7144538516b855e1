import type { LeftOut } from '../../contract/campaign.js';
import type { Problem } from '../../contract/problem.js';
import type { Shortfall } from '../../contract/shortfall.js';
import type { PlannedWave } from './events.js';
import type { CampaignState, Member } from './state.js';

type Cause = Pick<Problem, 'code' | 'message'>;

/** No setting or repair lets such a cluster take the change, so the campaign is whole without it. */
export function causeOf({ code }: Cause, { change, pools }: PlannedWave['intent']): LeftOut['cause'] {
  // Of several pools, the cluster may well have the others.
  const lacksThePool = code === 'UNKNOWN_POOL' && pools?.length === 1;
  // Of a combined change, it may well need the other parts.
  const lacksTheChange = code === 'UNSUPPORTED_CHANGE' && change.type !== 'combined';
  return lacksThePool || lacksTheChange ? 'not-applicable' : 'blocked';
}

function lackOf({ skipped, tolerated, ended }: Member): Cause | undefined {
  if (skipped) return { code: 'SKIPPED', message: 'A person skipped the cluster.' };
  if (tolerated) return tolerated;
  if (ended?.status === 'aborted') return { code: 'UPGRADE_ABORTED', message: 'Its upgrade was aborted.' };
  return ended?.status === 'partial'
    ? { code: 'UPGRADE_PARTIAL', message: 'Its upgrade skipped a node, or could not tell what one runs.' }
    : undefined;
}

export function shortfallOf({ waves }: CampaignState): Shortfall {
  const missed = waves.flatMap(({ intent, leftOut, members }) => [
    ...leftOut.filter(({ reason }) => causeOf(reason, intent) === 'blocked'),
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

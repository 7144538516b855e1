import { describeChange } from '../../contract/describe-change.js';
import type { Intent } from '../../contract/intent.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import { shortId } from '../../contract/short-id.js';
import type { StrategyPlan } from '../../providers/port/index.js';
import { foreignHolds } from '../domain/findings.js';
import { isVisible, lastingHolds, statusOf, type UpgradeState } from '../domain/state.js';

function describe(holder: UpgradeState): string {
  const { id, cluster, intent, finished, active, remaining } = holder;
  const done = finished.filter(({ step, status }) => status === 'done' && isVisible(step)).length;
  const total = [...[...finished, ...active].map(({ step }) => step), ...remaining].filter(isVisible).length;
  const what = `${describeChange(intent.change)}; ${statusOf(holder)}, ${done} of ${total} done`;
  return `Upgrade ${id} (${what}) is in progress on ${cluster.name}`;
}

/** Says why this plan cannot take the holder's place, and what is left to do. */
function noWayPast(holder: UpgradeState): Omit<Finding, 'code' | 'severity'> {
  const { id, cluster, undo } = holder;
  const back = undo ? `, or take it back first with "drover revert ${shortId(id)}"` : '; it has no way back';
  return {
    message: `It has begun on the nodes, and only its holds (pauses and hooks) keep the provider from changing the rest without Drover's drains and checks. This change cannot take those holds over.`,
    hint: `Let it finish${back}. To hurry it, an admin can supersede it with the same change and accept OUTSIDE_WINDOW, or abort it and run "drover hand-back ${cluster.name}", after which the provider finishes without Drover's drains and checks.`,
  };
}

/** What the upgrade that has the cluster, or had it last, means for this plan. */
export function lockHolderFindings(
  plan: StrategyPlan,
  intent: Intent,
  holder: UpgradeState | undefined,
  reverts?: string,
): Finding[] {
  if (!holder || plan.steps.length === 0) return [];
  if (holder.ended) return foreignHolds(plan, holder.holds, holder.id);
  const holds = lastingHolds(holder);
  const isInTheWay = foreignHolds(plan, holds, holder.id).length > 0;
  const why = noWayPast(holder);
  if (holder.id === intent.supersedes || holder.id === reverts)
    return isInTheWay ? [blocker('CLUSTER_HELD', `${describe(holder)}. ${why.message}`, why.hint)] : [];
  if (holder.id === intent.after || holder.abort) return [];
  const waits = `${describe(holder)}, so this one waits until it ends.`;
  if (isInTheWay) return [warning('CLUSTER_BUSY', `${waits} ${why.message}`, why.hint)];
  const hint = `To go first, give "supersedes" in the intent, or --supersedes ${shortId(holder.id)}. That aborts it between two steps; submit it again afterwards.`;
  return [warning('CLUSTER_BUSY', waits, hint)];
}

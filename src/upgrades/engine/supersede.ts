import { foreignHolds } from '../domain/findings.js';
import { historyOf, lastingHolds, type UpgradeState } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';
import { strategyOf } from './strategy.js';

/** The other upgrade may have begun on a node since this one was planned. Aborting it then would leave both stuck. */
async function canFollow(decision: DecisionBuilder, other: UpgradeState): Promise<boolean> {
  const holds = lastingHolds(other);
  if (holds.length === 0 || decision.state.reverts) return true;
  const plan = (await strategyOf(decision)).plan(historyOf(decision.state, decision.now, holds));
  return foreignHolds(plan, holds, other.id).length === 0;
}

/** Aborts the upgrade that this one supersedes or reverts. A revert that has a node to bring back needs no approval for that. */
export async function abortSuperseded(decision: DecisionBuilder): Promise<void> {
  const { intent, reverts, restores, tenure, abort, needsApproval } = decision.state;
  if (tenure || abort || (needsApproval && !restores)) return;
  for (const id of new Set([intent.supersedes, reverts])) {
    const other = id === undefined ? undefined : await decision.inputs.upgrade(id);
    if (other && !other.ended && (!other.abort || other.halt) && (await canFollow(decision, other)))
      decision.act({ do: 'supersede', id: other.id });
  }
}

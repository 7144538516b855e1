import { partOf } from '../../contract/parts.js';
import type { Problem } from '../../contract/problem.js';
import { shortId } from '../../contract/short-id.js';
import type { UpgradeState } from './state.js';
import { WORKLOADS_UNHEALTHY } from './workloads.js';

/** These halts say that a node or its workloads are unwell since the node got the change. */
const AFTER_THE_CHANGE = ['NODE_FAILED', 'NODE_TIMEOUT', 'NEW_MACHINE_FAILED', 'SOAK_FAILED', WORKLOADS_UNHEALTHY];

/** Whether the way out of this halt is to take the change back. A retry would only try the same change again. */
export function callsForRevert({ purpose, undo, intent }: UpgradeState, { code }: Problem): boolean {
  // Where a provider reports that it could not build a node, the cause is its own, such as a quota.
  const failedToBuild =
    code === 'NODE_FAILED' && partOf(intent.change, 'image') && !partOf(intent.change, 'kubelet-args');
  return purpose === 'upgrade' && undo !== undefined && AFTER_THE_CHANGE.includes(code) && !failedToBuild;
}

export function withAdvice(state: UpgradeState, problem: Problem): Problem {
  if (!callsForRevert(state, problem)) return problem;
  const advice = `The change is the likely cause, so take it back: "drover revert ${shortId(state.id)}".`;
  return { ...problem, hint: `${advice} ${problem.hint}` };
}

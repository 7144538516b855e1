import type { Code } from '../../contract/codes/table.js';
import type { ClusterView, Step, StrategyPlan } from '../../providers/port/index.js';
import { historyOf, isVisible } from '../domain/state.js';
import { waitFor } from '../gates/gate.js';
import type { DecisionBuilder } from './decision-builder.js';

/** A plan that drops steps is believed once reads have said the same for `ms`. */
interface Doubt {
  reason: Code;
  message: string;
  ms: number;
}

const SHRUNK: Doubt = {
  reason: 'CLUSTER_SHRUNK',
  message:
    "Most of the cluster is missing from the provider's answer. Drover keeps the steps of the missing nodes until later reads confirm that they are gone.",
  ms: 60_000,
};

const NOTHING_LEFT: Doubt = {
  reason: 'CONFIRMING',
  message: 'The steps that were left seem to be unnecessary. A second read has to confirm that.',
  ms: 1000,
};

/** The upgrade knows only the nodes and groups of its own steps, so it compares those that are gone with all that are there. */
function hasMostlyVanished({ state, now }: DecisionBuilder, view: ClusterView, dropped: Step[]): boolean {
  const nodes = new Set(view.nodes.map(({ id }) => id));
  const goneNodes = dropped.filter(({ node }) => node !== undefined && !nodes.has(node)).map(({ node }) => node);
  const goneGroups = dropped
    .filter(({ kind, pool }) => kind === 'group' && !view.pools.some(({ name }) => name === pool))
    .map(({ pool }) => pool);
  const goneProved = goneNodes.length > 0 ? historyOf(state, now).proved.filter((id) => !nodes.has(id)) : [];
  return new Set([...goneNodes, ...goneProved]).size > nodes.size || new Set(goneGroups).size > view.pools.length;
}

/** Why one read is too little to adopt this plan, if it is. */
export function doubtAbout(decision: DecisionBuilder, view: ClusterView, plan: StrategyPlan): Doubt | undefined {
  const keys = new Set(plan.steps.map(({ key }) => key));
  const dropped = decision.state.remaining.filter((step) => isVisible(step) && !keys.has(step.key));
  if (dropped.length === 0) return undefined;
  if (hasMostlyVanished(decision, view, dropped)) return SHRUNK;
  return plan.steps.some(isVisible) ? undefined : NOTHING_LEFT;
}

/** Waits for as long as the doubt has to last, and says whether it does. */
export function waitsOut(decision: DecisionBuilder, { reason, message, ms }: Doubt): boolean {
  const until = decision.waitingSince(reason) + ms;
  if (decision.now >= until) return false;
  // The gates that this reconcile did not reach have not passed, so their deadlines run on.
  decision.keepTimers();
  decision.wait(waitFor(reason, message, until), 'later');
  return true;
}

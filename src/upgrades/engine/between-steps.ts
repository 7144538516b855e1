import type { Ending } from '../../contract/status.js';
import type { StrategyPlan, Restore, Step } from '../../providers/port/index.js';
import { adoptPlan, chooseStep } from './choose-step.js';
import { type DecisionBuilder, waitFor } from './decision-builder.js';
import { blockersIn, foreignHolds, weigh } from '../domain/findings.js';
import { expiry, gate, nodesOut, obey, permission, type Stop, timing, turn, unreachable } from './gate.js';
import { outNodes } from '../domain/out-of-service.js';
import { historyOf, isVisible, liveSteps, takesNodes, type UpgradeState } from '../domain/state.js';
import { advance, strategyOf } from './step.js';

/** A step that starts this often in a row is getting nowhere. */
const MOST_STARTS = 25;

export async function start(decision: DecisionBuilder, step: Step): Promise<void> {
  decision.record('StepStarted', { step });
  await advance(decision, step.key);
}

/** Whatever the last upgrade left behind belongs to the cluster, and so now to this one. */
function takeCluster(
  decision: DecisionBuilder,
  lockHolder: UpgradeState | undefined,
  undo?: StrategyPlan['undo'],
): void {
  if (decision.state.tenure) return;
  const { holds = [], slots = [], cordons = [], tenure = 0 } = lockHolder ?? {};
  decision.record('ClusterTaken', { tenure: tenure + 1, from: lockHolder?.id, holds, slots, cordons, undo });
}

function restoreReason(state: UpgradeState): Restore['reason'] {
  if (state.purpose === 'hand-back') return state.abort ? 'midway' : 'hand-back';
  const whole = !state.remaining.some(isVisible) && state.finished.every(({ status }) => status === 'done');
  return whole && (state.touched || !state.abort) ? 'complete' : state.touched ? 'midway' : 'untouched';
}

const endingOf = ({ abort, finished }: UpgradeState): Ending =>
  abort ? 'aborted' : finished.some(({ status }) => status === 'skipped') ? 'partial' : 'succeeded';

/** Lifts the holds that are safe to lift, and then ends. */
export async function conclude(decision: DecisionBuilder): Promise<void> {
  const { state } = decision;
  const reason = restoreReason(state);
  if (state.restoreBegun || !state.holds.some(({ brake }) => !brake || reason !== 'midway'))
    return decision.record('UpgradeEnded', { status: endingOf(state) });
  const data: Restore = { reason };
  await start(decision, {
    key: 'restore',
    kind: 'restore',
    stage: 'restore',
    name: 'Lifting the holds',
    action: 'restore',
    from: '',
    to: '',
    data,
  });
}

/** A chosen node that is missing, or shows no version yet, has not been seen to match. */
async function unseen(decision: DecisionBuilder): Promise<Stop | undefined> {
  const { state } = decision;
  const { view } = await decision.inputs.cluster();
  const blank = new Set(view.nodes.filter(({ version }) => version === '').map(({ id }) => id));
  const out = outNodes(state, view, []).filter(
    ({ id, pool, vacancy }) => (vacancy || blank.has(id)) && (state.intent.pools?.includes(pool) ?? true),
  );
  return (
    (state.finished.some(({ step }) => takesNodes(step)) ? unreachable(decision, view) : undefined) ??
    nodesOut(decision, out)
  );
}

/** The checks that need no provider. Nothing to do needs no permission; and after a step the cluster has been read anyway. */
async function earlyStop(decision: DecisionBuilder, justFinished: boolean): Promise<Stop | undefined> {
  const [next] = decision.state.remaining;
  const permitted = async (): Promise<Stop | undefined> =>
    next && !justFinished ? permission(decision, next) : undefined;
  return (
    (next && !justFinished ? expiry(decision) : undefined) ??
    (await timing(decision)) ??
    (await permitted()) ??
    (await turn(decision))
  );
}

/** With no step in flight: plan again, and start the next step or end. */
export async function betweenSteps(decision: DecisionBuilder, justFinished: boolean): Promise<void> {
  const early = await earlyStop(decision, justFinished);
  if (early) return obey(decision, early);
  const lockHolder = decision.state.tenure ? undefined : await decision.inputs.lockHolder();
  if (lockHolder && (!lockHolder.ended || liveSteps(lockHolder).length > 0)) {
    return decision.wait(waitFor('CLUSTER_BUSY', `Upgrade ${lockHolder.id} has the cluster.`), 'soon');
  }
  if (decision.state.purpose === 'hand-back') {
    takeCluster(decision, lockHolder);
    return conclude(decision);
  }

  const { view } = await decision.inputs.cluster();
  const { holds, slots } = lockHolder ?? decision.state;
  const plan = (await strategyOf(decision)).plan(historyOf(decision.state, decision.now, holds));
  const [problem] = blockersIn(
    weigh(
      [...plan.findings, ...(lockHolder ? foreignHolds(plan, holds, lockHolder.id) : [])],
      decision.state.intent.accept,
    ),
  );
  if (problem) return decision.halt({ code: problem.code, message: problem.message, hint: problem.hint });
  adoptPlan(decision, plan);

  const choice = chooseStep(decision, view, slots);
  if (!choice) {
    const stop = await unseen(decision);
    if (stop) return obey(decision, stop);
    if (plan.adoptsHolds && holds.length > 0) takeCluster(decision, lockHolder, plan.undo);
    return conclude(decision);
  }
  if (decision.state.pause) return decision.record('UpgradePaused', {});
  if (!('key' in choice)) return obey(decision, choice);
  const { lastStart } = decision.state;
  if (lastStart?.key === choice.key && lastStart.count >= MOST_STARTS) {
    const message = `${choice.name} was started ${MOST_STARTS} times in a row, and is still to do.`;
    return decision.halt({
      code: 'NO_PROGRESS',
      message,
      hint: 'The events say why each start ended. Mend that, then retry.',
    });
  }
  const stop = await gate(decision, choice);
  if (stop) return obey(decision, stop);
  takeCluster(decision, lockHolder, plan.undo);
  await start(decision, choice);
}

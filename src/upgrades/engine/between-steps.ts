import { unknownsIn } from '../../contract/unknown.js';
import type { Step, StrategyPlan } from '../../providers/port/index.js';
import { blockersIn, foreignHolds, weigh } from '../domain/findings.js';
import { reimagedOf } from '../domain/reimaged.js';
import { historyOf, inheritedSurges, liveSteps, type UpgradeState } from '../domain/state.js';
import { waitFor } from '../gates/gate.js';
import { adoptPlan, chooseStep, hasRoomForAnother, parallelStep } from './choose-step.js';
import { conclude } from './conclude.js';
import type { DecisionBuilder } from './decision-builder.js';
import { doubtAbout, waitsOut } from './doubt.js';
import { defers } from './defer-nodes.js';
import { runGates, waitOrHalt } from './run-gates.js';
import { startStep } from './step.js';
import { strategyOf } from './strategy.js';

/** A step that starts this often in a row is getting nowhere. */
const MOST_STARTS = 25;

/** The holds, slots, cordons, taints and second replicas that the last upgrade left belong to the cluster, and so pass to this one. */
function takeCluster(decision: DecisionBuilder, last: UpgradeState | undefined, undo?: StrategyPlan['undo']): void {
  if (decision.state.tenure) return;
  const { holds = [], slots = [], cordons = [], tenure = 0 } = last ?? {};
  const tainted = last?.taints ? true : undefined;
  decision.record('ClusterTaken', {
    tenure: tenure + 1,
    from: last?.id,
    holds,
    slots,
    cordons,
    tainted,
    surges: inheritedSurges(last),
    reimaged: reimagedOf(last),
    undo,
  });
}

/** With no step in flight: plans again, and starts the next step or ends the upgrade. */
export async function betweenSteps(decision: DecisionBuilder, justFinished: boolean): Promise<void> {
  // Right after a step the cluster has been read anyway. Planning first then lets an upgrade with nothing left end at once.
  const early = await runGates(decision, 'before-plan', justFinished ? undefined : decision.state.remaining[0]);
  if (early) return waitOrHalt(decision, early);
  const last = decision.state.tenure ? undefined : await decision.inputs.lockHolder();
  if (last && (!last.ended || liveSteps(last).length > 0))
    return decision.wait(waitFor('CLUSTER_BUSY', `Upgrade ${last.id} is in progress on this cluster.`), 'soon');
  if (decision.state.purpose === 'hand-back') {
    takeCluster(decision, last);
    return conclude(decision);
  }

  const { view } = await decision.inputs.cluster();
  const { holds, slots } = last ?? decision.state;
  const plan = (await strategyOf(decision)).plan({
    ...historyOf(decision.state, decision.now, holds),
    reimaged: reimagedOf(last ?? decision.state),
  });
  const doubt = doubtAbout(decision, view, plan);
  const findings = [...plan.findings, ...(last ? foreignHolds(plan, holds, last.id) : [])];
  const [blocker] = blockersIn(weigh(findings, decision.state.intent.accept));
  // A blocked plan has no steps for a known reason, so only a cluster that has shrunk is a doubt then.
  if (doubt && (!blocker || doubt.reason === 'CLUSTER_SHRUNK') && waitsOut(decision, doubt)) return;
  if (blocker) return decision.halt({ code: blocker.code, message: blocker.message, hint: blocker.hint });
  adoptPlan(decision, plan);

  const choice = await chooseStep(decision, view, slots);
  if (!choice) {
    const shut = await runGates(decision, 'before-end');
    if (shut) return waitOrHalt(decision, shut);
    if (plan.adoptsHolds && holds.length > 0) takeCluster(decision, last, plan.undo);
    return conclude(decision, unknownsIn(plan.findings));
  }
  if (decision.state.pause) return decision.record('UpgradePaused', {});
  if ('is' in choice)
    return choice.is === 'wait' ? decision.wait(choice.wait) : decision.halt(choice.problem, choice.culprits);
  const { lastStart } = decision.state;
  if (lastStart?.key === choice.key && lastStart.count >= MOST_STARTS) {
    return decision.halt({
      code: 'NO_PROGRESS',
      message: `${choice.name} was started ${MOST_STARTS} times in a row, and is still to do.`,
      hint: '"drover events" says why each attempt ended. Fix that, then retry.',
    });
  }
  const shut = await runGates(decision, 'before-step', choice);
  if (shut) return waitOrHalt(decision, shut);
  takeCluster(decision, last, plan.undo);
  await startStep(decision, choice);
}

async function mayStartAnother(decision: DecisionBuilder): Promise<boolean> {
  const { pause, abort, failure } = decision.state;
  if (pause || abort || failure || !parallelStep(decision)) return false;
  return (await hasRoomForAnother(decision)) && !decision.cutsShort();
}

/** False if a gate or a pod holds the step back, or it was given up at once. */
async function startBeside(decision: DecisionBuilder, step: Step): Promise<boolean> {
  if (await defers(decision, step)) return false;
  const shut = await runGates(decision, 'before-step', step);
  if (!shut) await startStep(decision, step);
  else if (shut.is === 'fail') decision.failStep(step.key, shut.problem);
  return decision.state.active.some((active) => active.step.key === step.key);
}

/** With steps in flight: plans again, and starts as many beside them as `maxUnavailable` allows. */
export async function besideSteps(decision: DecisionBuilder): Promise<void> {
  if (!(await mayStartAnother(decision))) return;
  const plan = (await strategyOf(decision)).plan({
    ...historyOf(decision.state, decision.now),
    reimaged: reimagedOf(decision.state),
  });
  // A blocker halts the upgrade once the steps in flight are over, if it still stands then.
  if (blockersIn(weigh(plan.findings, decision.state.intent.accept)).length > 0) return;
  if (doubtAbout(decision, (await decision.inputs.cluster()).view, plan)) return;
  adoptPlan(decision, plan);
  for (let step = parallelStep(decision); step; step = parallelStep(decision))
    if (!(await startBeside(decision, step)) || !(await mayStartAnother(decision))) return;
}

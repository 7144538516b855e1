import type { Ending } from '../../contract/status.js';
import type { MechanismPlan, Restore, Step } from '../../providers/port.js';
import { adoptPlan, choose } from './choose.js';
import { type Draft, waitFor } from './draft.js';
import { blockersIn, foreignHolds, weigh } from './findings.js';
import { expiry, gate, nodesOut, obey, permission, type Stop, timing, turn, unreachable } from './gate.js';
import { outNodes } from './out.js';
import { historyOf, isVisible, liveSteps, takesNodes, type UpgradeState } from './state.js';
import { advance, mechanismOf } from './step.js';

/** A step that starts this often in a row is getting nowhere. */
const MOST_STARTS = 25;

export async function start(draft: Draft, step: Step): Promise<void> {
  draft.record('StepStarted', { step });
  await advance(draft, step.key);
}

/** Whatever the last upgrade left behind belongs to the cluster, and so now to this one. */
function takeCluster(draft: Draft, tenant: UpgradeState | undefined, undo?: MechanismPlan['undo']): void {
  if (draft.state.tenure) return;
  const { holds = [], slots = [], cordons = [], tenure = 0 } = tenant ?? {};
  draft.record('ClusterTaken', { tenure: tenure + 1, from: tenant?.id, holds, slots, cordons, undo });
}

function restoreReason(state: UpgradeState): Restore['reason'] {
  if (state.purpose === 'hand-back') return state.abort ? 'midway' : 'hand-back';
  const whole = !state.remaining.some(isVisible) && state.finished.every(({ status }) => status === 'done');
  return whole && (state.touched || !state.abort) ? 'complete' : state.touched ? 'midway' : 'untouched';
}

const endingOf = ({ abort, finished }: UpgradeState): Ending =>
  abort ? 'aborted' : finished.some(({ status }) => status === 'skipped') ? 'partial' : 'succeeded';

/** Lifts the holds that are safe to lift, and then ends. */
export async function conclude(draft: Draft): Promise<void> {
  const { state } = draft;
  const reason = restoreReason(state);
  if (state.restoreBegun || !state.holds.some(({ brake }) => !brake || reason !== 'midway'))
    return draft.record('UpgradeEnded', { status: endingOf(state) });
  const data: Restore = { reason };
  await start(draft, {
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
async function unseen(draft: Draft): Promise<Stop | undefined> {
  const { state } = draft;
  const { view } = await draft.sight.cluster();
  const blank = new Set(view.nodes.filter(({ version }) => version === '').map(({ id }) => id));
  const out = outNodes(state, view, []).filter(
    ({ id, pool, vacancy }) => (vacancy || blank.has(id)) && (state.intent.pools?.includes(pool) ?? true),
  );
  return (
    (state.finished.some(({ step }) => takesNodes(step)) ? unreachable(draft, view) : undefined) ?? nodesOut(draft, out)
  );
}

/** The checks that need no provider. Nothing to do needs no permission; and after a step the cluster has been read anyway. */
async function earlyStop(draft: Draft, justFinished: boolean): Promise<Stop | undefined> {
  const [next] = draft.state.remaining;
  const permitted = async (): Promise<Stop | undefined> =>
    next && !justFinished ? permission(draft, next) : undefined;
  return (
    (next && !justFinished ? expiry(draft) : undefined) ??
    (await timing(draft)) ??
    (await permitted()) ??
    (await turn(draft))
  );
}

/** With no step in flight: plan again, and start the next step or end. */
export async function between(draft: Draft, justFinished: boolean): Promise<void> {
  const early = await earlyStop(draft, justFinished);
  if (early) return obey(draft, early);
  const tenant = draft.state.tenure ? undefined : await draft.sight.tenant();
  if (tenant && (!tenant.ended || liveSteps(tenant).length > 0)) {
    return draft.wait(waitFor('CLUSTER_BUSY', `Upgrade ${tenant.id} has the cluster.`), 'soon');
  }
  if (draft.state.purpose === 'hand-back') {
    takeCluster(draft, tenant);
    return conclude(draft);
  }

  const { view } = await draft.sight.cluster();
  const { holds, slots } = tenant ?? draft.state;
  const plan = (await mechanismOf(draft)).plan(historyOf(draft.state, draft.now, holds));
  const [problem] = blockersIn(
    weigh([...plan.findings, ...(tenant ? foreignHolds(plan, holds, tenant.id) : [])], draft.state.intent.accept),
  );
  if (problem) return draft.halt({ code: problem.code, message: problem.message, hint: problem.hint });
  adoptPlan(draft, plan);

  const choice = choose(draft, view, slots);
  if (!choice) {
    const stop = await unseen(draft);
    if (stop) return obey(draft, stop);
    if (plan.adoptsHolds && holds.length > 0) takeCluster(draft, tenant, plan.undo);
    return conclude(draft);
  }
  if (draft.state.pause) return draft.record('UpgradePaused', {});
  if (!('key' in choice)) return obey(draft, choice);
  const { lastStart } = draft.state;
  if (lastStart?.key === choice.key && lastStart.count >= MOST_STARTS) {
    const message = `${choice.name} was started ${MOST_STARTS} times in a row, and is still to do.`;
    return draft.halt({
      code: 'NO_PROGRESS',
      message,
      hint: 'The events say why each start ended. Mend that, then retry.',
    });
  }
  const stop = await gate(draft, choice);
  if (stop) return obey(draft, stop);
  takeCluster(draft, tenant, plan.undo);
  await start(draft, choice);
}

import { nodesAtOnce } from '../../contract/rollout.js';
import { backoffMs } from '../../platform/clock.js';
import { canonicalJson } from '../../platform/json.js';
import type { ClusterView, StrategyPlan, Step } from '../../providers/port/index.js';
import { type GateFail, type GateWait, waitFor } from '../gates/gate.js';
import type { DecisionBuilder } from './decision-builder.js';
import { firstUndeferred, isDeferred } from './defer-nodes.js';
import { drainProblem } from './drain.js';
import type { Slot } from '../domain/events.js';
import { outNodes } from '../domain/out-of-service.js';
import { nodesOf, refOfStep, skippedIds } from '../domain/state.js';

/** Brings the recorded plan in line with a new one. A change of plan is an event. */
export function adoptPlan(decision: DecisionBuilder, plan: StrategyPlan): void {
  const { state } = decision;
  const taken = new Set([
    ...skippedIds(state),
    ...state.active.flatMap((active) => [...nodesOf(active), active.step.key]),
  ]);
  const steps = plan.steps.filter((step) => !taken.has(refOfStep(step).id) && !taken.has(step.key));
  const known = new Map(state.remaining.map((step) => [step.key, step]));
  const same = (step: Step, old: Step | undefined): boolean =>
    old !== undefined && (JSON.stringify(step) === JSON.stringify(old) || canonicalJson(step) === canonicalJson(old));
  const added = steps.filter((step) => !same(step, known.get(step.key)));
  const keys = new Set(steps.map(({ key }) => key));
  const removed = [...known.keys()].filter((key) => !keys.has(key));
  const stages = (list: Step[]): string => list.map(({ stage }) => stage).join();
  const reordered =
    added.some(({ key }) => !known.has(key)) ||
    stages(steps) !== stages(state.remaining.filter(({ key }) => keys.has(key)));
  if (added.length > 0 || removed.length > 0 || reordered) {
    decision.record('PlanChanged', { added, removed, order: reordered ? [...keys] : undefined });
  }
}

/**
 * Picks from the plan's first stage. A node that is already out goes first. One whose drain was blocked goes after the
 * others, and one with a pod that asks not to be disrupted goes last.
 */
export async function chooseStep(
  decision: DecisionBuilder,
  view: ClusterView,
  slots: Slot[],
): Promise<Step | GateWait | GateFail | undefined> {
  const { state, rollout, now } = decision;
  const end = state.remaining.findIndex(({ stage }) => stage !== state.remaining[0]?.stage);
  const stage = end < 0 ? state.remaining : state.remaining.slice(0, end);
  const out = new Map(outNodes(state, view, slots).map(({ id, down }) => [id, down ? 0 : 1]));
  const triesOf = ({ key }: Step): number => state.blocked[key]?.count ?? 0;
  const urgency = ({ node }: Step): number => out.get(node ?? '') ?? 2;
  const lateness = (one: Step): number => Number(isDeferred(decision, one));
  const candidates = stage
    .filter((one) => triesOf(one) <= rollout.retries)
    .sort((a, b) => urgency(a) - urgency(b) || lateness(a) - lateness(b) || triesOf(a) - triesOf(b));
  const step = await firstUndeferred(decision, candidates);
  if (!step) {
    const blockages = stage.flatMap(({ key }) => state.blocked[key] ?? []);
    return stage.length > 0
      ? { is: 'fail', problem: drainProblem(blockages.slice(0, 5)), culprits: stage.map(refOfStep) }
      : undefined;
  }
  const blocked = state.blocked[step.key];
  const againAt = blocked
    ? blocked.at + backoffMs(blocked.count, rollout.drainTimeoutMs / 15, rollout.drainTimeoutMs)
    : now;
  return againAt > now
    ? { is: 'wait', wait: waitFor('RETRYING', `${blocked?.detail} It will be tried again.`, againAt) }
    : step;
}

export async function hasRoomForAnother({ state, rollout, inputs }: DecisionBuilder): Promise<boolean> {
  const { active } = state;
  if (!active.every(({ step }) => step.parallel && active.length < (step.spares ?? Infinity))) return false;
  // A step in flight stands for one node of the pool, whether the provider lists its old node, its new one, both or neither.
  const inFlight = new Set(active.flatMap(nodesOf));
  const { nodes } = (await inputs.cluster()).view;
  const others = nodes.filter(({ id, pool }) => pool === active[0]?.step.pool && !inFlight.has(id));
  return active.length < nodesAtOnce(rollout, others.length + active.length);
}

/** A step that may run beside those in flight. A new step of an earlier stage has to wait for them, and goes first. */
export function parallelStep(decision: DecisionBuilder): Step | undefined {
  const { state } = decision;
  const [first] = state.active;
  if (!first || first.step.stage !== state.remaining[0]?.stage) return undefined;
  const { stage, pool, zone } = first.step;
  return state.remaining.find(
    (step) =>
      step.parallel &&
      step.stage === stage &&
      step.pool === pool &&
      step.zone === zone &&
      !state.blocked[step.key] &&
      !isDeferred(decision, step),
  );
}

import type { NodeId, Step } from '../../providers/port/index.js';
import { timerOf } from '../domain/checks.js';
import type { GateFail, GateWait, Moment } from '../gates/gate.js';
import { isWaived } from '../gates/restoring.js';
import type { DecisionBuilder } from './decision-builder.js';
import { recordReadings } from './readings.js';

/** The answer of the first gate that did not pass, with that gate's name. */
export type ShutGate = (GateWait | GateFail) & { gate: string };

/** Turns a wait whose deadline has passed into its failure. */
export function withDeadline(decision: DecisionBuilder, gate: string, result: GateWait | GateFail): ShutGate {
  if (result.is === 'fail' || !result.deadline) return { ...result, gate };
  const { ms, timer = gate, from = decision.state.timers?.[timer] ?? decision.now, then } = result.deadline;
  if (decision.now >= from + ms) return { ...then, gate };
  decision.wakeBy(from + ms);
  return { ...result, gate };
}

/** Asks the gates of this moment in order. Undefined when all of them pass. */
export async function runGates(
  decision: DecisionBuilder,
  moment: Moment,
  step?: Step,
  own: NodeId[] = step?.node ? [step.node] : [],
): Promise<ShutGate | undefined> {
  const { state, rollout, inputs } = decision;
  for (const gate of inputs.gates.at(moment)) {
    const asked = { moment, state, rollout, step, own, read: inputs };
    if (await isWaived(gate, asked)) continue;
    const key = `${gate.name} ${moment} ${step?.key}`;
    const answer = inputs.gateResults.get(key) ?? gate.check(asked);
    if (gate.askOnce) inputs.gateResults.set(key, answer);
    const result = await answer;
    recordReadings(decision, result.readings);
    if (result.is !== 'pass') {
      if (result.is === 'wait' && result.report) decision.act({ do: 'report', fact: result.report });
      return withDeadline(decision, gate.name, result);
    }
    decision.stopTimer(gate.name);
    if (result.until !== undefined) decision.wakeBy(result.until);
  }
  return undefined;
}

function waitAt(decision: DecisionBuilder, { gate, wait, pace, deadline, readings }: ShutGate & GateWait): void {
  if (deadline && deadline.from === undefined) decision.keepTimers(deadline.timer ?? gate);
  if (readings) decision.keepTimers(...readings.filter(({ passes }) => !passes).map(timerOf));
  decision.wait(wait, pace);
}

/** For a gate that is shut while no step is in flight. */
export function waitOrHalt(decision: DecisionBuilder, shut: ShutGate): void {
  if (shut.is === 'wait') waitAt(decision, shut);
  else decision.halt(shut.problem, shut.culprits);
}

/** For a gate that is shut to a step which cannot give way. The upgrade halts once nothing else is in flight. */
export function waitOrFail(decision: DecisionBuilder, key: string, shut: ShutGate): void {
  if (shut.is === 'wait') waitAt(decision, shut);
  else decision.failStep(key, shut.problem);
}

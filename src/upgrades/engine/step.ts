import { canonicalJson } from '../../platform/json.js';
import type { Learned, Step } from '../../providers/port/index.js';
import { type ActiveStep, nodesOf, slotOf, type StepTrace } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';
import { deadlineOf, resumeClock, timedOut, waitForStep } from './step-deadline.js';
import { nextMove, strategyOf } from './strategy.js';
import { mayPrepare, write } from './write.js';

function recordLearned(decision: DecisionBuilder, key: string, learned: Learned): void {
  const { places = [], lifted = [], successor, warns, notes = {} } = learned;
  const active = decision.active(key);
  const isStanding = (id: string): boolean => decision.state.holds.some((hold) => hold.id === id);
  // Only the first record of a hold knows what it replaced, so it is never overwritten.
  for (const hold of places) if (!isStanding(hold.id)) decision.record('HoldPlaced', { hold });
  for (const id of lifted) if (isStanding(id)) decision.record('HoldLifted', { id });
  if (warns) decision.record('WarningRaised', { finding: warns });
  if (successor && successor !== active.successor) decision.record('ReplacementSeen', { step: key, node: successor });
  if (canonicalJson({ ...active.notes, ...notes }) !== canonicalJson(active.notes))
    decision.record('StepNoted', { step: key, notes });
}

/** Fails a step at its deadline. What its node shows is the cause, so that comes first. */
async function failLate(decision: DecisionBuilder, key: string, lastSeen: string): Promise<void> {
  const active = decision.active(key);
  const { nodes } = (await decision.inputs.cluster()).view;
  const node = nodes.find(({ id, health }) => health !== 'ready' && nodesOf(active).includes(id));
  const problem = timedOut(decision, active, lastSeen);
  if (!node?.detail) return decision.failStep(key, problem);
  const { message } = lastSeen.includes(node.detail) ? timedOut(decision, active, '') : problem;
  decision.failStep(key, { ...problem, message: `${node.name} is out of service: ${node.detail}. ${message.trim()}` });
}

/** The names that the record needs and the step does not have. */
async function namesOf(
  decision: DecisionBuilder,
  key: string,
): Promise<Pick<StepTrace, 'successorName' | 'tookInstead'>> {
  const active = decision.active(key);
  const { nodes } = (await decision.inputs.cluster()).view;
  const taken = slotOf(active)?.id;
  const other =
    taken && taken !== active.step.node ? decision.state.remaining.find(({ node }) => node === taken) : undefined;
  return {
    successorName: nodes.find(({ id, name }) => id === active.successor && name !== id)?.name,
    tookInstead: other?.name,
  };
}

/** A step whose writes are marked as retried has stood halted. */
const wasInterrupted = ({ heldBack, sent }: ActiveStep): true | undefined =>
  heldBack !== undefined || sent.some(({ retried }) => retried) || undefined;

/** Asks the strategy for the step's next move, and makes it. */
export async function advanceStep(decision: DecisionBuilder, key: string): Promise<void> {
  const move = nextMove(decision, await strategyOf(decision), decision.active(key));
  recordLearned(decision, key, move);
  switch (move.do) {
    case 'write': {
      const { summary, effect, repeatable } = move;
      if (move.prepares && !(await mayPrepare(decision, key))) return;
      return write(decision, key, { key: move.key, summary, write: move.write, effect, repeatable });
    }
    case 'wait':
      resumeClock(decision, key);
      if (decision.now >= deadlineOf(decision, decision.active(key))) return failLate(decision, key, move.message);
      return waitForStep(decision, key, 'PROVIDER', move.message, move.soon);
    case 'done':
      return decision.record('StepProved', {
        step: key,
        nodes: move.proved,
        result: move.result,
        interrupted: wasInterrupted(decision.active(key)),
        ...(await namesOf(decision, key)),
      });
    case 'obsolete':
      return decision.record('StepAbandoned', { step: key, reason: move.reason });
    case 'fail':
      return decision.failStep(key, move.problem);
  }
}

export async function startStep(decision: DecisionBuilder, step: Step): Promise<void> {
  decision.record('StepStarted', { step });
  await advanceStep(decision, step.key);
}

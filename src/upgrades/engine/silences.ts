import { type ActiveStep, liveSteps, type UpgradeState } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';

/** After a crash, a call whose outcome is not on record is made again this much later. */
const RETRY_EFFECT_MS = 5000;

/** The provider may pick another node in mid-step, and that one needs a silence of its own. */
const idOf = ({ step, drain }: ActiveStep): string => (drain ? `${step.key} ${drain.node}` : step.key);

/** A step that failed and an upgrade that halted have none, so that a stuck node pages someone. */
function stepsWithNodesOut(state: UpgradeState): ActiveStep[] {
  const isOut = ({ step, drain, sent }: ActiveStep): boolean =>
    drain !== undefined || (step.kind === 'group' && sent.some(({ effect }) => effect !== 'harmless'));
  return state.halt ? [] : liveSteps(state).filter((active) => !active.proved && isOut(active));
}

/** Records a silence for each step that is about to take nodes out. */
export async function requestSilences(decision: DecisionBuilder): Promise<void> {
  if (!decision.inputs.hasSilences) return;
  for (const active of stepsWithNodesOut(decision.state)) {
    const id = idOf(active);
    if (decision.state.silences?.some((silence) => silence.id === id)) continue;
    // This reconcile has already met and reported any failure of this read.
    const observation = await decision.inputs.cluster().catch(() => undefined);
    const seen = (observation?.view.nodes ?? [])
      .filter((node) => (active.drain ? node.id === active.drain.node : node.pool === active.step.pool))
      .map(({ kube, name }) => kube?.metadata.name ?? name);
    const nodes = seen.length > 0 ? seen : active.silenced;
    if (nodes) decision.record('SilenceRequested', { id, step: active.step.key, nodes });
  }
}

/** Has the recorded silences made, renewed and ended. Nothing waits for one that fails. */
export function tendSilences(decision: DecisionBuilder): void {
  const { state, now } = decision;
  const needed = stepsWithNodesOut(state).map(idOf);
  for (const { id, step, nodes, last, dueAt, expiresAt } of state.silences ?? []) {
    const silence = { id, step, nodes };
    const action = needed.includes(id) ? 'make' : 'end';
    const lastAction = last === 'not-ended' ? 'end' : 'make';
    if (action === lastAction && now < dueAt) {
      decision.wakeBy(dueAt);
    } else if (action === 'end' && lastAction === 'end' && now >= expiresAt) {
      decision.record('SilenceEnded', { ...silence, reason: 'It has run out by itself.' });
    } else {
      const effect = { do: 'silence', action, silence } as const;
      // A new silence has to stand before the cordon. Any other call comes last, so that it delays no write.
      if (action === 'make' && (last === 'requested' || lastAction === 'end')) decision.actFirst(effect);
      else decision.act(effect);
      decision.wakeBy(now + RETRY_EFFECT_MS);
    }
  }
}

/** Whether a proved step's silence has yet to be ended. Until then it would hide the node's alerts from the checks. */
export const isStillSilenced = ({ silences = [] }: UpgradeState, key: string): boolean =>
  silences.some(({ step, last }) => step === key && last !== 'not-ended');

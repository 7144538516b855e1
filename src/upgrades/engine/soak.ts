import { formatDuration } from '../../contract/duration.js';
import { KubernetesError } from '../../kubernetes/client.js';
import { isCordoned } from '../../kubernetes/drain.js';
import { waitFor } from '../gates/gate.js';
import type { DecisionBuilder } from './decision-builder.js';
import { type ActiveStep, takesNodes } from '../domain/state.js';
import { runGates, waitOrFail } from './run-gates.js';
import { isStillSilenced } from './silences.js';
import { deadlineOf } from './step-deadline.js';

/** A cordon that goes later than this after the proof was more likely lifted by a person than by the provider. */
const RESTORE_CORDON_WITHIN_MS = 5 * 60_000;

/** True while a person's cordon, which the provider lifted, is being put back. */
async function restoresCordon(
  decision: DecisionBuilder,
  { step, cordonedByOthers, provedAt = 0 }: ActiveStep,
): Promise<boolean> {
  if (!step.mayLiftCordon || !cordonedByOthers || decision.now > provedAt + RESTORE_CORDON_WITHIN_MS) return false;
  const node = (await decision.inputs.cluster()).view.nodes.find(({ id }) => id === step.node)?.kube;
  if (!node || isCordoned(node)) return false;
  decision.act({ do: 'restore-cordon', node });
  decision.wait(waitFor('PROVIDER', `Putting back the cordon that ${step.name} had before.`), 'drain');
  return true;
}

/** True while a gate holds the soak up. Until that gate's deadline, the soak's own does not end it. */
async function isHeldUp(decision: DecisionBuilder, active: ActiveStep): Promise<boolean> {
  const { step, proved, soakFrom, soakGraceMs = 0 } = active;
  const shut = await runGates(decision, 'during-soak', step, proved);
  if (shut?.is === 'wait') {
    const graceMs = Math.max(soakGraceMs, (shut.deadline?.ms ?? 0) + decision.rollout.soakMs);
    if (soakFrom !== undefined || graceMs > soakGraceMs)
      decision.record('SoakBroken', { step: step.key, detail: shut.wait.message, graceMs });
  }
  if (shut) waitOrFail(decision, step.key, shut);
  return shut !== undefined;
}

/** After the proof, the nodes must stay healthy for `rollout.soak` without a break. Then the gates have their say. */
export async function soak(decision: DecisionBuilder, key: string): Promise<void> {
  const active = decision.active(key);
  const { step, proved = [] } = active;
  if (await restoresCordon(decision, active)) return;
  if (decision.state.abort || !takesNodes(step)) return decision.record('StepCompleted', { step: key });
  if (isStillSilenced(decision.state, key)) return decision.poll('drain', decision.now);
  const { view } = await decision.inputs.cluster();
  const nodes = view.nodes.filter(({ id }) => proved.includes(id));
  const { soakMs } = decision.rollout;

  if (soakMs > 0) {
    if (await isHeldUp(decision, active)) return;
    const deadline = deadlineOf(decision, active) + soakMs + (active.soakGraceMs ?? 0);
    const sick = nodes.find(({ health }) => health !== 'ready');
    const hasSoaked = ({ soakFrom = Infinity }: ActiveStep): boolean => decision.now >= soakFrom + soakMs;
    // The gates can wait for hours after the soak, and one failed read in that time is no reason to take the soak back.
    if (hasSoaked(active) && sick?.health === 'unsure' && view.kubernetesProblem)
      throw new KubernetesError(view.kubernetesProblem);
    if (sick && active.soakFrom !== undefined)
      decision.record('SoakBroken', { step: key, detail: `${sick.name}: ${sick.detail}` });
    if (!sick && active.soakFrom === undefined) decision.record('SoakResumed', { step: key });
    if (!hasSoaked(decision.active(key))) {
      const { soakFrom } = decision.active(key);
      const goal = `${nodes[0]?.name ?? step.name} has to stay healthy for ${formatDuration(soakMs)}`;
      if (decision.now >= deadline) {
        return decision.failStep(key, {
          code: 'SOAK_FAILED',
          message: `${goal}, and did not within its deadline.`,
          hint: 'Find out why it does not stay healthy; then retry, or skip it.',
        });
      }
      decision.wakeBy(deadline);
      const wait =
        soakFrom === undefined
          ? waitFor('SOAK', `${goal}, and is not healthy now.`)
          : waitFor('SOAK', `${goal}.`, soakFrom + soakMs);
      return decision.wait(wait, 'soon');
    }
  }

  const shut = await runGates(decision, 'after-proof', step, proved);
  if (shut) waitOrFail(decision, key, shut);
  else decision.record('StepCompleted', { step: key });
}

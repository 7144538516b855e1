import { formatDuration } from '../../contract/duration.js';
import { isCordoned } from '../../kubernetes/drain.js';
import { type Draft, waitFor } from './draft.js';
import { toStop } from './gate.js';
import { type ActiveStep, takesNodes } from './state.js';
import { failStep, limitOf } from './step.js';

/** Later than this, it is more likely the person who lifted it. */
const RESTORE_CORDON_WITHIN_MS = 5 * 60_000;

/** True while a person's cordon, which the provider lifted, is being put back. */
async function restoresCordon(draft: Draft, { step, cordonedByOthers, provedAt = 0 }: ActiveStep): Promise<boolean> {
  if (!step.mayLiftCordon || !cordonedByOthers || draft.now > provedAt + RESTORE_CORDON_WITHIN_MS) return false;
  const node = (await draft.sight.cluster()).view.nodes.find(({ id }) => id === step.node)?.kube;
  if (!node || isCordoned(node)) return false;
  draft.act({ do: 'restore-cordon', node });
  draft.wait(waitFor('PROVIDER', `Putting back the cordon that ${step.name} had before.`), 'drain');
  return true;
}

/** After the proof: the user's checks, and then unbroken healthy time. */
export async function soak(draft: Draft, key: string): Promise<void> {
  const active = draft.active(key);
  const { step, proved = [] } = active;
  if (await restoresCordon(draft, active)) return;
  if (draft.state.abort || !takesNodes(step)) return draft.record('StepCompleted', { step: key });
  const { view } = await draft.sight.cluster();
  const nodes = view.nodes.filter(({ id }) => proved.includes(id));
  const { soakMs } = draft.rollout;

  if (soakMs > 0) {
    const deadline = active.clockFrom + limitOf(draft, active) + soakMs;
    const sick = nodes.find(({ health }) => health !== 'ready');
    if (sick && active.soakFrom !== undefined)
      draft.record('SoakBroken', { step: key, detail: `${sick.name}: ${sick.detail}` });
    if (!sick && active.soakFrom === undefined) draft.record('SoakResumed', { step: key });
    const { soakFrom } = draft.active(key);
    if (soakFrom === undefined || draft.now < soakFrom + soakMs) {
      const goal = `${nodes[0]?.name ?? step.name} has to stay healthy for ${formatDuration(soakMs)}`;
      if (draft.now >= deadline) {
        return failStep(draft, key, {
          code: 'SOAK_FAILED',
          message: `${goal}, and did not within its deadline.`,
          hint: 'Find out why it is unsteady; then retry, or skip it.',
        });
      }
      draft.wakeBy(deadline);
      const wait =
        soakFrom === undefined
          ? waitFor('SOAK', `${goal}, and is not healthy now.`)
          : waitFor('SOAK', `${goal}.`, soakFrom + soakMs);
      return draft.wait(wait, 'soon');
    }
  }

  const stop = toStop(draft, await draft.sight.check('after-proof', draft.state, step, nodes), 'later');
  if (!stop) draft.record('StepCompleted', { step: key });
  else if ('wait' in stop) draft.wait(stop.wait, stop.pace);
  else failStep(draft, key, stop.problem);
}

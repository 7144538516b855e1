import type { Step } from '../../providers/port/index.js';
import { undisruptablePods } from '../gates/do-not-disrupt.gate.js';
import type { DecisionBuilder } from './decision-builder.js';

/** The pods of at most this many nodes are read to choose a step. */
const MOST_NODES_READ = 10;

export const isDeferred = ({ state }: DecisionBuilder, { key }: Step): boolean =>
  state.deferred?.includes(key) ?? false;

/** True if the step's node runs a pod that asks not to be disrupted. The step then goes last. */
export async function defers(decision: DecisionBuilder, step: Step): Promise<boolean> {
  const pods = step.kind === 'node' ? await undisruptablePods(decision.inputs, decision.state, step.node) : [];
  if (pods.length > 0 && !isDeferred(decision, step)) decision.record('NodeDeferred', { step: step.key, pods });
  return pods.length > 0;
}

/**
 * The first of these steps whose node may be disrupted. Without one it gives the first that may not, for which the gate
 * then waits.
 */
export async function firstUndeferred(decision: DecisionBuilder, steps: Step[]): Promise<Step | undefined> {
  // When more nodes are deferred than can be read at once, each reconcile begins at another.
  const allDeferred = steps.length > MOST_NODES_READ && steps.every((step) => isDeferred(decision, step));
  const start = allDeferred ? Math.floor(decision.now / 1000) % steps.length : 0;
  for (const step of [...steps.slice(start), ...steps.slice(0, start)].slice(0, MOST_NODES_READ))
    if (!(await defers(decision, step))) return step;
  return steps[0];
}

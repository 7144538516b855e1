import type { Mechanism, Restore } from '../../../port.js';
import type { Reading } from '../../reading.js';
import { planKubeletArgs } from './plan.js';
import { nextForNode, restoreLists } from './step.js';
import { type KubeletGoal, Target } from './target.js';

/** Gives one Machine at a time its new list, through a selector entry that matches a label of Drover's. */
export function kubeletMechanism(goal: KubeletGoal, reading: Reading): Mechanism {
  const target = new Target(goal, reading);
  return {
    plan: (history) => planKubeletArgs(target, history),
    next: (step, context) =>
      step.kind === 'restore'
        ? restoreLists(target, step.data as Restore, context)
        : nextForNode(target, step, context),
  };
}

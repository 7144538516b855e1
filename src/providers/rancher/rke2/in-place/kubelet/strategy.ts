import type { BoundStrategy, Restore } from '../../../../port/index.js';
import type { Rke2Snapshot } from '../../snapshot.js';
import { planKubeletArgs } from './plan.js';
import { nextForNode, restoreLists } from './step.js';
import { type KubeletGoal, Target } from './target.js';

/** Gives one Machine at a time its new list, through a selector entry that matches a label of Drover's. */
export function kubeletStrategy(goal: KubeletGoal, snapshot: Rke2Snapshot): BoundStrategy {
  const target = new Target(goal, snapshot);
  return {
    plan: (history) => planKubeletArgs(target, history),
    next: (step, context) =>
      step.kind === 'restore'
        ? restoreLists(target, step.data as Restore, context)
        : nextForNode(target, step, context),
  };
}

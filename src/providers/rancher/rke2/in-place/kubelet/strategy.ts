import { defineStrategy } from '../../../../kit/strategy.js';
import { defaultDrain } from '../nodes.js';
import { planKubeletArgs } from './plan.js';
import { nextForNode, restoreLists } from './step.js';
import { type KubeletTypes, stored } from './stored.js';

/** Gives one Machine at a time its new list, through a selector entry that matches a label of Drover's. */
export const kubeletStrategy = defineStrategy<KubeletTypes>({
  id: 'rke2-kubelet-args',
  changes: ['kubelet-args'],
  stored,
  defaultDrain,
  plan: planKubeletArgs,
  next: nextForNode,
  restore: restoreLists,
});

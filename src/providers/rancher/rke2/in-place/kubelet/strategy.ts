import { defineStrategy, type Strategy, type StrategyEntry } from '../../../../kit/strategy.js';
import type { Step } from '../../../../port/index.js';
import { defaultDrain } from '../nodes.js';
import { planKubeletArgs } from './plan.js';
import { nextForNode, restoreLists } from './step.js';
import { type KubeletTypes, stored } from './stored.js';

/** Gives one Machine at a time its new list, through a selector entry that matches a label of Drover's. */
const strategy: Strategy<KubeletTypes> = {
  id: 'rke2-kubelet-args',
  changes: ['kubelet-args'],
  stored,
  defaultDrain,
  plan: planKubeletArgs,
  next: nextForNode,
  restore: restoreLists,
};

export const kubeletStrategy = defineStrategy(strategy);

/** It leaves out the machines that these steps of another part replace. */
export const kubeletStrategyBeside = (
  replacing: Step[],
): StrategyEntry<KubeletTypes['snapshot'], KubeletTypes['write']> =>
  defineStrategy<KubeletTypes>({ ...strategy, plan: (inputs) => planKubeletArgs(inputs, replacing) });

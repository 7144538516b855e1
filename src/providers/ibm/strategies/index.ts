import type { Change, ChangeOf } from '../../../contract/changes.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import { defineStrategy, type StrategyEntry, strategyFor } from '../../kit/strategy.js';
import type { BoundStrategy, Goal } from '../../port/index.js';
import type { IbmWrite } from '../client/writes.js';
import { type IbmSnapshot, isUpgradable } from '../snapshot/snapshot.js';
import type { Version } from '../version.js';
import { planCombined } from './combined.js';
import { reviewSteps } from './findings.js';
import { nextForPool, planImage } from './image.js';
import { planVersion } from './kubernetes-version.js';
import { nextForMaster } from './master-step.js';
import { planPatch } from './patch.js';
import { planRecycle } from './recycle.js';
import { nextForReimage } from './reimage-step.js';
import { nextForReplace } from './replace-step.js';
import { nextForSpares } from './spares/moves.js';
import { withSpares } from './spares/plan.js';
import { nextForShrink } from './spares/shrink-step.js';
import { type IbmPlan, type IbmPlanInputs, type IbmTypes, isWorkerStep, stored } from './stored.js';
import { isInPlace } from './worker-steps.js';

function refusal({ rollout }: Goal, { cluster }: IbmSnapshot): Finding | undefined {
  const { name, provider } = cluster;
  if (!isUpgradable(cluster)) {
    return blocker(
      'UNSUPPORTED_CLUSTER',
      `Cluster ${name} runs on ${provider === 'satellite' ? 'IBM Cloud Satellite' : provider}. Drover lists it, but upgrades only VPC and classic clusters.`,
      "Upgrade it with IBM's own tools.",
    );
  }
  if (rollout.drain !== 'none') return undefined;
  const message = 'rollout.drain is "none", but no pod outlives the update of an IBM worker.';
  return blocker('DRAIN_REQUIRED', message, 'Leave rollout.drain out.');
}

const unsupportedChange = ({ cluster }: IbmSnapshot): Finding =>
  blocker(
    'UNSUPPORTED_CHANGE',
    `IBM Cloud offers no way to make this change on cluster ${cluster.name}.`,
    'Use kubernetes-version, patch, recycle, or image with the name of an operating system.',
  );

/** IBM's strategies differ only in the steps that they plan. `plan` gives undefined for a change that IBM cannot make. */
const defineIbmStrategy = <Type extends Change['type']>(
  id: string,
  changes: ChangeOf<Type>['type'][],
  plan: (master: Version, inputs: IbmPlanInputs<ChangeOf<Type>>) => IbmPlan | undefined,
): StrategyEntry<IbmSnapshot, IbmWrite> =>
  defineStrategy<IbmTypes<ChangeOf<Type>>>({
    id,
    changes,
    stored,
    refusal,
    plan(inputs) {
      const { snapshot, now } = inputs;
      const master = snapshot.master.version;
      if (!master) {
        const message = `Cluster ${snapshot.cluster.name} reports no version yet.`;
        return { steps: [], findings: [blocker('CLUSTER_NOT_READY', message, 'Wait until it is deployed.')] };
      }
      const planned = plan(master, inputs) ?? { steps: [], findings: [unsupportedChange(snapshot)] };
      const findings = [...planned.findings, ...reviewSteps(planned.steps, master, snapshot, now)];
      return withSpares({ ...planned, findings }, master, inputs);
    },
    next(step, inputs) {
      if (!isWorkerStep(step)) return (step.kind === 'control-plane' ? nextForMaster : nextForPool)(step, inputs);
      return (
        nextForSpares(step, inputs) ??
        (isInPlace(step, inputs.snapshot) ? nextForReimage : nextForReplace)(step, inputs)
      );
    },
    restore: (_reason, inputs) => nextForShrink(inputs.held, inputs),
  });

const STRATEGIES = [
  defineIbmStrategy<'kubernetes-version'>('ibm-version', ['kubernetes-version'], planVersion),
  defineIbmStrategy<'patch'>('ibm-patch', ['patch'], planPatch),
  defineIbmStrategy<'image'>('ibm-image', ['image'], planImage),
  defineIbmStrategy<'combined'>('ibm-combined', ['combined'], planCombined),
  defineIbmStrategy<'recycle'>('ibm-recycle', ['recycle'], planRecycle),
  // The refusal comes as a plan, so that it also carries the warnings about the cluster's support.
  defineIbmStrategy<'kubelet-args' | 'node-metadata'>(
    'ibm-unsupported',
    ['kubelet-args', 'node-metadata'],
    () => undefined,
  ),
];

export const ibmStrategy = (goal: Goal, snapshot: IbmSnapshot): BoundStrategy<IbmWrite> | Finding =>
  strategyFor(STRATEGIES, goal, snapshot) ?? refusal(goal, snapshot) ?? unsupportedChange(snapshot);

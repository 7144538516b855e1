import { blocker, type Finding } from '../../../contract/problem.js';
import type { Goal, BoundStrategy } from '../../port/index.js';
import { nextForMaster } from './master-step.js';
import { planIbm } from './plan.js';
import { nextForPool } from './plan-image.js';
import { isUpgradable, type IbmSnapshot } from '../snapshot/snapshot.js';
import { nextForReimage } from './reimage-step.js';
import { nextForReplace } from './replace-step.js';
import { isInPlace } from './worker-steps.js';
import type { IbmWrite } from '../client/writes.js';

export function ibmStrategy(goal: Goal, snapshot: IbmSnapshot): BoundStrategy<IbmWrite> | Finding {
  const { name, provider } = snapshot.cluster;
  if (!isUpgradable(snapshot.cluster)) {
    return blocker(
      'UNSUPPORTED_CLUSTER',
      `Cluster ${name} runs on ${provider === 'satellite' ? 'IBM Cloud Satellite' : provider}. Drover lists it, but upgrades only VPC and classic clusters.`,
      "Upgrade it with IBM's own tools.",
    );
  }
  if (goal.rollout.drain === 'none') {
    return blocker(
      'DRAIN_REQUIRED',
      'rollout.drain is "none", but no pod outlives the update of an IBM worker.',
      'Leave rollout.drain out.',
    );
  }
  return {
    plan: (history) => planIbm(goal, snapshot, history),
    next(step, context) {
      if (step.kind === 'control-plane') return nextForMaster(step, context, snapshot);
      if (step.kind === 'prepare') return nextForPool(step, snapshot);
      return (isInPlace(step, snapshot) ? nextForReimage : nextForReplace)(step, context, snapshot, goal);
    },
  };
}

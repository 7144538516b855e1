import { blocker, type Finding } from '../../contract/problem.js';
import type { Goal, Mechanism } from '../port.js';
import { nextForMaster } from './master-step.js';
import { planIbm } from './plan.js';
import { nextForPool } from './plan-image.js';
import { isUpgradable, type Reading } from './reading.js';
import { nextForReimage } from './reimage-step.js';
import { nextForReplace } from './replace-step.js';
import { isInPlace } from './worker-steps.js';
import type { IbmWrite } from './writes.js';

export function ibmMechanism(goal: Goal, reading: Reading): Mechanism<IbmWrite> | Finding {
  const { name, provider } = reading.cluster;
  if (!isUpgradable(reading.cluster)) {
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
    plan: (history) => planIbm(goal, reading, history),
    next(step, context) {
      if (step.kind === 'control-plane') return nextForMaster(step, context, reading);
      if (step.kind === 'prepare') return nextForPool(step, reading);
      return (isInPlace(step, reading) ? nextForReimage : nextForReplace)(step, context, reading, goal);
    },
  };
}

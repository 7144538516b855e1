import { blocker, type Finding } from '../../contract/problem.js';
import type { Goal, Mechanism } from '../port.js';
import { nextForMaster } from './master-step.js';
import { planIks } from './plan.js';
import type { Reading } from './reading.js';
import { nextForReplace } from './replace-step.js';
import type { IbmWrite } from './writes.js';

export function ibmMechanism(goal: Goal, reading: Reading): Mechanism<IbmWrite> | Finding {
  const { name, provider, type } = reading.cluster;
  if (provider !== 'vpc-gen2' || type === 'openshift') {
    return blocker(
      'UNSUPPORTED_CLUSTER',
      `Cluster ${name} is not an IKS cluster on VPC.`,
      "Upgrade it with IBM's own tools.",
    );
  }
  if (goal.change.type !== 'kubernetes-version' && goal.change.type !== 'patch') {
    return blocker(
      'UNSUPPORTED_CHANGE',
      `IBM Cloud offers no way to make this change on cluster ${name}.`,
      'Use kubernetes-version or patch.',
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
    plan: (history) => planIks(goal, reading, history),
    next: (step, context) =>
      step.kind === 'control-plane'
        ? nextForMaster(step, context, reading)
        : nextForReplace(step, context, reading, goal),
  };
}

import { blocker } from '../../../contract/problem.js';
import type { Goal, History, StrategyPlan } from '../../port/index.js';
import { reviewSteps } from './findings.js';
import { planImage } from './plan-image.js';
import { planPatch } from './plan-patch.js';
import { planVersion } from './plan-version.js';
import type { IbmSnapshot } from '../snapshot/snapshot.js';
import type { Version } from '../version.js';

function planChange(master: Version, goal: Goal, snapshot: IbmSnapshot, history: History): StrategyPlan {
  const { change } = goal;
  if (change.type === 'kubernetes-version') return planVersion(change, master, goal, snapshot, history);
  if (change.type === 'patch') return planPatch(change, master, goal, snapshot, history);
  if (change.type === 'image' && change.image !== undefined) return planImage(change.image, master, goal, snapshot);
  const message = `IBM Cloud offers no way to make this change on cluster ${snapshot.cluster.name}.`;
  const hint = 'Use kubernetes-version, patch, or image with the name of an operating system.';
  return { steps: [], findings: [blocker('UNSUPPORTED_CHANGE', message, hint)] };
}

export function planIbm(goal: Goal, snapshot: IbmSnapshot, history: History): StrategyPlan {
  const master = snapshot.master.version;
  if (!master) {
    const message = `Cluster ${snapshot.cluster.name} reports no version yet.`;
    return { steps: [], findings: [blocker('CLUSTER_NOT_READY', message, 'Wait until it is deployed.')] };
  }
  const plan = planChange(master, goal, snapshot, history);
  return { ...plan, findings: [...plan.findings, ...reviewSteps(plan.steps, master, snapshot, history.now)] };
}

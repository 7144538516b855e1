import { blocker, type Finding } from '../../contract/problem.js';
import type { Proposal } from '../rules.js';

/** The checks that serve every provider. */
export function preflight({ observation, steps }: Proposal): Finding[] {
  const problem = observation.view.kubernetesProblem;
  if (!problem || steps.length === 0) return [];
  const message = `The cluster's Kubernetes API is out of reach, so nodes cannot be drained or seen: ${problem}.`;
  return [
    blocker(
      'CANNOT_DRAIN',
      message,
      'Give Drover access to it, or accept CANNOT_DRAIN to have pods stopped whatever their budgets say.',
    ),
  ];
}

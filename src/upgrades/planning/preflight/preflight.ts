import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { rolloutOf } from '../../../contract/rollout.js';
import { takesNodes } from '../../domain/state.js';
import type { Proposal } from '../rules.js';
import { reviewLocalVolumes } from './local-volumes.js';
import { reviewNodes } from './nodes.js';
import { reviewRemovedApis } from './removed-apis.js';
import { reviewReadRights, reviewRights } from './rights.js';
import { drainedNodes, erasedNodes, groupNodes } from './targets.js';
import { reviewWorkloads } from './workloads.js';

function outOfReach(proposal: Proposal, problem: string): Finding {
  const fact = "The cluster's Kubernetes API is out of reach";
  if (drainedNodes(proposal).length > 0) {
    const hint = 'Give Drover access to it, or accept CANNOT_DRAIN to have pods stopped whatever their budgets say.';
    return blocker('CANNOT_DRAIN', `${fact}, so nodes cannot be drained or seen: ${problem}.`, hint);
  }
  const hint = 'Give Drover access to it, or accept CANNOT_DRAIN; until then no node is started.';
  return warning('KUBERNETES_UNREACHABLE', `${fact}, so nodes cannot be seen: ${problem}.`, hint);
}

/** The checks that serve every provider. They run at submission, and the gates and the drain guard each step later. */
export async function preflight(proposal: Proposal): Promise<Finding[]> {
  if (proposal.steps.length === 0) return [];
  const { view, kubernetes } = proposal.observation;
  const ofNodes = reviewNodes(proposal);
  if (view.kubernetesProblem) return [outOfReach(proposal, view.kubernetesProblem), ...ofNodes];
  if (!kubernetes) return ofNodes;

  const drained = drainedNodes(proposal);
  const waitsForWorkloads = rolloutOf(proposal.intent).workloadTimeoutMs > 0 && proposal.steps.some(takesNodes);
  const [rights, readRights, ofDrained, ofGroups, volumes, removedApis] = await Promise.all([
    drained.length > 0 ? reviewRights(kubernetes) : [],
    waitsForWorkloads ? reviewReadRights(kubernetes, drained.length > 0) : [],
    reviewWorkloads(kubernetes, drained, proposal),
    reviewWorkloads(kubernetes, groupNodes(proposal), proposal),
    reviewLocalVolumes(kubernetes, erasedNodes(proposal)),
    reviewRemovedApis(kubernetes, proposal),
  ]);
  // The cloud drains a node group by its own rules, so there is nothing for the user to accept.
  const advice = ofGroups.map((finding): Finding => ({
    ...finding,
    severity: 'warning',
    hint: finding.hint.replace(/,? or accept [A-Z_]+/, ''),
  }));
  return [...rights, ...readRights, ...ofNodes, ...volumes, ...ofDrained, ...advice, ...removedApis];
}

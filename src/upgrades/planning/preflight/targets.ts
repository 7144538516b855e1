import { traitsOfSteps } from '../../../providers/catalog.js';
import type { NodeView, Step } from '../../../providers/port/index.js';
import type { Proposal } from '../rules.js';

/** The step of a group, and one that names no node, may take any node of its pool. */
function nodesOf({ steps, observation }: Proposal, kind: Step['kind']): NodeView[] {
  const ofKind = steps.filter((step) => step.kind === kind);
  const named = new Set(ofKind.map(({ node }) => node));
  const pools = new Set(ofKind.flatMap(({ node, pool }) => (node && kind === 'node' ? [] : pool)));
  return observation.view.nodes.filter(({ id, pool }) => named.has(id) || pools.has(pool));
}

/** The nodes that Drover itself will drain. */
export const drainedNodes = (proposal: Proposal): NodeView[] =>
  proposal.drain === 'none' ? [] : nodesOf(proposal, 'node');

/** The nodes of hosted groups, which their cloud drains. */
export const groupNodes = (proposal: Proposal): NodeView[] => nodesOf(proposal, 'group');

/** The nodes that lose their disks, whether or not they are drained. */
export function erasedNodes(proposal: Proposal): NodeView[] {
  const { cluster, intent } = proposal;
  const steps = proposal.steps.filter((step) => traitsOfSteps(cluster, intent.change.type, [step]).erasesDisks);
  return [...nodesOf({ ...proposal, steps }, 'node'), ...groupNodes({ ...proposal, steps })];
}

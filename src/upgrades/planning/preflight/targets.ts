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

const IN_PLACE_ACTIONS = ['restart', 'upgrade', 'patch', 'snapshot'];

/** Whether the step replaces or reimages machines. An action that is not known to keep the disks counts as erasing them. */
export const erasesDisks = ({ kind, action }: Step): boolean =>
  (kind === 'node' || kind === 'group') && !IN_PLACE_ACTIONS.includes(action);

/** The nodes that lose their disks, whether or not they are drained. */
export function erasedNodes(proposal: Proposal): NodeView[] {
  const erasing = { ...proposal, steps: proposal.steps.filter(erasesDisks) };
  return [...nodesOf(erasing, 'node'), ...nodesOf(erasing, 'group')];
}

/** IBM takes a worker away before anything comes in its place. */
export const isIbm = ({ cluster }: Proposal): boolean => cluster.provider === 'iks' || cluster.provider === 'roks';

/** A new node is there before the old one is drained. */
export const surges = (proposal: Proposal): boolean =>
  !isIbm(proposal) && (proposal.intent.change.type === 'image' || proposal.steps.some(({ kind }) => kind === 'group'));

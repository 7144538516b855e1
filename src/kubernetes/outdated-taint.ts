import type { KubeNode, Taint } from './objects.js';

/** Steers evicted pods to the nodes that are finished, so that each pod moves once. */
const OUTDATED: Taint = { key: 'drover.io/outdated', effect: 'PreferNoSchedule' };

const isOurs = ({ key, effect }: Taint): boolean => key === OUTDATED.key && effect === OUTDATED.effect;

export const hasOutdatedTaint = (node: KubeNode): boolean => node.spec?.taints?.some(isOurs) ?? false;

/** The node's taints with or without ours, as a merge patch gives them. The other taints keep their order. */
export function taintsOf(node: KubeNode, outdated: boolean): Taint[] | null {
  const taints = [...(node.spec?.taints ?? []).filter((taint) => !isOurs(taint)), ...(outdated ? [OUTDATED] : [])];
  return taints.length > 0 ? taints : null;
}

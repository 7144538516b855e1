import type { ClusterView, NodeId, Step } from '../../providers/port/index.js';
import { isVisible, nodesOf, slotOf, type UpgradeState } from './state.js';

/** The nodes that an upgrade took out of service and may not have brought back, with their replacements. */
export function takenDownBy({ active, finished, slots, ended, restores = [] }: UpgradeState): NodeId[] {
  const inFlight = active.filter((one) => slotOf(one) ?? one.proved).flatMap(nodesOf);
  // A bad change can also bring a node down after its proof, but once the upgrade is over that is a new incident.
  const over = finished
    .filter(({ step, status, drainedAt }) =>
      status === 'done' ? !ended : drainedAt !== undefined || slots.some(({ id }) => id === step.node),
    )
    .flatMap(({ step, successor, proved }) => [step.node, successor, ...proved]);
  return [...inFlight, ...over, ...slots.map(({ id }) => id), ...restores].filter((id) => id !== undefined);
}

/** The steps for those of these nodes that are down now. */
export const stepsForDown = (steps: Step[], ids: NodeId[], { nodes }: ClusterView): Step[] =>
  steps.filter(({ node }) => nodes.some(({ id, health }) => id === node && health === 'down' && ids.includes(id)));

/** Whether these steps do nothing but bring those nodes back. */
export const onlyRestores = (steps: Step[], restores: NodeId[] = []): boolean =>
  restores.length > 0 && steps.filter(isVisible).every(({ node }) => node !== undefined && restores.includes(node));

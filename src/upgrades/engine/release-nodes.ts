import { cordonOwner, isExcludedFromLoadBalancers } from '../../kubernetes/drain.js';
import { isReady } from '../../kubernetes/objects.js';
import type { NodeId } from '../../providers/port/index.js';
import type { DecisionBuilder } from './decision-builder.js';
import { isBack } from '../domain/out-of-service.js';
import { slotOf, type UpgradeState } from '../domain/state.js';

/** Our cordons that no drain and no slot needs any more. */
function spareCordons(state: UpgradeState): NodeId[] {
  const needed = [
    ...state.slots.map(({ id }) => id),
    ...state.active.flatMap((active) => (active.proved ? [] : [active.drain?.node, slotOf(active)?.id])),
  ];
  return state.cordons.filter((id) => !needed.includes(id));
}

/** Whether a second replica or a cordon of ours can be taken back now, or will be once its node comes back. */
export const owesRelease = (state: UpgradeState): boolean =>
  Boolean(state.surges?.length) ||
  spareCordons(state).length > 0 ||
  state.slots.some(({ id }) => state.cordons.includes(id));

/** Whether the load balancers would still have a Ready node without those that are being cordoned. */
export async function mayLeaveLoadBalancers({ inputs, state }: DecisionBuilder): Promise<boolean> {
  return (await inputs.cluster()).view.nodes.some(
    ({ id, kube }) => kube && !state.cordons.includes(id) && isReady(kube) && !isExcludedFromLoadBalancers(kube),
  );
}

/** Frees the slots of nodes that are back, and lifts spare cordons. Returns the nodes whose cordon is being lifted. */
export async function releaseNodes(decision: DecisionBuilder): Promise<string[]> {
  if (decision.state.slots.length === 0 && spareCordons(decision.state).length === 0) return [];
  const { view } = await decision.inputs.cluster();
  for (const slot of decision.state.slots) if (isBack(slot, view)) decision.record('SlotFreed', { node: slot.id });
  return spareCordons(decision.state).flatMap((id) => {
    const node = view.nodes.find((known) => known.id === id);
    if (node && view.kubernetesProblem) return [];
    // Without our mark the cordon is somebody else's, or gone.
    if (!node?.kube || !cordonOwner(node.kube)) {
      decision.record('CordonCleared', { node: id });
      return [];
    }
    decision.act({ do: 'uncordon', node: node.kube });
    return [node.name];
  });
}

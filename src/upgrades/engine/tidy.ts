import { cordonOwner } from '../../kubernetes/drain.js';
import type { NodeId } from '../../providers/port.js';
import type { Draft } from './draft.js';
import { isBack } from './out.js';
import { slotOf, type UpgradeState } from './state.js';

/** Our cordons that no drain and no slot needs any more. */
function spareCordons(state: UpgradeState): NodeId[] {
  const needed = [
    ...state.slots.map(({ id }) => id),
    ...state.active.flatMap((active) => (active.proved ? [] : [active.drain?.node, slotOf(active)?.id])),
  ];
  return state.cordons.filter((id) => !needed.includes(id));
}

/** Whether `tidy` has, or may come to have, a cordon to lift without anybody's help. */
export const owesCordon = (state: UpgradeState): boolean =>
  spareCordons(state).length > 0 || state.slots.some(({ id }) => state.cordons.includes(id));

/** Frees the slots of nodes that are back, and lifts spare cordons. Returns the nodes whose cordon is being lifted. */
export async function tidy(draft: Draft): Promise<string[]> {
  if (draft.state.slots.length === 0 && spareCordons(draft.state).length === 0) return [];
  const { view } = await draft.sight.cluster();
  for (const slot of draft.state.slots) if (isBack(slot, view)) draft.record('SlotFreed', { node: slot.id });
  return spareCordons(draft.state).flatMap((id) => {
    const node = view.nodes.find((known) => known.id === id);
    if (node && view.kubernetesProblem) return [];
    // Without our mark the cordon is somebody else's, or gone.
    if (!node?.kube || !cordonOwner(node.kube)) {
      draft.record('CordonCleared', { node: id });
      return [];
    }
    draft.act({ do: 'uncordon', node: node.kube });
    return [node.name];
  });
}

import { listSome } from '../../contract/nearest.js';
import { cordonOwner, isCordoned } from '../../kubernetes/drain.js';
import type { ClusterView, NodeView } from '../../providers/port/index.js';
import type { NodeRef, Slot } from './events.js';
import { skippedIds, type UpgradeState } from './state.js';

export interface OutNode extends NodeRef {
  why: string;
  /** The node is certainly not serving, so taking it costs the cluster nothing. */
  down: boolean;
  vacancy: boolean;
}

export const refOfNode = ({ id, name, pool, zone }: NodeRef): NodeRef => ({ id, name, pool, zone });

/** Once a node is gone, its vacancy or its replacement counts as out in its place. */
export function isBack(slot: Slot, view: ClusterView): boolean {
  const node = view.nodes.find(({ id }) => id === slot.id);
  if (!node) return true;
  const hasRebooted = !!slot.boot && !!node.boot && node.boot !== slot.boot;
  return (node.incarnation !== slot.incarnation || hasRebooted) && node.health === 'ready';
}

function whyOut(node: NodeView, slots: Slot[]): string | undefined {
  if (node.health !== 'ready') return node.detail || 'not Ready';
  if (slots.some(({ id }) => id === node.id))
    return 'taken out of service by an earlier upgrade, and not seen to return';
  return node.kube && isCordoned(node.kube) && cordonOwner(node.kube) ? 'cordoned by an upgrade' : undefined;
}

function vacancies(state: UpgradeState, view: ClusterView): OutNode[] {
  const isListed = (id: string | undefined): boolean => view.nodes.some((node) => node.id === id);
  // A skipped node that is gone excuses one vacancy of its pool and zone.
  const excuses = state.skipped.filter(({ id, alias }) => !isListed(id) && !isListed(alias));
  return view.vacancies.flatMap(({ pool, zone }, index) => {
    const excuse = excuses.findIndex((skipped) => skipped.pool === pool && skipped.zone === zone);
    if (excuse >= 0) {
      excuses.splice(excuse, 1);
      return [];
    }
    const name = zone ? `${pool}/${zone}` : pool;
    return [
      {
        id: `vacancy ${index} ${name}`,
        name,
        pool,
        zone,
        why: 'a node is missing from this pool',
        down: true,
        vacancy: true,
      },
    ];
  });
}

/** The nodes that are not Ready, missing from their pool, or taken by an upgrade, except those that a person skipped. */
export function outNodes(state: UpgradeState, view: ClusterView, slots: Slot[]): OutNode[] {
  const skipped = skippedIds(state);
  const open = slots.filter((slot) => !isBack(slot, view));
  const nodes = view.nodes.flatMap((node) => {
    const why = skipped.includes(node.id) ? undefined : whyOut(node, open);
    return why ? [{ ...refOfNode(node), why, down: node.health === 'down', vacancy: false }] : [];
  });
  return [...nodes, ...vacancies(state, view)];
}

export const describeOut = (out: OutNode[]): string =>
  listSome(
    out.map(({ name, why }) => `${name} (${why})`),
    3,
  );

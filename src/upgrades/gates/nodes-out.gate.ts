import { cordonOwner } from '../../kubernetes/drain.js';
import type { ClusterView, NodeId } from '../../providers/port/index.js';
import type { Slot } from '../domain/events.js';
import { describeOut, type OutNode, outNodes, refOfNode } from '../domain/out-of-service.js';
import { nodesOf, slotOf } from '../domain/state.js';
import { isDue } from './due-node.js';
import { type Gate, type GateInputs, PASS } from './gate.js';
import { healthTimeoutMs, healthWait } from './health-wait.js';

/**
 * An aborted upgrade can leave several workers of one batch cordoned, whose requests never arrived. Each would wait for the
 * others for ever. They are out of service together already, so taking one of them costs the cluster nothing more.
 */
function leftTogether({ step, own }: GateInputs, view: ClusterView, slots: Slot[]): NodeId[] {
  const idle = view.nodes
    .filter(
      ({ id, health, kube }) => health === 'ready' && kube && cordonOwner(kube) && slots.some((slot) => slot.id === id),
    )
    .map(({ id }) => id);
  return step?.parallel && idle.some((id) => id === own[0]) ? idle : [];
}

/** The nodes that are out, other than those of this step and of the steps in flight. */
function othersOut(inputs: GateInputs, view: ClusterView, slots: Slot[]): OutNode[] {
  const { state, step, own } = inputs;
  const out = outNodes(state, view, slots);
  // Taking a node that is already down costs the cluster nothing.
  if (out.some(({ id, down }) => down && id === own[0])) return [];
  const ours = new Set([
    ...own,
    ...state.active.flatMap(nodesOf),
    ...(step?.despite ?? []),
    ...leftTogether(inputs, view, slots),
  ]);
  const others = out.filter(({ id }) => !ours.has(id));
  // A step in flight was counted against maxUnavailable when it started, so the vacancy that it leaves is not counted again.
  for (const active of state.active.filter((one) => one.step.key !== step?.key && slotOf(one) && !one.successor)) {
    const gap = others.findIndex(
      ({ pool, zone, vacancy }) => vacancy && pool === active.step.pool && zone === active.step.zone,
    );
    if (gap >= 0) others.splice(gap, 1);
  }
  return others;
}

/** A chosen node that is missing, or shows no version yet, has not been seen to match. */
function unseen({ state }: GateInputs, view: ClusterView): OutNode[] {
  const blank = new Set(view.nodes.filter(({ version }) => version === '').map(({ id }) => id));
  return outNodes(state, view, []).filter(
    ({ id, pool, vacancy }) => (vacancy || blank.has(id)) && (state.intent.pools?.includes(pool) ?? true),
  );
}

async function inTheWay(inputs: GateInputs): Promise<OutNode[]> {
  const { moment, state, read } = inputs;
  const { view } = await read.cluster();
  if (moment === 'before-end') return unseen(inputs, view);
  if (moment === 'before-disruption') return othersOut(inputs, view, state.slots);
  const slots = state.tenure ? state.slots : ((await read.lockHolder())?.slots ?? []);
  // A planned node that is down, or that has the slot, goes first. So it does not hold back the steps that lead up to it.
  const goesFirst = ({ id, down }: OutNode): boolean =>
    (down || slots.some((slot) => slot.id === id)) && isDue(inputs, id);
  return othersOut(inputs, view, slots).filter((node) => !goesFirst(node));
}

/** Keeps the promise of one node at a time, whoever took the other node out. */
export const nodesOutGate: Gate = {
  name: 'NODE_OUT',
  at: ['before-step', 'before-disruption', 'before-end'],
  async check(inputs) {
    const out = await inTheWay(inputs);
    if (out.length === 0) return PASS;
    const message = `Out of service: ${describeOut(out)}.`;
    const hint = 'Bring the node back and retry, or skip it so that the upgrade no longer waits for it.';
    return healthWait({ code: 'NODE_OUT', message, hint }, healthTimeoutMs(inputs), out.map(refOfNode));
  },
};

import { listSome } from '../../contract/nearest.js';
import { mustNotBeDisrupted } from '../../kubernetes/do-not-disrupt.js';
import { isReady, qualifiedName } from '../../kubernetes/objects.js';
import type { NodeId } from '../../providers/port/index.js';
import { goalOf, type UpgradeState } from '../domain/state.js';
import { fail, type Gate, type GateReads, PASS, waitFor } from './gate.js';

/** The pods that ask not to be disrupted, and that draining this node would evict. A node that is down runs none. */
export async function undisruptablePods(
  read: GateReads,
  state: UpgradeState,
  id: NodeId | undefined,
): Promise<string[]> {
  const observation = await read.cluster();
  const node = observation.view.nodes.find((one) => one.id === id)?.kube;
  if (!node || !isReady(node) || observation.view.kubernetesProblem) return [];
  const pods = (await read.podsOn(node.metadata.name)).filter(mustNotBeDisrupted);
  if (pods.length === 0) return [];
  const strategy = observation.strategy(goalOf(state));
  const drain = state.intent.rollout?.drain ?? ('plan' in strategy ? strategy.defaultDrain : undefined);
  return drain === 'none' ? [] : pods.map(qualifiedName);
}

/** A node is not cordoned while it runs a pod that asks not to be disrupted. The wait has no deadline, as such jobs are long. */
export const doNotDisruptGate: Gate = {
  name: 'DO_NOT_DISRUPT',
  at: ['before-step', 'before-disruption'],
  async check({ state, rollout, step, own: [id], read }) {
    const pods = step?.kind === 'node' ? await undisruptablePods(read, state, id) : [];
    if (pods.length === 0) return PASS;
    const name = (await read.cluster()).view.nodes.find((node) => node.id === id)?.name;
    const message = `${name} is not drained until its pods annotated do-not-disrupt have ended: ${listSome(pods, 3)}.`;
    const giveUp = fail('DRAIN_BLOCKED', message, 'Let them end, or remove the annotation.');
    return {
      is: 'wait',
      wait: waitFor('DO_NOT_DISRUPT', message),
      pace: 'later',
      // An abort has to end, also where the provider has already begun on the node.
      deadline: state.abort && { ms: rollout.drainTimeoutMs, then: giveUp },
    };
  },
};

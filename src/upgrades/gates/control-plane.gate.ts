import type { KnownProblem } from '../../contract/problem.js';
import { isDue } from './due-node.js';
import { type Gate, PASS } from './gate.js';
import { healthTimeoutMs, healthWait } from './health-wait.js';

/** Nothing starts while the control plane is busy. After a failed update, only another try at that update may start. */
export const controlPlaneGate: Gate = {
  name: 'CONTROL_PLANE_BUSY',
  at: ['before-step'],
  async check(inputs) {
    const { controlPlane, nodes } = (await inputs.read.cluster()).view;
    const { state, detail } = controlPlane;
    if (state === 'ready' || (state === 'failed' && inputs.step?.kind === 'control-plane')) return PASS;
    // The control plane may be busy for the very reason that a node is down with the change that is being reverted.
    if (inputs.state.purpose === 'revert' && nodes.some(({ id, health }) => health === 'down' && isDue(inputs, id)))
      return PASS;
    const problem: KnownProblem = {
      code: 'CONTROL_PLANE_BUSY',
      message: `The control plane is not ready: ${detail.replace(/\.$/, '')}.`,
      hint: 'Check the control plane at the provider, then retry.',
    };
    return healthWait(problem, Math.min(inputs.rollout.controlPlaneTimeoutMs, healthTimeoutMs(inputs)));
  },
};

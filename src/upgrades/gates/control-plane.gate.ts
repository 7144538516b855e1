import type { KnownProblem } from '../../contract/problem.js';
import type { NodeView } from '../../providers/port/index.js';
import { isCommitted } from '../domain/state.js';
import { isDue } from './due-node.js';
import { type Gate, type GateInputs, PASS } from './gate.js';
import { healthTimeoutMs, healthWait } from './health-wait.js';

/** A step in flight may be bringing back the node that the control plane waits for, and then its update will go on. */
const takesHealthyBeside = ({ state, step, own }: GateInputs, nodes: NodeView[]): boolean =>
  state.active.some((other) => other.step.key !== step?.key) &&
  !nodes.some(({ id, health }) => id === own[0] && health === 'down');

/** A step that has committed can itself be why the control plane is busy. */
const hasCommitted = ({ state, step }: GateInputs): boolean =>
  state.active.some((active) => active.step.key === step?.key && isCommitted(active));

/** Nothing starts while the control plane is busy. After a failed update, only another try at that update may start. */
export const controlPlaneGate: Gate = {
  name: 'CONTROL_PLANE_BUSY',
  // A drain takes time, in which the control plane can become busy, or the dead node that it waited for can come back.
  at: ['before-step', 'before-disruption'],
  async check(inputs) {
    const { controlPlane, nodes, kubernetesProblem } = (await inputs.read.cluster()).view;
    // Without the Kubernetes API a drained node cannot be given back, and that API's own gate holds the step.
    if (inputs.moment === 'before-disruption' && (hasCommitted(inputs) || kubernetesProblem)) return PASS;
    const { detail, awaitsNode } = controlPlane;
    const state = awaitsNode && takesHealthyBeside(inputs, nodes) ? 'busy' : controlPlane.state;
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

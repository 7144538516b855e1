import { takesNodes } from '../domain/state.js';
import { type Gate, type GateInputs, PASS } from './gate.js';
import { healthTimeoutMs, healthWait } from './health-wait.js';

/** An upgrade of the control plane alone can do without the cluster's API. */
function needsNodes({ moment, state, step }: GateInputs): boolean {
  if (moment === 'before-end') return state.finished.some((one) => takesNodes(one.step));
  return moment === 'before-disruption' || [...(step ? [step] : []), ...state.remaining].some(takesNodes);
}

/** Without the cluster's own API, nodes can be neither drained nor seen. */
export const kubernetesApiGate: Gate = {
  name: 'KUBERNETES_UNREACHABLE',
  at: ['before-step', 'before-disruption', 'before-end'],
  async check(inputs) {
    const { kubernetesProblem } = (await inputs.read.cluster()).view;
    if (!kubernetesProblem || !needsNodes(inputs) || inputs.state.intent.accept?.includes('CANNOT_DRAIN')) return PASS;
    const message = `The cluster's Kubernetes API is out of reach: ${kubernetesProblem}.`;
    const hint = 'Restore access to it, then retry.';
    return healthWait({ code: 'KUBERNETES_UNREACHABLE', message, hint }, healthTimeoutMs(inputs));
  },
};

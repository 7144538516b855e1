import { readOnlyProblem } from '../../clusters/cluster-ref.js';
import type { ClustersService } from '../../clusters/clusters.service.js';
import { BEFORE_NEW_WORK, type Gate, PASS } from './gate.js';

/** A plan refuses a read-only connection, but the connection may have been made read-only since. */
export const readOnlyGate = (clusters: Pick<ClustersService, 'providerOf'>): Gate => ({
  name: 'READ_ONLY',
  at: BEFORE_NEW_WORK,
  check({ state, step }) {
    const problem = step && readOnlyProblem(clusters.providerOf(state.cluster));
    return problem ? { is: 'fail', problem } : PASS;
  },
});

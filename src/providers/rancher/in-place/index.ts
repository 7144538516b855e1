import type { ClusterRef } from '../../../contract/cluster.js';
import { blocker } from '../../../contract/problem.js';
import type { ClusterView, Focus, Observation, Outcome } from '../../port.js';
import type { RancherApi } from '../api.js';
import type { Reading } from '../reading.js';
import type { ApiWrite } from '../writes.js';

/** The changes that restart a node where it stands. */
export class InPlace {
  constructor(private readonly api: RancherApi) {}

  /** Reads what else `focus` needs, and completes the view. */
  observe(reading: Reading, view: ClusterView, _focus: Focus): Promise<Pick<Observation, 'view' | 'mechanism'>> {
    const refusal = blocker(
      'UNSUPPORTED_CHANGE',
      `Cluster ${reading.name} cannot take this change.`,
      'Make it in Rancher.',
    );
    return Promise.resolve({ view, mechanism: () => refusal });
  }

  /** Gets each write that has no `method`. */
  send(_cluster: ClusterRef, write: ApiWrite, notAfter: number): Promise<Outcome> {
    return this.api.send(write, notAfter);
  }
}

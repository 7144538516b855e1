import type { ClusterRef } from '../contract/cluster.js';
import type { Silence } from './domain/events.js';
import type { UpgradeState } from './domain/state.js';

/** Makes and ends the silences that an upgrade has decided on. */
export interface Silencer {
  covers(cluster: ClusterRef): boolean;
  /** It is safe to repeat, and puts its outcome on the upgrade's record. */
  apply(action: 'make' | 'end', silence: Silence, state: UpgradeState): Promise<void>;
}

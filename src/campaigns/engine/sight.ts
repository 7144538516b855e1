import type { ClusterRef } from '../../contract/cluster.js';
import type { ClusterView } from '../../providers/port.js';
import type { UpgradeState } from '../../upgrades/engine/state.js';

/** All that the deciding code can know of the outside, and nothing that it could change. */
export interface Sight {
  readonly now: number;
  readonly pollIntervalMs: number | undefined;
  /** The campaign's upgrades that it has not seen end, also those that a crash kept off its record. */
  readonly upgrades: UpgradeState[];
  upgrade(id: string): Promise<UpgradeState | undefined>;
  /** Text says why the provider gave no reading. */
  view(cluster: ClusterRef): Promise<ClusterView | string>;
}

import type { ClusterRef } from '../../contract/cluster.js';
import type { ClusterView } from '../../providers/port/index.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';

export interface UnreadableUpgrade {
  id: string;
  error: { code: string; message: string };
}

/** The campaign's upgrades that it has not seen end, also those that a crash kept off its record. Oldest first. */
export interface CampaignUpgrades {
  readonly upgrades: UpgradeState[];
  readonly unreadable: UnreadableUpgrade[];
}

/** All that the deciding code can know of the outside, and nothing that it could change. */
export interface ReconcileInputs extends CampaignUpgrades {
  readonly now: number;
  readonly pollIntervalMs: number | undefined;
  upgrade(id: string): Promise<UpgradeState | undefined>;
  /** Text says why the provider gave no reading. */
  view(cluster: ClusterRef): Promise<ClusterView | string>;
}

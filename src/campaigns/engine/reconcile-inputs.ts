import type { ClusterRef } from '../../contract/cluster.js';
import type { DroverError } from '../../contract/errors.js';
import type { Observation } from '../../providers/port/index.js';
import type { Reading } from '../../upgrades/domain/checks.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import type { PlannedBatch } from './events.js';
import type { CampaignState, Member, Wave } from './state.js';

export interface UnreadableUpgrade {
  id: string;
  error: DroverError;
}

/** Holds the upgrades that the campaign has not seen end, oldest first, with any that a crash left unrecorded. */
export interface CampaignUpgrades {
  readonly upgrades: UpgradeState[];
  readonly unreadable: UnreadableUpgrade[];
}

/** The deciding code reads the outside world only through this, and can change nothing with it. */
export interface ReconcileInputs extends CampaignUpgrades {
  readonly now: number;
  readonly pollIntervalMs: number | undefined;
  upgrade(id: string): Promise<UpgradeState | undefined>;
  campaign(name: string): Promise<CampaignState | undefined>;
  plan(wave: Wave, members: Member[]): Promise<PlannedBatch>;
  /** Returns the reason as text when the provider cannot be read. */
  observe(cluster: ClusterRef): Promise<Observation | string>;
  /** Asks the user's checks that cover the cluster. */
  readings(cluster: ClusterRef): Promise<Reading[]>;
}

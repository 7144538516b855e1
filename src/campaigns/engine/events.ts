import type { Caller } from '../../contract/caller.js';
import type { CampaignDocument, SharedIntent } from '../../contract/campaign.js';
import type { Change } from '../../contract/changes.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Finding, Problem } from '../../contract/problem.js';
import type { Shortfall } from '../../contract/shortfall.js';
import type { Ending } from '../../contract/status.js';
import type { Wait } from '../../contract/upgrade.js';
import type { Sighting } from '../../upgrades/domain/checks.js';

export interface PlannedMember {
  cluster: ClusterRef;
  /** The other events name the cluster by this key. */
  key: string;
  /** These releases were resolved once for all waves. */
  pinned?: unknown;
}

export interface PlannedWave {
  name: string;
  intent: SharedIntent & { change: Change };
  concurrency: number;
  soak: string;
  /** Says why the wave needs approval. `policy` asks for somebody other than the submitter. */
  approval?: 'asked' | 'policy' | 'untested';
  members: PlannedMember[];
  leftOut: { cluster: ClusterRef; reason: Problem }[];
}

export interface CampaignSubmission {
  name: string;
  document: Pick<CampaignDocument, 'intent' | 'waves'>;
  /** Its upgrades are submitted as this caller, so that its role and its limits hold. */
  caller: Caller;
  schedule?: string;
  waves: PlannedWave[];
  findings: Finding[];
}

/** Names a fix pack that IBM would install in place of the one that earlier waves ran. */
export interface MovedPatch {
  provider: string;
  version: string;
  tested: string[];
}

export interface Halt {
  problem: Problem;
  /** The `skip` command would leave out the clusters with these keys. */
  culprits: string[];
  retryable: boolean;
  /** The campaign has halted because the upgrade of this cluster has. */
  haltOf?: ClusterRef;
  /** It is a later turn of the incident that had already halted the campaign. */
  continues?: true;
}

interface Data {
  CampaignSubmitted: CampaignSubmission;
  WaveApproved: { wave: string; reason?: string };
  WaveStarted: { wave: string };
  PatchMoved: MovedPatch;
  ClusterDeferred: { cluster: string; message: string };
  ClusterRefused: { cluster: string; problem: Problem };
  ClusterStarted: { cluster: string; upgrade: string };
  /** `versions` are the workers' fix packs and the master's patches that it has put to the test. */
  ClusterEnded: { cluster: string; status: Ending; progress: { done: number; total: number }; versions: string[] };
  ClustersSkipped: { clusters: string[]; reason?: string };
  WaveHealthy: { wave: string };
  /** A cluster that cannot be read does not restart the soak, but keeps it from ending. */
  WaveUnwell: { wave: string; clusters: string[]; message: string; breaksSoak: boolean };
  CheckFailed: Sighting & { wave: string; cluster: string };
  CheckPassed: Sighting & { wave: string; cluster: string };
  WaveCompleted: { wave: string };
  CampaignWaitChanged: Wait;
  CampaignHalted: Halt;
  CampaignRecovered: object;
  CampaignRetried: { reason?: string };
  /** `alreadyPaused` are upgrades that a person had paused, which resuming the campaign leaves paused. */
  CampaignPaused: { alreadyPaused: string[]; reason?: string };
  CampaignResumed: { reason?: string };
  CampaignUpgradesResumed: object;
  CampaignAbortRequested: { reason?: string };
  CampaignEnded: { status: Ending; shortfall?: Shortfall };
}

export type CampaignEvent = { [Type in keyof Data]: { type: Type; data: Data[Type] } }[keyof Data];

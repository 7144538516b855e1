import type { Caller } from '../../contract/caller.js';
import type { CampaignDocument, SharedIntent, WaveDocument } from '../../contract/campaign.js';
import type { Change } from '../../contract/changes.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { SourceChange } from '../../contract/plan.js';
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
  /** The minor that its relative version counts from. */
  newest?: string;
  sourceChanges?: SourceChange[];
}

/** An upgrade may resolve what planning could not: the provider was down then, or the minor was still out of reach. */
type Resolved = Pick<PlannedMember, 'pinned' | 'newest' | 'sourceChanges'>;

export interface PlannedWave {
  name: string;
  intent: SharedIntent & { change: Change };
  concurrency: number;
  soak: string;
  /** Says why the wave needs approval. `policy` asks for somebody other than the submitter. */
  approval?: 'asked' | 'policy' | 'untested';
  tolerate?: WaveDocument['tolerate'];
  members: PlannedMember[];
  leftOut: { cluster: ClusterRef; reason: Problem }[];
}

/** What planning has found for some of a wave's clusters. */
export interface PlannedBatch extends Pick<PlannedWave, 'members' | 'leftOut'> {
  needsApproval: boolean;
}

export interface CampaignSubmission {
  name: string;
  document: Pick<CampaignDocument, 'after' | 'intent' | 'waves'>;
  /** Its upgrades are submitted as this caller, so that its role and its limits hold. */
  caller: Caller;
  schedule?: string;
  waves: PlannedWave[];
  findings: Finding[];
  /** Every cluster is a member so far, and the campaign plans them before its first wave. */
  unplanned?: boolean;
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
  ClustersPlanned: PlannedBatch & { wave: string };
  CampaignPlanned: { findings: Finding[] };
  /** The wave before it tested nothing, so it needs an approval from somebody who knows that. */
  WaveUntested: { wave: string };
  WaveApproved: { wave: string; reason?: string; ahead?: boolean };
  WaveStarted: { wave: string };
  PatchMoved: MovedPatch;
  ClusterDeferred: { cluster: string; message: string };
  ClusterRefused: { cluster: string; problem: Problem };
  ClusterStarted: { cluster: string; upgrade: string };
  /** Its upgrade has succeeded short of the relative version, so another follows. */
  ClusterAdvanced: { cluster: string; upgrade: string } & Resolved;
  /** `versions` are the workers' fix packs and the master's patches that it has put to the test. */
  ClusterEnded: {
    cluster: string;
    status: Ending;
    progress: { done: number; total: number };
    versions: string[];
  } & Resolved;
  ClusterTolerated: { cluster: string; problem: Problem };
  /** A person has retried the upgrade whose halt was tolerated. */
  ClusterResumed: { cluster: string };
  ClustersSkipped: { clusters: string[]; reason?: string };
  WaveHealthy: { wave: string };
  /** A cluster that cannot be read does not restart the soak, but keeps it from ending. */
  WaveUnwell: { wave: string; clusters: string[]; message: string; breaksSoak: boolean; workloads?: boolean };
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
  /** With `refusal`, planning found nothing to do, and the name may be submitted again. */
  CampaignEnded: { status: Ending; shortfall?: Shortfall; refusal?: Problem };
}

export type CampaignEvent = { [Type in keyof Data]: { type: Type; data: Data[Type] } }[keyof Data];

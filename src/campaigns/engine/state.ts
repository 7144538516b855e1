import { durationMs } from '../../contract/duration.js';
import type { Actor } from '../../contract/event.js';
import type { Intent } from '../../contract/intent.js';
import type { SourceChange } from '../../contract/plan.js';
import type { Problem } from '../../contract/problem.js';
import type { Ending, Status } from '../../contract/status.js';
import type { Wait } from '../../contract/upgrade.js';
import type { CampaignSubmission, Halt, MovedPatch, PlannedMember, PlannedWave } from './events.js';

export interface Member extends PlannedMember {
  unplanned?: boolean;
  /** The provider did not answer as the cluster was due to start. `overdueSince` is its first failure past the deadline. */
  deferred?: { since: number; overdueSince?: number; message: string };
  refusal?: Problem;
  upgrade?: string;
  /** Its place in line, from 1, if its upgrade was submitted when the wave was already full. */
  place?: number;
  /** The last upgrade that took it part of the way to a relative version, and what all of those have changed. */
  advanced?: { upgrade: string; sourceChanges: SourceChange[] };
  ended?: { status: Ending; progress: { done: number; total: number }; versions: string[] };
  skipped?: boolean;
  /** The failure that its wave went on in spite of. */
  tolerated?: Problem;
}

/** The keys of the clusters that hold up a soak, and what is wrong with them. */
export interface Unwell {
  clusters: string[];
  message: string;
  workloads?: boolean;
}

export interface Wave extends PlannedWave {
  members: Member[];
  phase: 'pending' | 'running' | 'soaking' | 'done';
  approvedBy?: Actor;
  /** The wave's clusters have been healthy without a break since this time. */
  soakFrom?: number;
  /** When a pause, a halt or a resumed upgrade took the campaign away from the soak. */
  unwatchedSince?: number;
  unwell?: Unwell & { since: number };
}

const LONGEST_GAP_MS = 300_000;

/** How long a soak goes between two readings of a healthy wave. */
export const soakGapMs = ({ soak }: Wave): number => Math.min(LONGEST_GAP_MS, Math.max(250, durationMs(soak) / 20));

export interface CampaignState extends Omit<CampaignSubmission, 'waves'> {
  waves: Wave[];
  submittedAt: number;
  /** The campaign waits for approval while this is set. */
  moved?: MovedPatch;
  approvedPatches: MovedPatch[];
  /** The checks that failed when a soak last asked them. A retry takes `since` away, and so renews their deadlines. */
  failingChecks?: { cluster: string; check: string; message: string; since?: number }[];
  waiting?: Wait;
  halt?: Halt;
  /** With `resumedBy`, the campaign goes on and its upgrades have yet to be told. */
  pause?: { by: Actor; alreadyPaused: string[]; resumedBy?: Actor };
  abortedBy?: Actor;
  ended?: { status: Ending; at: number };
  refusal?: Problem;
}

export const campaignId = (name: string): string => `campaign:${name}`;
export const scheduleId = (name: string): string => `schedule:${name}`;

export const currentWave = ({ waves }: CampaignState): Wave | undefined => waves.find(({ phase }) => phase !== 'done');
export const membersOf = ({ waves }: CampaignState): Member[] => waves.flatMap(({ members }) => members);
export const memberOf = (state: CampaignState, key: string): Member | undefined =>
  membersOf(state).find((member) => member.key === key);
export const waveOf = ({ waves }: CampaignState, key: string): Wave | undefined =>
  waves.find(({ members }) => members.some((member) => member.key === key));

/** Adds what its earlier upgrades have changed, so that each attribute appears once, from its first value to its last. */
export function withEarlierChanges({ advanced }: Member, later: SourceChange[] = []): SourceChange[] {
  const changes = new Map<string, SourceChange>();
  for (const change of [...(advanced?.sourceChanges ?? []), ...later]) {
    const key = `${change.resource} ${change.attribute}`;
    changes.set(key, { ...change, from: (changes.get(key) ?? change).from });
  }
  return advanced ? [...changes.values()] : later;
}

/** The campaign goes on without such a cluster. */
export const isPassedOver = ({ skipped, tolerated }: Member): boolean => skipped === true || tolerated !== undefined;
export const isOpen = ({ upgrade, ended }: Member): boolean => upgrade !== undefined && !ended;
export const isPaused = ({ pause }: CampaignState): boolean => pause !== undefined && !pause.resumedBy;
export const awaitsApproval = ({ approval, approvedBy, members }: Wave): boolean =>
  approval !== undefined && !approvedBy && members.length > 0;
export const isSubmitter = ({ caller }: CampaignState, { type, name }: Actor): boolean =>
  caller.actor.type === type && caller.actor.name === name;

/** The wave's approval covers its upgrades, unless it is the submitter's own. */
export function approverOf(state: CampaignState, key: string): Actor | undefined {
  const approver = waveOf(state, key)?.approvedBy;
  return approver && !isSubmitter(state, approver) ? approver : undefined;
}

export function statusOf(state: CampaignState): Status {
  if (state.ended) return state.ended.status;
  if (state.halt) return 'halted';
  if (state.waiting?.reason === 'UPGRADING') return 'running';
  return isPaused(state) && !state.abortedBy ? 'paused' : 'waiting';
}

/** The campaign's name tells this apart from a user's equal intent, whose upgrade the campaign must not steer. */
export const intentOf = (campaign: string, wave: Pick<Wave, 'intent'>, { cluster }: PlannedMember): Intent => ({
  ...wave.intent,
  name: campaign,
  cluster: `${cluster.connection}:${cluster.id}`,
});

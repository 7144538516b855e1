import type { Stamped, StreamKind } from '../../platform/store/stream-repository.js';
import { placeInLine } from './admission.js';
import type { CampaignEvent } from './events.js';
import { withBatch } from './planned.js';
import {
  campaignId,
  type CampaignState,
  currentWave,
  isSubmitter,
  type Member,
  memberOf,
  scheduleId,
  soakGapMs,
  statusOf,
  type Wave,
  withEarlierChanges,
} from './state.js';

function withWave(state: CampaignState, name: string | undefined, change: Partial<Wave>): CampaignState {
  return { ...state, waves: state.waves.map((wave) => (wave.name === name ? { ...wave, ...change } : wave)) };
}

function withMembers(state: CampaignState, keys: string[], change: Partial<Member>): CampaignState {
  const waves = state.waves.map((wave) => ({
    ...wave,
    members: wave.members.map((member) => (keys.includes(member.key) ? { ...member, ...change } : member)),
  }));
  return { ...state, waves };
}

/** A person has dealt with the halt, so its clusters and the soak get new deadlines. */
function mended(state: CampaignState, keys: string[], change: Partial<Member> = {}): CampaignState {
  const failingChecks = state.failingChecks?.map((failing) => ({ ...failing, since: undefined }));
  const cleared = withMembers({ ...state, failingChecks }, keys, {
    refusal: undefined,
    deferred: undefined,
    ...change,
  });
  return { ...withWave(cleared, currentWave(state)?.name, { unwell: undefined }), halt: undefined };
}

function unwatched(state: CampaignState, at: number): CampaignState {
  const wave = currentWave(state);
  return wave?.soakFrom === undefined
    ? state
    : withWave(state, wave.name, { unwatchedSince: wave.unwatchedSince ?? at });
}

/** Time in which nobody read the clusters is no soak, so the soak starts over if it has missed a reading. */
function soakStart(wave: Wave | undefined, at: number): number {
  if (wave?.soakFrom === undefined) return at;
  return at - (wave.unwatchedSince ?? at) > soakGapMs(wave) ? at : wave.soakFrom;
}

function evolve(state: CampaignState | undefined, event: Stamped<CampaignEvent>): CampaignState {
  const { at, actor } = event;
  if (event.type === 'CampaignSubmitted') {
    const waves = event.data.waves.map((wave) => ({
      ...wave,
      members: event.data.unplanned ? wave.members.map((member) => ({ ...member, unplanned: true })) : wave.members,
      phase: 'pending' as const,
    }));
    return { ...event.data, waves, submittedAt: at, approvedPatches: [] };
  }
  if (!state) throw new Error(`A campaign cannot begin with ${event.type}.`);
  switch (event.type) {
    case 'ClustersPlanned': {
      const wave = state.waves.find(({ name }) => name === event.data.wave);
      if (!wave) return state;
      // The submitter may have approved the wave before it was known that a policy asks for somebody else.
      const isVoid = event.data.needsApproval && wave.approvedBy && isSubmitter(state, wave.approvedBy);
      const approvedBy = isVoid ? undefined : wave.approvedBy;
      return withWave(state, wave.name, { ...withBatch(wave, event.data), approvedBy });
    }
    case 'CampaignPlanned':
      return { ...state, findings: [...state.findings, ...event.data.findings], unplanned: false, waiting: undefined };
    case 'WaveUntested': {
      const { approval = 'untested' } = state.waves.find(({ name }) => name === event.data.wave) ?? {};
      return withWave(state, event.data.wave, { approval, approvedBy: undefined });
    }
    case 'WaveApproved': {
      const approved = withWave(state, event.data.wave, { approvedBy: actor });
      if (event.data.ahead) return approved;
      if (!state.moved) return { ...approved, waiting: undefined };
      return {
        ...state,
        waiting: undefined,
        moved: undefined,
        approvedPatches: [...state.approvedPatches, state.moved],
      };
    }
    case 'WaveStarted':
      return withWave(state, event.data.wave, { phase: 'running' });
    case 'PatchMoved':
      return { ...state, moved: event.data };
    case 'ClusterDeferred': {
      const { cluster, message } = event.data;
      const known = memberOf(state, cluster)?.deferred;
      const deferred = known ? { since: known.since, overdueSince: at, message } : { since: at, message };
      return withMembers(state, [cluster], { deferred });
    }
    case 'ClusterRefused':
      return withMembers(state, [event.data.cluster], { refusal: event.data.problem, deferred: undefined });
    case 'ClusterStarted':
      return withMembers(state, [event.data.cluster], {
        upgrade: event.data.upgrade,
        place: placeInLine(state, event.data.cluster),
        deferred: undefined,
        refusal: undefined,
      });
    case 'ClusterAdvanced': {
      const { cluster, upgrade, sourceChanges, ...resolved } = event.data;
      const member = memberOf(state, cluster);
      return withMembers(state, [cluster], {
        ...resolved,
        advanced: member && { upgrade, sourceChanges: withEarlierChanges(member, sourceChanges) },
        upgrade: undefined,
        sourceChanges: undefined,
        tolerated: undefined,
      });
    }
    case 'ClusterEnded': {
      const { cluster, sourceChanges, pinned, newest, ...ended } = event.data;
      const member = memberOf(state, cluster);
      const change = { ended, sourceChanges, pinned: pinned ?? member?.pinned, newest: newest ?? member?.newest };
      return withMembers(state, [cluster], ended.status === 'aborted' ? change : { ...change, tolerated: undefined });
    }
    case 'ClusterTolerated': {
      const { cluster, problem } = event.data;
      const wave = currentWave(state);
      const cleared = wave?.unwell?.clusters.includes(cluster)
        ? withWave(state, wave.name, { unwell: undefined })
        : state;
      return withMembers(cleared, [cluster], { tolerated: problem, refusal: undefined, deferred: undefined });
    }
    case 'ClusterResumed':
      return withMembers(unwatched(state, at), [event.data.cluster], { tolerated: undefined });
    case 'ClustersSkipped':
      return mended(state, event.data.clusters, { skipped: true });
    case 'WaveHealthy': {
      const soakFrom = soakStart(currentWave(state), at);
      return withWave(state, event.data.wave, {
        phase: 'soaking',
        soakFrom,
        unwatchedSince: undefined,
        unwell: undefined,
      });
    }
    case 'WaveUnwell': {
      const { wave, clusters, message, breaksSoak, workloads } = event.data;
      const before = currentWave(state);
      return withWave(state, wave, {
        phase: 'soaking',
        soakFrom: breaksSoak ? undefined : before?.soakFrom,
        unwell: { since: before?.unwell?.since ?? at, clusters, message, workloads },
      });
    }
    case 'CheckFailed':
    case 'CheckPassed': {
      const { wave, cluster, check, message } = event.data;
      const known = state.failingChecks?.find((one) => one.cluster === cluster && one.check === check);
      const failingChecks = [
        ...(state.failingChecks ?? []).filter((one) => one !== known),
        ...(event.type === 'CheckFailed' ? [{ cluster, check, message, since: known?.since ?? at }] : []),
      ];
      return { ...withWave(state, wave, { phase: 'soaking', soakFrom: undefined }), failingChecks };
    }
    case 'WaveCompleted':
      return { ...withWave(state, event.data.wave, { phase: 'done', unwatchedSince: undefined }), moved: undefined };
    case 'CampaignWaitChanged':
      return { ...state, waiting: event.data };
    case 'CampaignHalted':
      return { ...unwatched(state, at), halt: event.data, waiting: undefined };
    case 'CampaignRecovered':
      return { ...state, halt: undefined };
    case 'CampaignRetried':
      return mended(state, state.halt?.culprits ?? []);
    case 'CampaignPaused':
      // Upgrades that have yet to hear of a resume were paused by the campaign, not by a person.
      return {
        ...unwatched(state, at),
        pause: { by: actor, alreadyPaused: state.pause?.alreadyPaused ?? event.data.alreadyPaused },
      };
    case 'CampaignResumed':
      return { ...state, pause: state.pause && { ...state.pause, resumedBy: actor }, waiting: undefined };
    case 'CampaignUpgradesResumed':
      return { ...state, pause: undefined };
    case 'CampaignAbortRequested':
      return { ...state, abortedBy: actor, halt: undefined };
    case 'CampaignEnded': {
      const { status, refusal } = event.data;
      return { ...state, ended: { status, at }, refusal, waiting: undefined, halt: undefined };
    }
  }
}

export const campaignKind: StreamKind<CampaignState, CampaignEvent> = {
  name: 'campaign',
  schemaVersion: 2,
  isWhole: (state) => {
    const { name, document, caller, waves, approvedPatches } = (state ?? {}) as Partial<CampaignState>;
    return Boolean(name && document && caller) && [waves, approvedPatches].every(Array.isArray);
  },
  evolve,
  index(state) {
    const schedule = state.schedule && scheduleId(state.schedule);
    // With the fingerprint, the store allows one open campaign per schedule.
    return {
      status: statusOf(state),
      ended: state.ended !== undefined,
      ticket: state.document.intent?.ticket,
      awaits: state.document.after && campaignId(state.document.after),
      parent: schedule,
      fingerprint: schedule,
    };
  },
};

import type { Problem } from '../../contract/problem.js';
import { statusOf as statusOfUpgrade, type UpgradeState } from '../../upgrades/engine/state.js';
import { Draft } from './draft.js';
import { haltedUpgrade, haltedWave, unreadableUpgrade } from './halts.js';
import type { Sight } from './sight.js';
import { soak } from './soak.js';
import { awaitsApproval, type CampaignState, currentWave, isPaused, membersOf, type Wave } from './state.js';
import { describeMoved } from './tested.js';
import { follow, relay, waitForUpgrades } from './upgrades.js';

/** After a crash, or a provider that did not answer, an effect is tried again this much later. */
const AGAIN_MS = 15_000;
/** Nothing announces that a stream or a setting has been mended, so a campaign that halted for one looks again. */
const MENDED_MS = 60_000;

function askApproval(draft: Draft, wave: Wave): void {
  const { name, caller } = draft.state;
  const why = {
    asked: 'needs approval',
    policy: `needs the approval of somebody other than ${caller.actor.name}, as a policy demands`,
    untested: 'needs approval, since the wave before it had no cluster to test the change on',
  }[wave.approval ?? 'asked'];
  draft.wait('APPROVAL', `Wave ${wave.name} ${why}: "drover campaigns approve ${name}".`);
}

/** True once the wave is over. */
async function advance(draft: Draft, wave: Wave, open: UpgradeState[]): Promise<boolean> {
  const { name, moved } = draft.state;
  const next = wave.members.find(({ upgrade, skipped }) => !upgrade && !skipped);
  if (!next && open.length === 0) return soak(draft, wave);
  if (awaitsApproval(wave)) {
    askApproval(draft, wave);
  } else if (moved) {
    const message = `${describeMoved(moved)} Wave ${wave.name} needs approval: "drover campaigns approve ${name}".`;
    draft.wait('APPROVAL', message);
  } else if (next && open.length < wave.concurrency) {
    if (wave.phase === 'pending') draft.record({ type: 'WaveStarted', data: { wave: wave.name } });
    // One at a time, so that each start follows a look at the others.
    draft.effects.push({ do: 'start', wave, member: next });
    if (next.deferred) draft.wait('PROVIDER_UNREACHABLE', `${next.cluster.name}: ${next.deferred.message}`);
    else draft.recover();
  } else {
    waitForUpgrades(draft, open);
  }
  return false;
}

async function proceed(draft: Draft, open: UpgradeState[]): Promise<void> {
  const { state, sight } = draft;
  const wave = currentWave(state);
  const unreadable = state.abortedBy ? undefined : unreadableUpgrade(state, sight.unreadable);
  if (unreadable) draft.poll(MENDED_MS);
  const halt =
    unreadable ?? haltedUpgrade(open) ?? (wave && !state.abortedBy ? haltedWave(state, wave, sight.now) : undefined);
  if (halt) return draft.halt(halt);
  if (state.abortedBy) {
    if (open.length > 0) return waitForUpgrades(draft, open, ' Then the campaign is aborted.');
    return draft.record({ type: 'CampaignEnded', data: { status: 'aborted' } });
  }
  if (!wave) {
    const whole = membersOf(state).every(({ ended, skipped }) => !skipped && ended?.status === 'succeeded');
    return draft.record({ type: 'CampaignEnded', data: { status: whole ? 'succeeded' : 'partial' } });
  }
  if (isPaused(state)) {
    const inFlight = open.some((upgrade) => statusOfUpgrade(upgrade) === 'running');
    return inFlight ? waitForUpgrades(draft, open, ' Then it pauses.') : draft.wait('PAUSED', 'Paused by a person.');
  }
  if (!(await advance(draft, wave, open))) return;
  draft.record({ type: 'WaveCompleted', data: { wave: wave.name } });
  await proceed(draft, open);
}

/** One turn of a campaign: the events to append, what to do after that, and when to look again. */
export async function decide(state: CampaignState, sight: Sight): Promise<Draft> {
  const draft = new Draft(state, sight);
  if (state.ended) return draft;
  const open = await follow(draft);
  relay(draft, open);
  await proceed(draft, open);
  if (draft.effects.length > 0) draft.poll(AGAIN_MS);
  return draft;
}

/** The turn of a campaign whose decision met a fault. It halts, but still passes commands on, and an abort still ends it. */
export function stopFor(state: CampaignState, sight: Sight, problem: Problem): Draft {
  const draft = new Draft(state, sight);
  const open = sight.upgrades.filter(({ ended }) => !ended);
  relay(draft, open);
  if (state.abortedBy && open.length === 0) {
    draft.record({ type: 'CampaignEnded', data: { status: 'aborted' } });
    return draft;
  }
  draft.halt({ problem, culprits: [], retryable: true });
  if (draft.effects.length > 0) draft.poll(AGAIN_MS);
  else if (state.abortedBy ?? problem.code !== 'INTERNAL_ERROR') draft.poll(MENDED_MS);
  return draft;
}

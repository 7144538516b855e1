import type { Problem } from '../../contract/problem.js';
import { statusOf as statusOfUpgrade, type UpgradeState } from '../../upgrades/domain/state.js';
import { DecisionBuilder } from './decision-builder.js';
import { isLastTry } from './deferral.js';
import { haltedUpgrade, haltedWave, unreadableUpgrade } from './halts.js';
import { prepare } from './prepare.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
import { shortfallOf } from './shortfall.js';
import { soak } from './soak.js';
import { awaitsApproval, type CampaignState, currentWave, isPaused, type Wave } from './state.js';
import { describeMoved } from './tested.js';
import { hasTested, nextIn, tolerateFailures } from './tolerance.js';
import { follow, relay, waitForUpgrades } from './upgrades.js';

/** After a crash, or a provider that did not answer, an effect is tried again this much later. */
const RETRY_EFFECT_MS = 15_000;
/** Nothing announces that a stream or a setting has been fixed, so a campaign that halted for one polls. */
const RECHECK_HALT_MS = 60_000;

function askApproval(decision: DecisionBuilder, wave: Wave): void {
  const { name, caller } = decision.state;
  const why = {
    asked: 'needs approval',
    policy: `needs the approval of somebody other than ${caller.actor.name}, as a policy demands`,
    untested: 'needs approval, since the wave before it had no cluster to test the change on',
  }[wave.approval ?? 'asked'];
  decision.wait('APPROVAL', `Wave ${wave.name} ${why}: "drover campaigns approve ${name}".`);
}

/** Returns true once the wave is over. */
async function advance(decision: DecisionBuilder, wave: Wave, open: UpgradeState[]): Promise<boolean> {
  const { name, moved } = decision.state;
  const next = nextIn(wave, decision.inputs.now);
  if (!next && open.length === 0) return soak(decision, wave);
  if (awaitsApproval(wave)) {
    askApproval(decision, wave);
  } else if (moved) {
    const message = `${describeMoved(moved)} Wave ${wave.name} needs approval: "drover campaigns approve ${name}".`;
    decision.wait('APPROVAL', message);
  } else if (next && open.length < wave.concurrency) {
    if (wave.phase === 'pending') decision.record({ type: 'WaveStarted', data: { wave: wave.name } });
    // Only one cluster starts in each reconcile, so that the others are checked before every start.
    decision.effects.push({ do: 'start', wave, member: next, isLastTry: isLastTry(next, decision.inputs.now) });
    if (next.deferred) decision.wait('PROVIDER_UNREACHABLE', `${next.cluster.name}: ${next.deferred.message}`);
    else decision.recover();
  } else {
    waitForUpgrades(decision, open);
  }
  return false;
}

/** A wave that tolerated the failure of all its clusters vouches for nothing. */
function guardNext(decision: DecisionBuilder, name: string): void {
  const { waves } = decision.state;
  const index = waves.findIndex((wave) => wave.name === name);
  const [done, ...later] = waves.slice(index);
  const next = later.find(({ members }) => members.length > 0);
  if (done && next && done.members.some(({ tolerated }) => tolerated) && !hasTested(done))
    decision.record({ type: 'WaveUntested', data: { wave: next.name } });
}

async function proceed(decision: DecisionBuilder, open: UpgradeState[]): Promise<void> {
  const { state, inputs } = decision;
  const wave = currentWave(state);
  const unreadable = state.abortedBy ? undefined : unreadableUpgrade(state, inputs.unreadable);
  if (unreadable) decision.poll(RECHECK_HALT_MS);
  const halt =
    unreadable ?? haltedUpgrade(open) ?? (wave && !state.abortedBy ? haltedWave(state, wave, inputs.now) : undefined);
  if (halt) return decision.halt(halt);
  if (state.abortedBy) {
    if (open.length > 0) return waitForUpgrades(decision, open, ' Then the campaign is aborted.');
    return decision.record({ type: 'CampaignEnded', data: { status: 'aborted' } });
  }
  if (!wave) {
    const shortfall = shortfallOf(state);
    return decision.record({
      type: 'CampaignEnded',
      data: shortfall.length > 0 ? { status: 'partial', shortfall } : { status: 'succeeded' },
    });
  }
  if (isPaused(state)) {
    const inFlight = open.some((upgrade) => statusOfUpgrade(upgrade) === 'running');
    return inFlight
      ? waitForUpgrades(decision, open, ' Then it pauses.')
      : decision.wait('PAUSED', 'Paused by a person.');
  }
  if (!(await advance(decision, wave, open))) return;
  decision.record({ type: 'WaveCompleted', data: { wave: wave.name } });
  guardNext(decision, wave.name);
  await proceed(decision, open);
}

/** Decides which events a campaign appends, what it does after that, and when it is reconciled again. */
export async function decide(state: CampaignState, inputs: ReconcileInputs): Promise<DecisionBuilder> {
  const decision = new DecisionBuilder(state, inputs);
  if (state.ended) return decision;
  const open = await follow(decision);
  relay(decision, open);
  if (state.abortedBy) await proceed(decision, open);
  else if (state.unplanned) await prepare(decision);
  else await proceed(decision, tolerateFailures(decision, open));
  if (decision.effects.length > 0) decision.poll(RETRY_EFFECT_MS);
  return decision;
}

/** Halts a campaign for which `decide` threw. It still forwards commands, and an abort still ends it. */
export function stopFor(state: CampaignState, inputs: ReconcileInputs, problem: Problem): DecisionBuilder {
  const decision = new DecisionBuilder(state, inputs);
  const open = inputs.upgrades.filter(({ ended }) => !ended);
  relay(decision, open);
  if (state.abortedBy && open.length === 0) {
    decision.record({ type: 'CampaignEnded', data: { status: 'aborted' } });
    return decision;
  }
  decision.halt({ problem, culprits: [], retryable: true });
  if (decision.effects.length > 0) decision.poll(RETRY_EFFECT_MS);
  else if (state.abortedBy ?? problem.code !== 'INTERNAL_ERROR') decision.poll(RECHECK_HALT_MS);
  return decision;
}

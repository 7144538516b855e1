import type { Wait } from '../../contract/upgrade.js';
import type { DecisionBuilder } from './decision-builder.js';
import { nothingToDo, untestedWaves } from './planned.js';
import { untestedKinds } from './shared-versions.js';
import { isPaused } from './state.js';

/** This many clusters are planned in one reconcile. It is the most work that a crash can lose: 5 s at IBM's rate limit. */
const BATCH = 20;
/** The predecessor wakes the campaign when it ends. Polling makes up for a wake-up that a crash lost. */
const WHILE_FOLLOWING_MS = 3_600_000;

export const PLANNING: Wait = { reason: 'PLANNING', message: 'Planning its clusters.', until: null };

export const following = (after: string): Wait => ({
  reason: 'AFTER',
  message: `Campaign ${after} has to succeed first. Then its clusters are planned.`,
  until: null,
});

async function mayFollow(decision: DecisionBuilder, after: string): Promise<boolean> {
  const ending = (await decision.inputs.campaign(after))?.ended?.status;
  if (ending === 'succeeded') return true;
  decision.poll(WHILE_FOLLOWING_MS);
  if (ending) {
    const problem = {
      code: 'PREDECESSOR_FAILED',
      message: `Campaign ${after} had to succeed first, but ended as ${ending}.`,
      hint: `Run "drover campaigns abort ${decision.state.name}". If it should still run, submit it under a new name without "after".`,
    };
    decision.halt({ problem, culprits: [], retryable: false });
  } else {
    const { reason, message } = following(after);
    decision.wait(reason, message);
  }
  return false;
}

function conclude(decision: DecisionBuilder): void {
  const { waves } = decision.state;
  const untested = untestedWaves(waves);
  for (const { wave } of untested) decision.record({ type: 'WaveUntested', data: { wave: wave.name } });
  const findings = [...untested.map(({ finding }) => finding), ...untestedKinds(waves)];
  decision.record({ type: 'CampaignPlanned', data: { findings } });
  const blocker = nothingToDo(waves);
  if (!blocker) return;
  const { code, message, hint } = blocker;
  decision.record({ type: 'CampaignEnded', data: { status: 'aborted', refusal: { code, message, hint } } });
}

/** Takes a campaign that was accepted without a plan one batch closer to having one. */
export async function prepare(decision: DecisionBuilder): Promise<void> {
  const { state, inputs } = decision;
  if (isPaused(state)) return decision.wait('PAUSED', 'Paused by a person.');
  // What a cluster can take depends on what the predecessor has made of it, so planning comes second.
  if (state.document.after && !(await mayFollow(decision, state.document.after))) return;
  decision.wait(PLANNING.reason, PLANNING.message);
  const wave = state.waves.find(({ members }) => members.some(({ unplanned }) => unplanned));
  if (wave) {
    const batch = await inputs.plan(wave, wave.members.filter(({ unplanned }) => unplanned).slice(0, BATCH));
    decision.record({ type: 'ClustersPlanned', data: { wave: wave.name, ...batch } });
  } else conclude(decision);
  if (!decision.state.ended) decision.wakeIn(0);
}

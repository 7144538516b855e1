import type { Campaign, CampaignCommandName } from '../../contract/campaign.js';
import { DroverError, invalidField } from '../../contract/errors.js';
import type { Actor } from '../../contract/event.js';
import { shown } from '../../contract/fields.js';
import { listSome, suggest } from '../../contract/nearest.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import type { CampaignEvent } from './events.js';
import {
  awaitsApproval,
  type CampaignState,
  currentWave,
  isPaused,
  isSubmitter,
  memberOf,
  statusOf,
  type Wave,
} from './state.js';

export interface CampaignCommand {
  name: CampaignCommandName;
  actor: Actor;
  reason?: string;
  wave?: string;
}

/** Lists the commands that the campaign takes in this state, each with its consequence. */
export function actionsOf(state: CampaignState): Campaign['actions'] {
  const { halt, moved } = state;
  if (state.ended ?? state.abortedBy) return [];
  const wave = currentWave(state);
  const culprits = listSome(halt?.culprits.map((key) => memberOf(state, key)?.cluster.name ?? key) ?? []);
  const approval = moved ? `go on with fix pack ${moved.version}, which no earlier wave ran` : 'start';
  const offers: [CampaignCommandName, unknown, string][] = [
    ['approve', wave && (moved ?? awaitsApproval(wave)), `Lets wave ${wave?.name} ${approval}.`],
    ['pause', !isPaused(state), 'Starts no more clusters, and pauses its upgrades after their steps in flight.'],
    ['resume', isPaused(state), 'Goes on, and resumes the upgrades that it paused.'],
    ['retry', halt?.retryable, `Checks ${culprits} again, and goes on if the cause is fixed.`],
    ['skip', halt?.culprits.length, `Goes on without ${culprits}. The campaign then ends as partial.`],
    ['abort', true, 'Starts no more clusters, aborts its upgrades after their steps in flight, and ends.'],
  ];
  return offers.flatMap(([name, offered, consequence]) => (offered ? [{ name, consequence }] : []));
}

function requireAllowed(state: CampaignState, name: CampaignCommandName): void {
  const allowed = actionsOf(state).map((action) => action.name);
  if (allowed.includes(name)) return;
  const status = statusOf(state) + (state.abortedBy && !state.ended ? ' and being aborted' : '');
  const choices = allowed.length > 0 ? `You can: ${allowed.join(', ')}.` : 'It takes no more commands.';
  const hint = state.halt ? ` ${state.halt.problem.hint}` : '';
  const message = `Campaign ${state.name} is ${status}, so "${name}" does not apply. ${choices}${hint}`;
  throw new DroverError('conflict', 'NOT_ALLOWED_NOW', message);
}

/** Says why this actor may not give a command that the campaign takes, if there is a reason. */
export function refusalOf(
  state: CampaignState,
  name: CampaignCommandName,
  actor: Actor,
  wave = currentWave(state),
): string | undefined {
  return name === 'approve' && wave?.approval === 'policy' && isSubmitter(state, actor)
    ? `${actor.name} submitted this campaign, so somebody else has to approve wave ${wave.name}.`
    : undefined;
}

function waveToApprove(state: CampaignState, name: string): Wave {
  const wave = state.waves.find((one) => one.name === name);
  if (!wave) {
    const names = state.waves.map((one) => one.name);
    const message = `Campaign ${state.name} has no wave ${shown(name)}. ${suggest(name, names)}`;
    throw invalidField('UNKNOWN_WAVE', '/wave', message);
  }
  if (state.ended ?? state.abortedBy) requireAllowed(state, 'approve');
  // Until its clusters are planned, a policy may yet ask for an approval.
  const mayAsk = state.unplanned === true && !wave.approvedBy;
  if (awaitsApproval(wave) || mayAsk || (state.moved && wave === currentWave(state))) return wave;
  const why = wave.approvedBy ? `has been approved by ${wave.approvedBy.name}` : 'needs no approval';
  throw new DroverError('conflict', 'NOT_ALLOWED_NOW', `Wave ${name} of campaign ${state.name} ${why}.`);
}

/** `open` are the campaign's upgrades that have not ended. */
export function decideCommand(
  state: CampaignState,
  { name, actor, reason, wave: named }: CampaignCommand,
  open: UpgradeState[],
): CampaignEvent[] {
  if (named === undefined) requireAllowed(state, name);
  switch (name) {
    case 'approve': {
      const wave = named === undefined ? currentWave(state) : waveToApprove(state, named);
      const refusal = refusalOf(state, name, actor, wave);
      if (refusal) throw new DroverError('forbidden', 'OWN_APPROVAL', refusal);
      const ahead = wave !== currentWave(state) || undefined;
      return [{ type: 'WaveApproved', data: { wave: wave?.name ?? '', reason, ahead } }];
    }
    case 'pause':
      return [
        { type: 'CampaignPaused', data: { alreadyPaused: open.flatMap((one) => (one.pause ? one.id : [])), reason } },
      ];
    case 'resume':
      return [{ type: 'CampaignResumed', data: { reason } }];
    case 'retry':
      return [{ type: 'CampaignRetried', data: { reason } }];
    case 'skip':
      return [{ type: 'ClustersSkipped', data: { clusters: state.halt?.culprits ?? [], reason } }];
    case 'abort': {
      const request: CampaignEvent = { type: 'CampaignAbortRequested', data: { reason } };
      const unsettled = open.length > 0 || currentWave(state)?.phase === 'running';
      return unsettled ? [request] : [request, { type: 'CampaignEnded', data: { status: 'aborted' } }];
    }
  }
}

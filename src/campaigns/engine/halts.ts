import type { CodeOrStored } from '../../contract/codes/table.js';
import { formatDuration } from '../../contract/duration.js';
import { rolloutOf } from '../../contract/rollout.js';
import { callsForRevert } from '../../upgrades/domain/advice.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import { isLastTry } from './deferral.js';
import type { Halt } from './events.js';
import type { UnreadableUpgrade } from './reconcile-inputs.js';
import { type CampaignState, isPassedOver, type Member, membersOf, type Unwell, type Wave } from './state.js';

/** An upgrade that is being reverted or superseded may take a while to end, and no other cluster may start meanwhile. */
function supersededUpgrade(upgrades: UpgradeState[]): Halt | undefined {
  const { id, cluster, abort } = upgrades.find((upgrade) => upgrade.abort?.supersededBy && !upgrade.ended) ?? {};
  if (!abort || !cluster) return undefined;
  const message = `Upgrade ${id} of ${cluster.name} is being aborted for upgrade ${abort.supersededBy}.`;
  return {
    problem: { code: 'UPGRADE_ABORTED', message, hint: 'No other cluster starts.' },
    culprits: [],
    retryable: false,
  };
}

/** A person fixes this halt at the upgrade, and the campaign then goes on by itself. */
export function haltedUpgrade(upgrades: UpgradeState[]): Halt | undefined {
  const upgrade = upgrades.find(({ halt, ended }) => halt && !ended);
  if (!upgrade?.halt) return supersededUpgrade(upgrades);
  const { id, cluster, halt } = upgrade;
  const next = callsForRevert(upgrade, halt.problem)
    ? halt.problem.hint
    : `See "drover status ${id}"; after "drover retry ${id}" the campaign goes on by itself.`;
  const problem = {
    code: 'UPGRADE_HALTED',
    message: `Upgrade ${id} of ${cluster.name} has halted: ${halt.problem.message}`,
    hint: `No other cluster starts. ${next}`,
  };
  return { problem, culprits: [], retryable: false, haltOf: cluster };
}

/** An upgrade that cannot be read may have failed or may still be going, so it counts until a person skips its cluster. */
export function unreadableUpgrade(state: CampaignState, unreadable: UnreadableUpgrade[]): Halt | undefined {
  for (const { id, error } of unreadable) {
    const member = membersOf(state).find(({ upgrade }) => upgrade === id);
    if (member && isPassedOver(member)) continue;
    const skip = member ? ` To go on without that cluster, run "drover campaigns skip ${state.name}".` : '';
    const problem = {
      code: error.code,
      message: `The upgrade of ${member?.cluster.name ?? 'one cluster'} cannot be read. ${error.message}`,
      hint: `No other cluster starts. Once it can be read, the campaign goes on by itself.${skip}`,
    };
    return { problem, culprits: member ? [member.key] : [], retryable: false };
  }
  return undefined;
}

const retryOrSkip = ({ name }: CampaignState): string =>
  `Then run "drover campaigns retry ${name}", or go on without it: "drover campaigns skip ${name}".`;

/** Skipping a cluster that the change has harmed would carry that change to the next, so no hint suggests it. */
export const abortIfBad = ({ name }: CampaignState): string =>
  `If the change is at fault, end the campaign: "drover campaigns abort ${name}".`;

function haltOf(state: CampaignState, wave: Wave, member: Member, now: number): Halt | undefined {
  const { key, cluster, upgrade, ended, refusal, deferred } = member;
  const halt = <Given extends string>(
    code: CodeOrStored<Given>,
    message: string,
    hint: string,
    retryable = true,
  ): Halt => ({
    problem: { code, message, hint },
    culprits: [key],
    retryable,
  });
  if (ended?.status === 'aborted') {
    const hint = `No other cluster starts. ${abortIfBad(state)}`;
    return halt('UPGRADE_ABORTED', `Upgrade ${upgrade} of ${cluster.name} was aborted.`, hint, false);
  }
  if (refusal)
    return halt(
      refusal.code,
      `${cluster.name} cannot start: ${refusal.message}`,
      `${refusal.hint} ${retryOrSkip(state)}`,
    );
  // Where failures are tolerated, a cluster that does not answer is refused at its last try instead.
  if (!deferred || wave.tolerate) return undefined;
  // A halt that an earlier release stored came with no grace, and it still stands.
  if (!isLastTry(member, now) && !state.halt?.culprits.includes(key)) return undefined;
  const limit = formatDuration(rolloutOf(wave.intent).nodeTimeoutMs);
  const message = `${cluster.name} could not be read for ${limit}. ${deferred.message}`;
  return halt('PROVIDER_UNREACHABLE', message, `Restore access to it. ${retryOrSkip(state)}`);
}

export const failedSoak = (state: CampaignState, wave: Wave, { clusters, message }: Unwell): Halt => ({
  problem: {
    code: 'SOAK_FAILED',
    message: `Wave ${wave.name} has not been healthy for ${formatDuration(rolloutOf(wave.intent).nodeTimeoutMs)}. ${message}`,
    hint: `${abortIfBad(state)} Otherwise fix the cluster, and run "drover campaigns retry ${state.name}".`,
  },
  culprits: clusters,
  retryable: true,
});

/** Finds a failure in the wave that only a command to the campaign can clear. */
export function haltedWave(state: CampaignState, wave: Wave, now: number): Halt | undefined {
  const [halt] = wave.members.flatMap((one) => (!isPassedOver(one) && haltOf(state, wave, one, now)) || []);
  return halt ?? (state.halt?.problem.code === 'SOAK_FAILED' ? state.halt : undefined);
}

import { formatDuration } from '../../../contract/duration.js';
import { fail } from '../../kit/moves.js';
import type { Sent } from '../../port/index.js';
import {
  awaitRefresh,
  backOff,
  followSetting,
  freshRefresh,
  harmless,
  lastRefresh,
  refreshIfDue,
  mayHaveFailed,
  refresh,
} from './moves.js';
import { isApplied, unlistedGroups } from './snapshot.js';
import type { HostedMove } from './stored.js';
import { conclude, follow, isTemporary, release, type Update } from './update.js';
import { CLOUDS } from './wire.js';
import type { HostedWrite } from './writes.js';

/** By then Rancher's own refresher has run, so a forced refresh can revert nothing that it has not. */
const REACTION_MS = 6 * 60_000;
/** Rancher retries a failed call, so an error gets this long to clear: before the roll, and once it is under way. */
const PATIENCE_MS = { refused: 15_000, rolling: 5 * 60_000 };

/** What has been seen of the current write. Each flag stays true once it is set. */
interface Progress {
  request: Sent<HostedWrite>;
  reacted: boolean;
  begun: boolean;
}

/** Takes a refused change back, since Rancher would apply it outside any window once the cause clears. */
function giveUp(update: Update, { request, reacted, begun }: Progress, cause: string): HostedMove {
  const { target, snapshot } = update;
  const { title } = CLOUDS[snapshot.cloud];
  const mayWithdraw = !begun && !(target.fragile && reacted);
  if (mayWithdraw && target.requested) {
    const notes = { refusals: { [request.at]: cause } };
    if (isTemporary(update)) return { ...release(update), notes };
    return { ...harmless('withdraw', `Take back the change of ${target.name}`, target.withdrawal, update), notes };
  }
  return target.requested || begun
    ? fail(
        'UPDATE_FAILED',
        `${title} could not update ${target.name} to ${target.to}: ${cause}`,
        `Fix the cause in ${title}, then retry.${target.requested ? ' The change stays in Rancher, which keeps trying it whatever the window.' : ''}`,
      )
    : fail(
        'CHANGE_REFUSED',
        `Rancher accepted ${target.to} for ${target.name}, and then failed: ${cause}`,
        'The change was taken back. Fix the cause and retry, or abort.',
      );
}

function notApplied(update: Update, { begun }: Progress): HostedMove {
  const { target, snapshot } = update;
  if (isTemporary(update) && !(target.fragile && begun)) return release(update);
  const { title } = CLOUDS[snapshot.cloud];
  return fail(
    'CHANGE_NOT_APPLIED',
    `Drover asked for ${target.to}, but Rancher is idle and ${title} shows ${target.name} on ${target.actual}.`,
    begun
      ? `The update began, and then failed or was undone. Its history in ${title} says why. Fix that, then retry.`
      : "Rancher ignored the change or put it back. Its operator's log says why. A retry writes it once more.",
  );
}

/** The operator is idle, which means done, not yet begun, or ignored. Only a refresh made now tells which. */
function prove(update: Update, progress: Progress): HostedMove {
  const { target, snapshot } = update;
  const { request, reacted, begun } = progress;
  // A refresh before the operator has reacted would revert the write.
  const mayAsk = reacted || target.seen || target.arrived || update.now - request.at >= REACTION_MS;
  if (!snapshot.stamped) return awaitRefresh(snapshot);
  const proof = lastRefresh(update, 'proof');
  const isFresh = proof !== undefined && proof.at > request.at && update.notes.outdated !== proof.key;
  if (isFresh && !mayHaveFailed(proof, snapshot))
    return target.arrived ? conclude(update) : notApplied(update, progress);
  const pause = isFresh && backOff(proof, update);
  if (pause) return pause;
  if (!mayAsk || !isApplied(snapshot))
    return { do: 'wait', message: `Rancher has yet to act on the change of ${target.name}.`, soon: !begun };
  return target.arrived && target.unproved && !target.disproof ? conclude(update) : refresh('proof', update);
}

function overdue({ step, target, snapshot }: Update): HostedMove {
  const { title } = CLOUDS[snapshot.cloud];
  const requested = target.requested
    ? ' The change stays in Rancher, which may start a failed roll again whatever the window.'
    : '';
  const fragile = target.fragile
    ? ' Do not take it back: Rancher could delete the launch template version in use.'
    : '';
  return fail(
    'NODE_TIMEOUT',
    `The roll of ${target.name} to ${target.to} was not done within ${formatDuration(step.timeoutMs ?? 0)}. ${target.unproved ?? ''}`.trim(),
    `Rancher does not report a failed roll; its history in ${title} does.${requested}${fragile} Fix the cause, then retry.`,
  );
}

export function watch(update: Update, progress: Progress): HostedMove {
  const { step, target, snapshot, now, notes } = update;
  const { request, reacted, begun } = progress;
  const refusal = notes.refusals?.[request.at];
  if (refusal !== undefined) return giveUp(update, progress, refusal);

  const putBack = target.wanted !== undefined && !target.requested;
  const care = follow(update);
  const inDanger = care !== undefined || unlistedGroups(snapshot).length > 0;
  // Once the list is null the roll goes on, while deletions and retries become impossible.
  if (target.group && isTemporary(update) && !target.fragile && ((reacted && begun) || inDanger) && !putBack)
    return release(update);
  if (putBack) {
    return fail(
      'CHANGE_PUT_BACK',
      `Drover set ${target.name} to ${target.to}, but Rancher's config holds ${target.wanted} again.`,
      'Find out who put it back: Terraform, a person, or Rancher after its operator ignored it. A retry writes it once more.',
    );
  }
  const copy = care ?? followSetting(update);
  if (copy) return copy;
  const late = step.timeoutMs !== undefined && now >= request.at + step.timeoutMs;
  if (late && snapshot.operator !== 'idle') return overdue(update);

  if (snapshot.operator === 'failing') {
    const since = notes.failingSince ?? 0;
    if (since > request.at && now - since >= PATIENCE_MS[begun ? 'rolling' : 'refused']) {
      // Taking back a change that the cloud has begun would roll the group a second time.
      if (!snapshot.stamped) return awaitRefresh(snapshot);
      const known = (freshRefresh(update)?.at ?? 0) > since;
      return known ? giveUp(update, progress, snapshot.operatorMessage) : refresh('during', update);
    }
  }
  const refreshing = refreshIfDue(request.at, update);
  if (refreshing) return refreshing;
  const trouble = snapshot.operator === 'busy' ? '' : ` Rancher reports: ${snapshot.operatorMessage}`;
  const message = `${CLOUDS[snapshot.cloud].title} is updating ${target.name} to ${target.to}.${trouble}`;
  const move: HostedMove =
    snapshot.operator === 'idle'
      ? prove(update, progress)
      : { do: 'wait', message, soon: isTemporary(update) && !begun };
  return late && move.do === 'wait' && snapshot.stamped ? overdue(update) : move;
}

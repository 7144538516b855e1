import { formatDuration } from '../../../contract/duration.js';
import type { Sent } from '../../port/index.js';
import {
  awaitRefresh,
  backOff,
  fail,
  followSetting,
  freshRefresh,
  harmless,
  type HostedMove,
  lastRefresh,
  lookOut,
  mayHaveFailed,
  refresh,
} from './moves.js';
import { isApplied, unlistedGroups } from './snapshot.js';
import { conclude, follow, isBorrowed, release, type Turn } from './turn.js';
import { CLOUDS } from './wire.js';
import type { HostedWrite } from './writes.js';

/** By then Rancher's own refresher has run, so a forced refresh can revert nothing that it has not. */
const REACTION_MS = 6 * 60_000;
/** Rancher retries a failed call, so an error gets this long to clear: before the roll, and once it is under way. */
const PATIENCE_MS = { refused: 15_000, rolling: 5 * 60_000 };

/** What has been seen of the write in hand. Each stays true once it was seen. */
interface Progress {
  request: Sent<HostedWrite>;
  reacted: boolean;
  begun: boolean;
}

/** A refused write stays armed, and would fire outside any window once its cause clears. So it is taken back. */
function giveUp(turn: Turn, { request, reacted, begun }: Progress, cause: string): HostedMove {
  const { subject, context, snapshot } = turn;
  const { title } = CLOUDS[snapshot.cloud];
  const mayWithdraw = !begun && !(subject.fragile && reacted);
  if (mayWithdraw && subject.armed) {
    const notes = { [`refused ${request.at}`]: cause };
    if (isBorrowed(turn)) return { ...release(turn), notes };
    return { ...harmless('withdraw', `Take back the change of ${subject.name}`, subject.withdrawal, context), notes };
  }
  return subject.armed || begun
    ? fail(
        'UPDATE_FAILED',
        `${title} could not update ${subject.name} to ${subject.to}: ${cause}`,
        `Mend the cause in ${title}, then retry.${subject.armed ? ' The change stays in Rancher, which keeps trying it whatever the window.' : ''}`,
      )
    : fail(
        'CHANGE_REFUSED',
        `Rancher accepted ${subject.to} for ${subject.name}, and then failed: ${cause}`,
        'The change was taken back. Mend the cause and retry, or abort.',
      );
}

function notApplied(turn: Turn, { begun }: Progress): HostedMove {
  const { subject, snapshot } = turn;
  if (isBorrowed(turn) && !(subject.fragile && begun)) return release(turn);
  const { title } = CLOUDS[snapshot.cloud];
  return fail(
    'CHANGE_NOT_APPLIED',
    `Drover asked for ${subject.to}, but Rancher is idle and ${title} shows ${subject.name} on ${subject.actual}.`,
    begun
      ? `The update began, and then failed or was undone. Its history in ${title} says why. Mend that, then retry.`
      : "Rancher ignored the change or put it back. Its operator's log says why. A retry writes it once more.",
  );
}

/** The operator is idle, which means done, not yet begun, or ignored. Only a refresh made now tells which. */
function prove(turn: Turn, progress: Progress): HostedMove {
  const { subject, context, snapshot } = turn;
  const { request, reacted, begun } = progress;
  // A refresh before the operator has reacted would revert the write.
  const mayAsk = reacted || subject.seen || subject.arrived || context.now - request.at >= REACTION_MS;
  if (!snapshot.stamped) return awaitRefresh(snapshot);
  const proof = lastRefresh(context, 'proof');
  const isFresh = proof !== undefined && proof.at > request.at && context.notes.outdated !== proof.key;
  if (isFresh && !mayHaveFailed(proof, snapshot)) return subject.arrived ? conclude(turn) : notApplied(turn, progress);
  const pause = isFresh && backOff(proof, context, snapshot);
  if (pause) return pause;
  if (!mayAsk || !isApplied(snapshot))
    return { do: 'wait', message: `Rancher has yet to act on the change of ${subject.name}.`, soon: !begun };
  return subject.arrived && subject.unproved && !subject.disproof
    ? conclude(turn)
    : refresh('proof', context, snapshot);
}

function overdue({ step, subject, snapshot }: Turn): HostedMove {
  const { title } = CLOUDS[snapshot.cloud];
  const armed = subject.armed
    ? ' The change stays in Rancher, which may start a failed roll again whatever the window.'
    : '';
  const fragile = subject.fragile
    ? ' Do not take it back: Rancher could delete the launch template version in use.'
    : '';
  return fail(
    'NODE_TIMEOUT',
    `The roll of ${subject.name} to ${subject.to} was not done within ${formatDuration(step.timeoutMs ?? 0)}. ${subject.unproved ?? ''}`.trim(),
    `Rancher does not report a failed roll; its history in ${title} does.${armed}${fragile} Mend the cause, then retry.`,
  );
}

export function watch(turn: Turn, progress: Progress): HostedMove {
  const { step, subject, context, snapshot } = turn;
  const { request, reacted, begun } = progress;
  const { now, notes } = context;
  const refusal = notes[`refused ${request.at}`];
  if (refusal !== undefined) return giveUp(turn, progress, refusal);

  const putBack = subject.wanted !== undefined && !subject.armed;
  const care = follow(turn);
  const inDanger = care !== undefined || unlistedGroups(snapshot).length > 0;
  // Once the list is null the roll goes on, while deletions and retries become impossible.
  if (subject.group && isBorrowed(turn) && !subject.fragile && ((reacted && begun) || inDanger) && !putBack)
    return release(turn);
  if (putBack) {
    return fail(
      'CHANGE_PUT_BACK',
      `Drover set ${subject.name} to ${subject.to}, but Rancher's config holds ${subject.wanted} again.`,
      'Find out who put it back: Terraform, a person, or Rancher after its operator ignored it. A retry writes it once more.',
    );
  }
  const copy = care ?? followSetting(context, snapshot);
  if (copy) return copy;
  const late = step.timeoutMs !== undefined && now >= request.at + step.timeoutMs;
  if (late && snapshot.operator !== 'idle') return overdue(turn);

  if (snapshot.operator === 'failing') {
    const since = Number(notes.failingSince);
    if (since > request.at && now - since >= PATIENCE_MS[begun ? 'rolling' : 'refused']) {
      // Taking back a change that the cloud has begun would roll the group a second time.
      if (!snapshot.stamped) return awaitRefresh(snapshot);
      const known = (freshRefresh(context)?.at ?? 0) > since;
      return known ? giveUp(turn, progress, snapshot.operatorMessage) : refresh('during', context, snapshot);
    }
  }
  const look = lookOut(request.at, context, snapshot);
  if (look) return look;
  const trouble = snapshot.operator === 'busy' ? '' : ` Rancher reports: ${snapshot.operatorMessage}`;
  const message = `${CLOUDS[snapshot.cloud].title} is updating ${subject.name} to ${subject.to}.${trouble}`;
  const move: HostedMove =
    snapshot.operator === 'idle' ? prove(turn, progress) : { do: 'wait', message, soon: isBorrowed(turn) && !begun };
  return late && move.do === 'wait' && snapshot.stamped ? overdue(turn) : move;
}

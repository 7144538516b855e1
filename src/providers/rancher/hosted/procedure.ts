import { mayHaveLanded, type Step } from '../../port/index.js';
import { watch } from './after-write.js';
import { prepare } from './before-write.js';
import { liftedHolds } from './holds.js';
import { type Context, type HostedMove, lastRefresh } from './moves.js';
import type { HostedSnapshot } from './snapshot.js';
import type { Subject } from './subject.js';
import { CHANGE } from './turn.js';

/** The next move of a control-plane or group step. */
export function nextForChange(step: Step, subject: Subject, context: Context, snapshot: HostedSnapshot): HostedMove {
  const turn = { step, subject, context, snapshot };
  const { sent, notes, now } = context;
  const tries = sent.filter((one) => one.key === CHANGE && !one.retried && mayHaveLanded(one));
  const [request] = tries;
  const stamp = String(request?.at);
  const landed = notes.landed === stamp || subject.armed || tries.some(({ outcome }) => outcome === 'accepted');
  if (!request || !landed) {
    const move = prepare(turn);
    // A write that is still on its way must find its hold standing.
    return request || move.places?.length ? move : { ...move, lifted: liftedHolds(snapshot) };
  }

  const reacted = notes.reacted === stamp || snapshot.operator === 'busy';
  const begun = notes.begun === stamp || subject.begun;
  const move = watch(turn, { request, reacted, begun });
  const proof = lastRefresh(context, 'proof');
  // Between two failed tries the operator can look busy, which is no sign that the error has cleared.
  const [failing, wasFailing] = [snapshot.operator === 'failing', Number(notes.failingSince) > request.at];
  return {
    ...move,
    lifted: liftedHolds(snapshot),
    notes: {
      landed: stamp,
      ...(reacted && { reacted: stamp }),
      ...(begun && { begun: stamp }),
      ...(proof && snapshot.operator !== 'idle' && { outdated: proof.key }),
      ...(failing && !wasFailing && { failingSince: String(now) }),
      ...(!failing && wasFailing && (begun || snapshot.operator === 'idle') && { failingSince: '' }),
      ...move.notes,
    },
  };
}

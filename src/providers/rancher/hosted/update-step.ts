import { mayHaveLanded } from '../../port/index.js';
import { watch } from './after-write.js';
import { prepare } from './before-write.js';
import { liftedHolds } from './holds.js';
import { lastRefresh } from './moves.js';
import type { HostedMove } from './stored.js';
import { CHANGE, type Update } from './update.js';

/** The next move of a control-plane or group step. */
export function nextForUpdate(update: Update): HostedMove {
  const { target, snapshot, sent, notes, now } = update;
  const tries = sent.filter((one) => one.key === CHANGE && !one.retried && mayHaveLanded(one));
  // A change is sent again only if it has not shown, so the waits that follow count from the last try.
  // Stored notes may name an earlier one, and what they say holds for that try alone.
  const request = tries.find(({ at }) => at === notes.landed) ?? tries.at(-1);
  const stamp = request?.at;
  const landed = notes.landed === stamp || target.requested || tries.some(({ outcome }) => outcome === 'accepted');
  if (!request || !landed) {
    const move = prepare(update);
    // A write that is still on its way may yet fill the field, so its hold must not be lifted.
    return request || move.places?.length ? move : { ...move, lifted: liftedHolds(snapshot) };
  }

  const reacted = notes.reacted === stamp || snapshot.operator === 'busy';
  const begun = notes.begun === stamp || target.begun;
  const move = watch(update, { request, reacted, begun });
  const proof = lastRefresh(update, 'proof');
  // Between two failed tries the operator can look busy, which is no sign that the error has cleared.
  const [failing, wasFailing] = [snapshot.operator === 'failing', (notes.failingSince ?? 0) > request.at];
  return {
    ...move,
    lifted: liftedHolds(snapshot),
    notes: {
      landed: stamp,
      ...(reacted && { reacted: stamp }),
      ...(begun && { begun: stamp }),
      ...(proof && snapshot.operator !== 'idle' && { outdated: proof.key }),
      ...(failing && !wasFailing && { failingSince: now }),
      ...(!failing && wasFailing && (begun || snapshot.operator === 'idle') && { failingSince: null }),
      ...move.notes,
    },
  };
}

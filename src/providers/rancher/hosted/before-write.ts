import { fail } from '../../kit/moves.js';
import { mayHaveLanded } from '../../port/index.js';
import { awaitRefresh, backOff, freshRefresh, refreshIfDue, mayHaveFailed, refresh } from './moves.js';
import { unsettled } from './snapshot.js';
import type { HostedMove } from './stored.js';
import { CHANGE, conclude, follow, type Update } from './update.js';

const MOST_REFRESHES = 10;

function refreshFirst(update: Update): HostedMove {
  const made = update.sent.filter(
    ({ write, outcome, retried }) =>
      write.call === 'refresh' && write.purpose === 'before' && outcome === 'accepted' && !retried,
  );
  if (made.length < MOST_REFRESHES) return { ...refresh('before', update), prepares: !update.target.arrived };
  return fail(
    'NO_FRESH_READING',
    `Drover left ${update.target.name} alone: ${MOST_REFRESHES} times Rancher's reading of the cloud failed, or was over a minute old before Drover could write.`,
    "Check the cluster's cloud credential, that Rancher answers promptly and that Drover's workers keep up, then retry.",
  );
}

/** Writes the change once the operator is idle, a forced refresh is done, and the list matches the cloud. */
export function prepare(update: Update): HostedMove {
  const { target, snapshot } = update;
  const tries = update.sent.filter(({ key }) => key === CHANGE);
  const earlier = tries.findLast(mayHaveLanded);
  const why = unsettled(snapshot) ?? (snapshot.nodes ? undefined : 'The Kubernetes API is out of reach');
  // The gates passed for a write that did not land. This wait may outlast the window, so the step starts over.
  if (why && tries.length > 0 && !earlier) return { do: 'obsolete', reason: `${why}.` };
  if (why) {
    const care = earlier && (follow(update) ?? refreshIfDue(earlier.at, update));
    return care ?? { do: 'wait', message: `${why}.`, soon: snapshot.operator === 'idle' };
  }
  if (!snapshot.stamped) return awaitRefresh(snapshot);
  const awaitsNodes = target.arrived && target.unproved !== undefined && !target.disproof;
  if (!awaitsNodes) {
    const fresh = freshRefresh(update, 'before');
    if (!fresh) return refreshFirst(update);
    if (mayHaveFailed(fresh, snapshot)) return backOff(fresh, update) ?? refreshFirst(update);
  }
  if (target.arrived) return conclude(update);
  if (target.obstacle) return { do: 'fail', problem: target.obstacle };
  return {
    do: 'write',
    key: CHANGE,
    summary: `Update ${target.name} to ${target.to}`,
    write: target.write,
    effect: 'commits',
    repeatable: true,
    places: target.isNull ? [target.hold] : [],
    notes: target.notes,
  };
}

import { mayHaveLanded } from '../../port/index.js';
import {
  awaitRefresh,
  backOff,
  fail,
  freshRefresh,
  type HostedMove,
  lookOut,
  mayHaveFailed,
  refresh,
} from './moves.js';
import { unsettled } from './snapshot.js';
import { CHANGE, conclude, follow, type Turn } from './turn.js';

const MOST_REFRESHES = 10;

function refreshFirst({ subject, context, snapshot }: Turn): HostedMove {
  const made = context.sent.filter(
    ({ write, outcome, retried }) => write.call === 'refresh' && outcome === 'accepted' && !retried,
  );
  if (made.length < MOST_REFRESHES) return refresh('before', context, snapshot);
  return fail(
    'NO_FRESH_READING',
    `Drover left ${subject.name} alone: ${MOST_REFRESHES} times Rancher's reading of the cloud failed, or was over a minute old before Drover could write.`,
    "Check the cluster's cloud credential, that Rancher answers promptly and that Drover's workers keep up, then retry.",
  );
}

/** Up to the write: an idle operator, a forced refresh, and a list that matches the cloud. */
export function prepare(turn: Turn): HostedMove {
  const { subject, context, snapshot } = turn;
  const tries = context.sent.filter(({ key }) => key === CHANGE);
  const earlier = tries.findLast(mayHaveLanded);
  const why = unsettled(snapshot) ?? (snapshot.nodes ? undefined : 'The Kubernetes API is out of reach');
  // The gate was passed for a write that did not land, and this wait may outlast the window.
  if (why && tries.length > 0 && !earlier) return { do: 'obsolete', reason: `${why}.` };
  if (why) {
    const care = earlier && (follow(turn) ?? lookOut(earlier.at, context, snapshot));
    return care ?? { do: 'wait', message: `${why}.`, soon: snapshot.operator === 'idle' };
  }
  if (!snapshot.stamped) return awaitRefresh(snapshot);
  const awaitsNodes = subject.arrived && subject.unproved !== undefined && !subject.disproof;
  if (!awaitsNodes) {
    const fresh = freshRefresh(context, 'before');
    if (!fresh) return refreshFirst(turn);
    if (mayHaveFailed(fresh, snapshot)) return backOff(fresh, context, snapshot) ?? refreshFirst(turn);
  }
  if (subject.arrived) return conclude(turn);
  if (subject.obstacle) return { do: 'fail', problem: subject.obstacle };
  return {
    do: 'write',
    key: CHANGE,
    summary: `Update ${subject.name} to ${subject.to}`,
    write: subject.write,
    effect: 'commits',
    repeatable: true,
    places: subject.isNull ? [subject.hold] : [],
    notes: subject.notes,
  };
}

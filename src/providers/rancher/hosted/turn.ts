import type { Step } from '../../port/index.js';
import { isHeld, LIST_HOLD, putNullBack } from './holds.js';
import { type Context, followCloud, type HostedMove } from './moves.js';
import type { HostedSnapshot } from './snapshot.js';
import type { Subject } from './subject.js';
import { CLOUDS } from './wire.js';

/** The key of the one write of a step that starts an update. */
export const CHANGE = 'change';

/** One look at one step. */
export interface Turn {
  step: Step;
  subject: Subject;
  context: Context;
  snapshot: HostedSnapshot;
}

export const isBorrowed = ({ subject, context }: Turn): boolean => isHeld(context, subject.hold.id) && !subject.isNull;

export const release = ({ subject, context, snapshot }: Turn): HostedMove =>
  putNullBack(subject.hold.id, context, snapshot);

export const follow = ({ subject, context, snapshot }: Turn): HostedMove | undefined =>
  followCloud({ rolling: subject.group, borrowed: isHeld(context, LIST_HOLD) }, context, snapshot);

/** The cloud is idle and a fresh reading of it shows the target. What is left is the cluster's own word. */
export function conclude(turn: Turn): HostedMove {
  const { subject, snapshot } = turn;
  if (subject.disproof) return { do: 'fail', problem: subject.disproof };
  if (subject.unproved) {
    const message = `${CLOUDS[snapshot.cloud].title} shows ${subject.name} on ${subject.to}. ${subject.unproved}`;
    return { do: 'wait', message };
  }
  return isBorrowed(turn) ? release(turn) : { do: 'done', proved: subject.proved, result: subject.result };
}

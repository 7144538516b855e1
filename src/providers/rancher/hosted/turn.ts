import type { Step } from '../../port.js';
import { isHeld, LIST_HOLD, putNullBack } from './holds.js';
import { type Context, followCloud, type HostedMove } from './moves.js';
import type { Reading } from './reading.js';
import type { Subject } from './subject.js';
import { CLOUDS } from './wire.js';

/** The key of the one write of a step that starts an update. */
export const CHANGE = 'change';

/** One look at one step. */
export interface Turn {
  step: Step;
  subject: Subject;
  context: Context;
  reading: Reading;
}

export const isBorrowed = ({ subject, context }: Turn): boolean => isHeld(context, subject.hold.id) && !subject.isNull;

export const release = ({ subject, context, reading }: Turn): HostedMove =>
  putNullBack(subject.hold.id, context, reading);

export const follow = ({ subject, context, reading }: Turn): HostedMove | undefined =>
  followCloud({ rolling: subject.group, borrowed: isHeld(context, LIST_HOLD) }, context, reading);

/** The cloud is idle and a fresh reading of it shows the target. What is left is the cluster's own word. */
export function conclude(turn: Turn): HostedMove {
  const { subject, reading } = turn;
  if (subject.disproof) return { do: 'fail', problem: subject.disproof };
  if (subject.unproved) {
    const message = `${CLOUDS[reading.cloud].title} shows ${subject.name} on ${subject.to}. ${subject.unproved}`;
    return { do: 'wait', message };
  }
  return isBorrowed(turn) ? release(turn) : { do: 'done', proved: subject.proved, result: subject.result };
}

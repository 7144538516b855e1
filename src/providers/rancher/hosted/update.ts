import type { Step } from '../../port/index.js';
import { isHeld, putNullBack } from './holds.js';
import { followCloud } from './moves.js';
import { type HostedInputs, type HostedMove, LIST_HOLD } from './stored.js';
import type { UpdateTarget } from './target.js';
import { CLOUDS } from './wire.js';

/** The key of the one write of a step that starts an update. */
export const CHANGE = 'change';

/** What one reconcile knows of a step that updates the control plane or a group. */
export interface Update extends HostedInputs {
  step: Step;
  target: UpdateTarget;
}

/** Whether Drover has filled a field that was null, and has yet to put null back. */
export const isTemporary = (update: Update): boolean => isHeld(update, update.target.hold.id) && !update.target.isNull;

export const release = (update: Update): HostedMove => putNullBack(update.target.hold.id, update);

export const follow = (update: Update): HostedMove | undefined =>
  followCloud({ rolling: update.target.group, temporary: isHeld(update, LIST_HOLD) }, update);

/** Once the cloud is idle and a fresh refresh shows the target, the step ends when the cluster itself shows it too. */
export function conclude(update: Update): HostedMove {
  const { target, snapshot } = update;
  if (target.disproof) return { do: 'fail', problem: target.disproof };
  if (target.unproved) {
    const message = `${CLOUDS[snapshot.cloud].title} shows ${target.name} on ${target.to}. ${target.unproved}`;
    return { do: 'wait', message };
  }
  return isTemporary(update) ? release(update) : { do: 'done', proved: target.proved, result: target.result };
}

import { type Goal, type Mechanism, mayHaveLanded, type Step } from '../../port.js';
import { controlPlaneSubject } from './control-plane.js';
import type { Edit } from './edit.js';
import { groupSubject } from './group-subject.js';
import { groupNamed } from './groups.js';
import { isHeld, LIST_HOLD, nextForHolds, UPKEEP } from './holds.js';
import { type Context, fail, followCloud, type HostedMove } from './moves.js';
import { planHosted } from './plan.js';
import { nextForChange } from './procedure.js';
import type { Reading } from './reading.js';
import { CLOUDS } from './wire.js';
import type { HostedWrite } from './writes.js';

function nextForGroup(step: Step, goal: Goal, context: Context, reading: Reading): HostedMove {
  const edit = step.data as Edit;
  const group = groupNamed(reading, edit.group);
  if (group) return nextForChange(step, groupSubject(edit, group, goal, context, reading), context, reading);
  // Left in the list, it would be created again.
  const dropping = followCloud({ borrowed: isHeld(context, LIST_HOLD) }, context, reading);
  const hasWritten = context.sent.some((one) => one.effect === 'commits' && mayHaveLanded(one));
  if (hasWritten && dropping) return dropping;
  const reason = `${CLOUDS[reading.cloud].title} no longer shows node group ${edit.group}.`;
  return hasWritten ? fail('GROUP_GONE', reason, 'If it was meant to go, skip it.') : { do: 'obsolete', reason };
}

export function hostedMechanism(goal: Goal, reading: Reading): Mechanism<HostedWrite> {
  return {
    plan: (history) => planHosted(goal, reading, history),
    upkeep: () => UPKEEP,
    next(step, context) {
      if (step.kind === 'group') return nextForGroup(step, goal, context, reading);
      if (step.kind !== 'control-plane') return nextForHolds(step, context, reading);
      return nextForChange(step, controlPlaneSubject(step, reading), context, reading);
    },
  };
}

import { type Goal, type BoundStrategy, mayHaveLanded, type Step } from '../../port/index.js';
import { controlPlaneSubject } from './control-plane.js';
import type { Edit } from './edit.js';
import { groupSubject } from './group-subject.js';
import { groupNamed } from './groups.js';
import { isHeld, LIST_HOLD, nextForHolds, UPKEEP } from './holds.js';
import { type Context, fail, followCloud, type HostedMove } from './moves.js';
import { planHosted } from './plan.js';
import { nextForChange } from './procedure.js';
import type { HostedSnapshot } from './snapshot.js';
import { CLOUDS } from './wire.js';
import type { HostedWrite } from './writes.js';

function nextForGroup(step: Step, goal: Goal, context: Context, snapshot: HostedSnapshot): HostedMove {
  const edit = step.data as Edit;
  const group = groupNamed(snapshot, edit.group);
  if (group) return nextForChange(step, groupSubject(edit, group, goal, context, snapshot), context, snapshot);
  // Left in the list, it would be created again.
  const dropping = followCloud({ borrowed: isHeld(context, LIST_HOLD) }, context, snapshot);
  const hasWritten = context.sent.some((one) => one.effect === 'commits' && mayHaveLanded(one));
  if (hasWritten && dropping) return dropping;
  const reason = `${CLOUDS[snapshot.cloud].title} no longer shows node group ${edit.group}.`;
  return hasWritten ? fail('GROUP_GONE', reason, 'If it was meant to go, skip it.') : { do: 'obsolete', reason };
}

export function hostedStrategy(goal: Goal, snapshot: HostedSnapshot): BoundStrategy<HostedWrite> {
  return {
    plan: (history) => planHosted(goal, snapshot, history),
    upkeep: () => UPKEEP,
    next(step, context) {
      if (step.kind === 'group') return nextForGroup(step, goal, context, snapshot);
      if (step.kind !== 'control-plane') return nextForHolds(step, context, snapshot);
      return nextForChange(step, controlPlaneSubject(step, snapshot), context, snapshot);
    },
  };
}

import { shown } from '../../../../../contract/fields.js';
import { nearest } from '../../../../../contract/nearest.js';
import { blocker, type Finding } from '../../../../../contract/problem.js';
import type { History } from '../../../../port/index.js';
import { listOf, nameOf } from '../flags.js';
import { KUBELET_FLAGS } from '../kubelet-flag-table.js';
import { placesOf, valueAt } from './lists.js';
import type { Target } from './target.js';

/** Removing a misspelled flag would succeed, and leave the one that was meant in place. */
export function unknownRemovals(target: Target, { proved }: History): Finding[] {
  const { goal, snapshot, current, takeBack } = target;
  // Once nodes have been changed, a flag may be missing because this upgrade has removed it.
  if (takeBack || proved.length > 0) return [];
  const inUse = [
    ...placesOf(current).flatMap((place) => listOf(valueAt(current, place))),
    ...snapshot.machines.flatMap((machine) => target.running(machine) ?? []),
  ].map(nameOf);
  // A flag of any minor is accepted, so that one intent can clear it from clusters that never had it or have outgrown it.
  const known = [...inUse, ...KUBELET_FLAGS.map(([name]) => name)];
  return (goal.change.remove ?? [])
    .filter((name) => !known.includes(name))
    .map((name) => {
      const meant = nearest(name, inUse) ?? nearest(name, known);
      return blocker(
        'UNKNOWN_KUBELET_FLAG',
        `There is no flag ${shown(name)} to remove: ${snapshot.name} does not set it, and no kubelet has it.`,
        `${meant ? `Did you mean "${meant}"? ` : ''}If the name is right, accept UNKNOWN_KUBELET_FLAG.`,
      );
    });
}

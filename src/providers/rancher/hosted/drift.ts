import { isAutoscaled } from './groups.js';
import {
  cloudList,
  entryNamed,
  isUpdating,
  listOf,
  nameOf,
  namesOf,
  type HostedSnapshot,
  sameValue,
  wantedList,
} from './snapshot.js';
import { CLOUDS, type Entry } from './wire.js';
import type { Drift } from './writes.js';

export interface DriftOptions {
  /** The group that is rolling. The cloud shows it with its surge and in transient states, so it is never copied. */
  rolling?: string;
  /** The list was null until Drover filled it, so it holds nothing that a person asked for. */
  temporary: boolean;
  /** What earlier writes of this step have copied. */
  followed: Drift[];
}

/**
 * While the operator works, Rancher stops copying the cloud into the list, and afterwards it undoes whatever differs.
 * This finds those differences, leaving out what a person has changed through Rancher meanwhile.
 */
export function driftOf(snapshot: HostedSnapshot, { rolling, temporary, followed }: DriftOptions): Drift | undefined {
  const { cloud } = snapshot;
  const { size } = CLOUDS[cloud];
  const list = wantedList(snapshot);
  if (!list || snapshot.operator === 'idle' || snapshot.operator === 'cloud-unread') return undefined;
  const [inCloud, before] = [cloudList(snapshot), listOf(cloud, snapshot.applied)];
  const isCopy = (name: string): boolean => temporary || followed.some(({ added }) => added.includes(name));
  const wasListed = (name: string): boolean => entryNamed(cloud, before, name) !== undefined;
  const added = namesOf(cloud, inCloud).filter((name) => !entryNamed(cloud, list, name));
  const removed = namesOf(cloud, list).filter((name) => !entryNamed(cloud, inCloud, name));
  // A person is adding or removing a group through Rancher, and the guard would refuse to send such a list.
  if (!temporary && (added.some(wasListed) || removed.some((name) => !wasListed(name) && !isCopy(name))))
    return undefined;

  const isUntouched = (entry: Entry, field: string): boolean => {
    const name = nameOf(cloud, entry);
    return (
      isCopy(name) ||
      followed.some(({ changed }) => changed.some(({ group, fields }) => group === name && fields.includes(field))) ||
      sameValue(entry[field], entryNamed(cloud, before, name)?.[field])
    );
  };
  const changed = list.flatMap((entry) => {
    const group = nameOf(cloud, entry);
    const actual = entryNamed(cloud, inCloud, group);
    if (!actual || group === rolling) return [];
    // Somebody else is updating it. Copying its null version keeps the operator from asking for the old one.
    if (isUpdating(cloud, actual))
      return entry.version && isUntouched(entry, 'version') ? [{ group, fields: ['version'] }] : [];
    const isIgnored = (field: string): boolean =>
      field === size || field === 'version'
        ? entry[field] == null
        : field === 'count' && isAutoscaled(entry) && isAutoscaled(actual);
    const fields = Object.keys({ ...entry, ...actual }).filter(
      (field) => !isIgnored(field) && !sameValue(entry[field], actual[field]) && isUntouched(entry, field),
    );
    return fields.length > 0 ? [{ group, fields }] : [];
  });
  // An autoscaler can move between two refreshes, so the list must stop fixing the size of its group.
  const pinsSize = list.some((entry) => entry.desiredSize != null && isAutoscaled(entry));
  const wouldLoseResize = list.some((entry) => size && entry[size] != null && !isUntouched(entry, size));
  const urgent = added.length + removed.length > 0;
  return urgent || ((changed.length > 0 || pinsSize) && !wouldLoseResize) ? { added, removed, changed } : undefined;
}

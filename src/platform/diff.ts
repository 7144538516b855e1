import { type Caller, hasRole, type Role } from '../contract/caller.js';
import type { Diff, FieldChange } from '../contract/diff.js';
import { DroverError } from '../contract/errors.js';
import { canonicalJson } from './json.js';

interface Owned {
  name: string;
  set?: string;
}

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isNamedList = (value: unknown): value is { name: string }[] =>
  Array.isArray(value) && value.every((item) => isMap(item) && typeof item.name === 'string');

/** Items that have names, such as waves, are compared by name, so that a new one does not change all that follow it. */
function fieldChanges(from: unknown, to: unknown, path: string[] = []): FieldChange[] {
  if (canonicalJson(from) === canonicalJson(to)) return [];
  if (isMap(from) && isMap(to))
    return Object.keys({ ...to, ...from }).flatMap((key) => fieldChanges(from[key], to[key], [...path, key]));
  if (!isNamedList(from) || !isNamedList(to)) return [{ field: path.join('.'), from: from ?? null, to: to ?? null }];
  const [before, after] = [from, to].map((list) => list.map(({ name }) => name));
  const [old, current] = [from, to].map((list) => Object.fromEntries(list.map(({ name, ...rest }) => [name, rest])));
  return [...fieldChanges(before, after, path), ...fieldChanges(old, current, path)];
}

export function diffOf(standing: object | undefined, wanted: object): Pick<Diff, 'action' | 'fields'> {
  if (!standing) return { action: 'new', fields: [] };
  const fields = fieldChanges(standing, wanted);
  return { action: fields.length > 0 ? 'changed' : 'unchanged', fields };
}

export const needing = (needs: Role, caller: Caller, what: string): Pick<Diff, 'needs' | 'refusal'> => ({
  needs,
  refusal: hasRole(caller, needs) ? undefined : `${what} needs the role ${needs}.`,
});

export const hasSameTerms = (standing: Owned | undefined, wanted: Owned): boolean =>
  diffOf(standing, { ...wanted, set: standing?.set }).action === 'unchanged';

/** Gives the set that a document belongs to once it is saved. A change by hand takes it out, so that no prune undoes that. */
export function setAfterSaving(kind: string, standing: Owned | undefined, wanted: Owned): string | undefined {
  if (wanted.set === undefined) return hasSameTerms(standing, wanted) ? standing?.set : undefined;
  if (standing?.set === undefined || standing.set === wanted.set) return wanted.set;
  const message = `${kind} ${wanted.name} belongs to set ${standing.set}. Give this one another name. To move it, first change it without a set, or delete it.`;
  throw new DroverError('conflict', 'OTHER_SET', message);
}

/** A deletion that names a set deletes nothing else, whatever has happened since its plan. */
export function requireInSet(kind: string, { name, set: actual }: Owned, set: string | undefined): void {
  if (set !== undefined && actual !== set)
    throw new DroverError('conflict', 'OTHER_SET', `${kind} ${name} does not belong to set ${set}, so it stays.`);
}

import type { Change, ChangeOf, Part } from './changes.js';

/** A change of one kind is its own only part. */
export const partsOf = (change: Change): Part[] => (change.type === 'combined' ? change.changes : [change]);

/** Finds the first part that has one of these types. */
export function partOf<Type extends Part['type']>(
  change: Change | undefined,
  ...types: Type[]
): ChangeOf<Type> | undefined {
  const isWanted = (part: Part): part is Part & ChangeOf<Type> => types.some((type) => type === part.type);
  return change && partsOf(change).find(isWanted);
}

/** Makes one change of the parts, if there are any. */
export const combine = (parts: Part[]): Change | undefined =>
  parts.length > 1 ? { type: 'combined', changes: parts } : parts[0];

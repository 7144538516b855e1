import { at, differs, isObject, itemsOf, keysOf, UNKNOWN } from './values.js';

const hasMark = (marks: unknown): boolean =>
  marks === true || (typeof marks === 'object' && marks !== null && Object.values(marks).some(hasMark));

/** Puts `UNKNOWN` wherever the plan's `after_unknown` has a mark. */
export function withUnknowns(value: unknown, marks: unknown): unknown {
  if (marks === true) return UNKNOWN;
  if (!hasMark(marks)) return value;
  const inner = (step: string | number): unknown => withUnknowns(at(value, step), at(marks, step));
  if (Array.isArray(marks))
    return Array.from({ length: Math.max(marks.length, itemsOf(value).length) }, (_, index) => inner(index));
  return Object.fromEntries(keysOf(value, marks).map((key) => [key, inner(key)]));
}

/**
 * Rancher's provider rewrites its nested blocks while it plans, and an unknown value in them comes out blank or as it
 * was. The source still shows that it refers to something unknown.
 */
export function withHiddenUnknowns(
  before: unknown,
  after: unknown,
  expression: unknown,
  isUnknown: (reference: string) => boolean,
): unknown {
  if (expression === undefined) return after;
  const references = at(expression, 'references');
  if (Array.isArray(references)) {
    const mayHide = !differs(undefined, after) || !differs(before, after);
    return mayHide && references.map(String).some(isUnknown) ? UNKNOWN : after;
  }
  const inner = (step: string | number): unknown =>
    withHiddenUnknowns(at(before, step), at(after, step), at(expression, step), isUnknown);
  if (Array.isArray(after)) return after.map((_, index) => inner(index));
  return isObject(after) ? Object.fromEntries(keysOf(after).map((key) => [key, inner(key)])) : after;
}

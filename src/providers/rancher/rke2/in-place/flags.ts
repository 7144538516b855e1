import type { ChangeOf } from '../../../../contract/changes.js';
import { parseFlag } from '../../../../contract/node-changes.js';

export type FlagChange = Pick<ChangeOf<'kubelet-args'>, 'set' | 'remove'>;

export const nameOf = (item: string): string => parseFlag(item).name;

/** Rancher takes a plain string as one argument, and drops a value of any other type. */
export function listOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(String);
  return typeof value === 'string' && value !== '' ? [value] : [];
}

export const sameList = (a: string[], b: string[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

export const showList = (list: string[]): string => list.join(' ') || 'no flags';

/** Of a name that is given twice, the kubelet takes the last. */
export const valuesOf = (list: string[]): Map<string, string> =>
  new Map(list.map(parseFlag).map(({ name, value }) => [name, value]));

/** An item that stays keeps its place and its spelling, since any difference restarts the node. */
export function applyFlags(list: string[], { set = [], remove = [] }: FlagChange): string[] {
  let result = list.filter((item) => !remove.includes(nameOf(item)));
  for (const wanted of set) {
    const { name, value } = parseFlag(wanted);
    const first = result.findIndex((item) => nameOf(item) === name);
    if (first < 0) result.push(wanted);
    else if (result.map(parseFlag).some((flag) => flag.name === name && flag.value !== value))
      result = result.flatMap((item, index) => (index === first ? [wanted] : nameOf(item) === name ? [] : [item]));
  }
  return result;
}

/** The change that turns one list into the other. */
export function flagsBetween(from: string[], to: string[]): Required<FlagChange> {
  const [before, after] = [valuesOf(from), valuesOf(to)];
  return {
    set: [...after].filter(([name, value]) => before.get(name) !== value).map((pair) => pair.join('=')),
    remove: [...before.keys()].filter((name) => !after.has(name)),
  };
}

/** Rancher's UI splits a string into single characters where it expects a list. */
export const isShredded = (list: string[]): boolean => list.filter((item) => [...item].length === 1).length >= 3;

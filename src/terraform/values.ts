import { canonicalJson } from '../platform/json.js';

/** Stands for a value that is not known until the apply. */
export const UNKNOWN = Symbol('unknown');

export type Path = (string | number)[];

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Whatever lies inside an unknown value is unknown too. */
export function at(value: unknown, ...path: Path): unknown {
  return path.reduce<unknown>((holder, step) => {
    if (typeof holder !== 'object' || holder === null) return holder === UNKNOWN ? UNKNOWN : undefined;
    return Object.hasOwn(holder, step) ? (holder as Record<string | number, unknown>)[step] : undefined;
  }, value);
}

export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const keysOf = (...values: unknown[]): string[] => [
  ...new Set(values.flatMap((value) => (isObject(value) ? Object.keys(value) : []))),
];

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'number' || (typeof value === 'string' && value !== '') ? String(value) : undefined;

export const textMap = (value: unknown): Record<string, string> =>
  Object.fromEntries(keysOf(value).map((key) => [key, textOf(at(value, key)) ?? '']));

export const holdsUnknown = (value: unknown): boolean =>
  value === UNKNOWN || (typeof value === 'object' && value !== null && Object.values(value).some(holdsUnknown));

function withoutBlanks(value: unknown): unknown {
  if (value === UNKNOWN) return '\0';
  if (typeof value !== 'object' || value === null) return value || undefined;
  const kept = Object.entries(value)
    .map(([key, item]) => [key, withoutBlanks(item)] as const)
    .filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** Any update turns nulls into "", 0, false, {} or [], and the providers send those alike. */
export const differs = (before: unknown, after: unknown): boolean =>
  before !== after && canonicalJson(withoutBlanks(before)) !== canonicalJson(withoutBlanks(after));

/** Spells a path as `ignore_changes` takes it. */
export const spell = (path: Path): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .slice(1);

export const listed = (names: string[]): string =>
  names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : (names[0] ?? '');

/** Compares the numbers of two versions, as far as both have them. */
export function isOlder(version: string, than: string): boolean {
  const [ours = [], theirs = []] = [version, than].map((text) => text.match(/\d+/g)?.map(Number));
  const index = ours.findIndex((number, place) => number !== theirs[place]);
  return (ours[index] ?? Infinity) < (theirs[index] ?? -Infinity);
}

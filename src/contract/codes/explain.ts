import { DroverError, type ErrorKind } from '../errors.js';
import { shown } from '../fields.js';
import { nearest } from '../nearest.js';
import type { Entry } from './entry.js';
import { SUBJECTS } from './table.js';

export type Explanation = { code: string } & Entry;

const ENTRIES = new Map(Object.values(SUBJECTS).flatMap((entries) => Object.entries<Entry>(entries)));

/** Finds a code's entry in any letter case, or throws an error of that kind which offers the nearest code. */
export function explain(given: string, kind: ErrorKind): Explanation {
  const code = given.toUpperCase();
  const entry = ENTRIES.get(code);
  if (entry) return { code, ...entry };
  const meant = nearest(given, [...ENTRIES.keys()]);
  const advice = meant ? `Did you mean ${meant}?` : 'docs/reference/codes.md lists them all.';
  throw new DroverError(kind, 'UNKNOWN_CODE', `There is no code ${shown(given)}. ${advice}`);
}

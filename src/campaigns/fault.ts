import { DroverError, messageOf } from '../contract/errors.js';
import type { KnownProblem } from '../contract/problem.js';
import { redact } from '../platform/secrets.js';

/** Describes an error of a campaign or a schedule. A database outage is rethrown, so that the reconcile runs again. */
export function problemOf(error: unknown, hint: string): KnownProblem {
  if (!(error instanceof DroverError)) {
    const message = `Drover had an internal error: ${redact(messageOf(error))}`;
    return { code: 'INTERNAL_ERROR', message, hint: `Report it with the server's log. ${hint}`.trim() };
  }
  if (error.kind === 'unavailable') throw error;
  return { code: error.code, message: error.message, hint };
}

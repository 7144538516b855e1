import { DroverError, messageOf } from '../contract/errors.js';
import type { Problem } from '../contract/problem.js';
import { redact } from '../platform/secrets.js';

/** What a campaign or a schedule shows for an error. An outage of the database is thrown on, so that the pass runs again. */
export function problemOf(error: unknown, hint: string): Problem {
  if (!(error instanceof DroverError)) {
    const message = `Drover met a fault of its own: ${redact(messageOf(error))}`;
    return { code: 'INTERNAL_ERROR', message, hint: `Report it with the server's log. ${hint}`.trim() };
  }
  if (error.kind === 'unavailable') throw error;
  return { code: error.code, message: error.message, hint };
}

import express, { type RequestHandler } from 'express';
import { DroverError, messageOf } from '../../contract/errors.js';

const LARGEST_BODY_BYTES = 256 * 1024;

// Every body is JSON, so a missing or wrong Content-Type, as curl sends by default, is no reason to refuse.
const parse = express.json({ limit: LARGEST_BODY_BYTES, type: () => true });

function explain(error: unknown): DroverError {
  return (error as { status?: number }).status === 413
    ? new DroverError(
        'too-large',
        'BODY_TOO_LARGE',
        `The body is larger than the limit of ${LARGEST_BODY_BYTES / 1024} KiB.`,
      )
    : new DroverError('unreadable', 'UNREADABLE_BODY', `The body is not JSON: ${messageOf(error)}.`);
}

export const readJsonBody: RequestHandler = (request, response, next) => {
  if (request.url.includes('%00'))
    return next(new DroverError('unreadable', 'UNREADABLE_REQUEST', 'The URL holds a NUL character.'));
  parse(request, response, (error?: unknown) => next(error ? explain(error) : undefined));
};

import type { IncomingMessage } from 'node:http';
import express, { type RequestHandler } from 'express';
import { DroverError, messageOf } from '../../contract/errors.js';
import { shown } from '../../contract/fields.js';

export const LARGEST_BODY_BYTES = 256 * 1024;
const DEEPEST_NESTING = 64;

const texts = new WeakMap<IncomingMessage, string>();

// Every body is JSON, so a missing or wrong Content-Type, as curl sends by default, is no reason to refuse.
const parse = express.json({
  limit: LARGEST_BODY_BYTES,
  type: () => true,
  verify: (request, _response, bytes, encoding) => {
    if (encoding === 'utf-8') texts.set(request, bytes.toString());
  },
});

/** `JSON.parse` keeps only the last value of a key that an object repeats. The text must be valid JSON. */
function refuseRepeatedKey(json = ''): DroverError | undefined {
  const objects: Set<string>[] = [];
  for (const [token, quoted = '', colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') objects.push(new Set());
    if (token === '}') objects.pop();
    if (!colon) continue;
    const key = JSON.parse(quoted) as string;
    if (objects.at(-1)?.has(key))
      return new DroverError('unreadable', 'UNREADABLE_BODY', `The field ${shown(key)} is given twice. Remove one.`);
    objects.at(-1)?.add(key);
  }
  return undefined;
}

/** Goes level by level, since recursion is what a deep body would overflow. */
function refuseDeepNesting(body: unknown): DroverError | undefined {
  const isCollection = (value: unknown): value is Record<string, unknown> =>
    typeof value === 'object' && value !== null;
  let level = [body].filter(isCollection);
  for (let depth = 0; depth < DEEPEST_NESTING && level.length > 0; depth += 1)
    level = level.flatMap((collection) => Object.values(collection)).filter(isCollection);
  if (level.length === 0) return undefined;
  const message = `The body is nested deeper than the limit of ${DEEPEST_NESTING} levels.`;
  return new DroverError('invalid', 'INVALID_INPUT', message, { errors: [{ pointer: '', message }] });
}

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
  parse(request, response, (error?: unknown) =>
    next(error ? explain(error) : (refuseDeepNesting(request.body) ?? refuseRepeatedKey(texts.get(request)))),
  );
};

import type { Code } from './codes/table.js';
import type { FieldError, Finding } from './problem.js';

export type ErrorKind =
  | 'unreadable'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'too-large'
  | 'invalid'
  | 'throttled'
  | 'provider'
  | 'unavailable';

/** This is an expected failure with a message for people. Only the HTTP layer turns `kind` into a status. */
export class DroverError extends Error {
  constructor(
    readonly kind: ErrorKind,
    readonly code: Code,
    message: string,
    readonly details: { errors?: FieldError[]; findings?: Finding[]; retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}

export function invalidField(code: Code, pointer: string, message: string): DroverError {
  return new DroverError('invalid', code, `${pointer.slice(1).replaceAll('/', '.')}: ${message}`, {
    errors: [{ pointer, message }],
  });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

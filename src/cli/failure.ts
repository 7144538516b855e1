import { DroverError, messageOf } from '../contract/errors.js';
import type { ProblemDocument } from '../contract/problem.js';
import { printJson, tell } from './output.js';

export const EXIT = { done: 0, failed: 1, refused: 2, unsuccessful: 3 } as const;

/** The server's answer to a request that failed. */
export class ApiError extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.detail);
  }
}

export const refusedInput = (message: string): DroverError => new DroverError('invalid', 'INVALID_INPUT', message);

/** Tells the user, and returns the exit status. */
export function report(error: unknown, json: boolean): number {
  tell(`Error: ${messageOf(error)}`);
  if (error instanceof ApiError) {
    if (json) printJson(error.problem);
    return [400, 404, 409, 413, 422].includes(error.problem.status) ? EXIT.refused : EXIT.failed;
  }
  return error instanceof DroverError && ['invalid', 'unreadable', 'too-large'].includes(error.kind)
    ? EXIT.refused
    : EXIT.failed;
}

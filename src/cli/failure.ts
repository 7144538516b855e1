import { DroverError, messageOf } from '../contract/errors.js';
import type { ProblemDocument } from '../contract/problem.js';
import { paragraphs, printJson, tell } from './output.js';
import { renderFindings } from './render-parts.js';

export const EXIT = { done: 0, failed: 1, refused: 2, unsuccessful: 3 } as const;

const MEANINGS: Record<keyof typeof EXIT, string> = {
  done: 'The command did what was asked.',
  failed:
    'A failure that has no other status: no server, a refused token, a "no" at the question, Ctrl-C while watching, or a fault that `doctor`, `audit verify` or `rebuild` found.',
  refused: 'The input was refused, or the plan is blocked.',
  unsuccessful: 'The awaited work halted or did not end as `succeeded`, or `check` or `drift` found something.',
};

/** Each exit status with its meaning, for the help and the reference. */
export const EXIT_STATUSES = Object.entries(EXIT).map(([name, status]): [string, string] => [
  String(status),
  MEANINGS[name as keyof typeof EXIT],
]);

/** Carries the server's answer to a request that failed. */
export class ApiError extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.detail);
  }
}

export const refusedInput = (message: string): DroverError => new DroverError('invalid', 'INVALID_INPUT', message);

function isRefusal(error: unknown): boolean {
  if (error instanceof ApiError) return [400, 404, 409, 413, 422].includes(error.problem.status);
  return error instanceof DroverError && ['invalid', 'unreadable', 'too-large'].includes(error.kind);
}

function explain(error: unknown): string[] {
  if (!(error instanceof ApiError))
    return messageOf(error)
      .split('\n')
      .map((line) => `Error: ${line}`);
  const { findings } = error.problem;
  if (findings?.length)
    return paragraphs(renderFindings(findings), ['Error: The plan is blocked, so it did not start.']);
  const advice =
    error.problem.status === 401 ? ['Put a token in DROVER_TOKEN, or unset it and run "drover login".'] : [];
  return [`Error: ${error.message}`, ...advice];
}

/** A failure of the CLI's own has the `code` and `detail` of a problem document, so that scripts read both alike. */
export function reportAsJson(error: unknown): void {
  if (error instanceof ApiError) printJson(error.problem);
  else if (error instanceof DroverError) printJson({ code: error.code, detail: error.message, ...error.details });
  else printJson({ code: 'FAILED', detail: messageOf(error) });
}

/** Tells the user, and returns the exit status. */
export function report(error: unknown, json: boolean): number {
  tell(...explain(error));
  if (json) reportAsJson(error);
  return isRefusal(error) ? EXIT.refused : EXIT.failed;
}

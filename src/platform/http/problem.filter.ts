import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { Response } from 'express';
import { pathOfCode } from '../../contract/codes/path.js';
import { DroverError, type ErrorKind } from '../../contract/errors.js';
import type { ProblemDocument } from '../../contract/problem.js';
import type { Log } from '../log.js';
import { redact } from '../secrets.js';

const STATUS: Record<ErrorKind, number> = {
  unreadable: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  invalid: 422,
  throttled: 429,
  provider: 502,
  unavailable: 503,
};

function expected(error: unknown): DroverError | undefined {
  if (error instanceof DroverError) return error;
  if (!(error instanceof HttpException) || error.getStatus() >= 500) return undefined;
  return error.getStatus() === 404
    ? new DroverError('not-found', 'NO_SUCH_ROUTE', `${error.message}. The routes are listed at /docs.`)
    : new DroverError('unreadable', 'UNREADABLE_REQUEST', error.message);
}

/** Every failure leaves as an RFC 9457 problem document. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<Response>();
    const error = expected(thrown);
    if (!error || (error.kind === 'unavailable' && error.code !== 'SHUTTING_DOWN'))
      this.log.error({ err: thrown }, 'A request failed');
    if (response.headersSent) return void response.end();
    const status = error ? STATUS[error.kind] : 500;
    const { retryAfterMs, ...details } = error?.details ?? {};
    const code = error?.code ?? 'INTERNAL_ERROR';
    const problem: ProblemDocument = {
      type: 'about:blank',
      title: STATUS_CODES[status] ?? 'Error',
      status,
      code,
      detail: error?.message ?? "Drover met a fault of its own. The server's log has the cause.",
      documentation: pathOfCode(code),
      ...details,
    };
    if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
    if (retryAfterMs !== undefined) response.setHeader('Retry-After', Math.ceil(retryAfterMs / 1000));
    response
      .status(status)
      .type('application/problem+json')
      .send(redact(JSON.stringify(problem)));
  }
}

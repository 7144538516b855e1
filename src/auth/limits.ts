import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { DroverError } from '../contract/errors.js';
import type { Actor } from '../contract/event.js';
import { Log } from '../platform/log.js';
import { Runtime } from '../platform/runtime.js';
import { badSetting, type Env, variable } from '../platform/settings.js';

const MINUTE_S = 60;
const FAILED_LOGINS = 100;
const REQUESTS = 30_000;

function requestLimit(env: Env): number {
  const value = variable(env, 'DROVER_RATE_LIMIT') ?? String(REQUESTS);
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw badSetting(
    'DROVER_RATE_LIMIT',
    `is "${value}", but must be a number of requests a minute, such as ${REQUESTS}`,
  );
}

/** Undefined while the key is within its limit. */
const excess = (limiter: RateLimiterMemory, key: string): Promise<RateLimiterRes | undefined> =>
  limiter.consume(key).then(
    () => undefined,
    (over: RateLimiterRes) => over,
  );

/** Counted per minute, in each process. */
@Injectable()
export class Limits {
  private readonly failures = new RateLimiterMemory({ points: FAILED_LOGINS, duration: MINUTE_S });
  private readonly requests: RateLimiterMemory;

  constructor(
    { settings }: Runtime,
    private readonly log: Log,
  ) {
    this.requests = new RateLimiterMemory({ points: requestLimit(settings.env), duration: MINUTE_S });
  }

  /** This limit counts only tokens that were refused, so that a flood never locks out a valid one. */
  async countFailedLogin(address: string): Promise<void> {
    const over = await excess(this.failures, address);
    if (!over) return;
    const message = `More than ${FAILED_LOGINS} failed logins in a minute came from ${address}. A valid token still works.`;
    if (over.consumedPoints === FAILED_LOGINS + 1) this.log.warn({ address }, message);
    throw new DroverError('throttled', 'TOO_MANY_FAILED_LOGINS', message, { retryAfterMs: over.msBeforeNext });
  }

  async countRequest({ type, name }: Actor): Promise<void> {
    const over = await excess(this.requests, `${type}:${name}`);
    if (!over) return;
    const message = `${name} has passed the limit of ${this.requests.points} requests a minute. Slow down, or raise DROVER_RATE_LIMIT.`;
    throw new DroverError('throttled', 'TOO_MANY_REQUESTS', message, { retryAfterMs: over.msBeforeNext });
  }
}

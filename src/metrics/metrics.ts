import { Injectable } from '@nestjs/common';
import type { RequestHandler } from 'express';
import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import type { Transport } from '../platform/transport.js';
import { defined } from './definitions.js';

const SECONDS = [0.005, 0.025, 0.1, 0.5, 2, 10];

/** What this process has done. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();
  readonly events = new Counter({
    ...defined<'counter'>('drover_events_total'),
    registers: [this.registry],
  });
  private readonly answered = new Histogram({
    ...defined<'histogram'>('drover_http_request_duration_seconds'),
    buckets: SECONDS,
    registers: [this.registry],
  });
  private readonly sent = new Histogram({
    ...defined<'histogram'>('drover_outbound_request_duration_seconds'),
    buckets: SECONDS,
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  readonly timeRequest: RequestHandler = (request, response, next) => {
    const stop = this.answered.startTimer();
    response.once('finish', () => {
      const route = (request.route as { path?: unknown } | undefined)?.path;
      const labels =
        typeof route === 'string' ? { method: request.method, route } : { method: 'other', route: 'other' };
      stop({ ...labels, status: response.statusCode });
    });
    next();
  };

  timed(transport: Transport): Transport {
    return async (request) => {
      const stop = this.sent.startTimer();
      let outcome = 'no_answer';
      try {
        const answer = await transport(request);
        outcome = answer.status === 429 ? 'throttled' : `${Math.floor(answer.status / 100)}xx`;
        return answer;
      } finally {
        stop({ outcome });
      }
    };
  }
}

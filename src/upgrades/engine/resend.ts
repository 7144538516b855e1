import type { KnownProblem } from '../../contract/problem.js';
import { backoffMs } from '../../platform/clock.js';
import { mayHaveLanded, type Request } from '../../providers/port/index.js';
import type { SentRecord } from '../domain/state.js';

export type Resend = { is: 'due'; at: number; why: string } | { is: 'never' } | { is: 'failed'; problem: KnownProblem };

/** A request that left just before its deadline can take this long to arrive. */
const IN_FLIGHT_MS = 5000;

/** Says when a write that shows no effect yet may be sent, given the earlier tries with the same key. */
export function whenToSend(request: Request, sent: SentRecord[], retries: number, now: number): Resend {
  const tries = sent.filter(({ key, retried }) => key === request.key && !retried);
  const last = tries.at(-1);
  if (!last) return { is: 'due', at: now, why: '' };
  if (tries.some(({ outcome }) => outcome === 'accepted')) return { is: 'never' };
  const lagMs = request.repeatable === true ? 0 : request.repeatable.lagMs;

  if (!last.settled) {
    const at = last.notAfter + IN_FLIGHT_MS + lagMs;
    if (request.repeatable === true || now < at) return { is: 'due', at, why: 'its outcome is not known' };
    const message = `"${request.summary}" may or may not have been sent, and shows no effect. Sending it twice would do harm.`;
    return {
      is: 'failed',
      problem: {
        code: 'WRITE_UNCERTAIN',
        message,
        hint: 'Check at the provider that nothing is under way, then retry to send it.',
      },
    };
  }

  const { at, outcome } = last.settled;
  const why = 'detail' in outcome ? outcome.detail : '';
  const backoff = at + backoffMs(tries.length, 2000, 120_000);
  switch (outcome.is) {
    case 'stale':
      return { is: 'due', at: tries.length < 3 ? at : at + backoffMs(tries.length - 2, 250, 30_000), why };
    case 'deferred':
      return { is: 'due', at: at + Math.max(outcome.retryAfterMs ?? 0, backoffMs(tries.length, 500, 60_000)), why };
    case 'refused': {
      // After a write that may have landed, a refusal may only mean that it did land. So only the step's deadline ends the tries.
      if (tries.some(mayHaveLanded)) return { is: 'due', at: backoff + lagMs, why };
      const refusals = sent.filter((one) => one.outcome === 'refused' && !one.retried).length;
      if (!outcome.final && refusals <= retries) return { is: 'due', at: backoff, why };
      const message = `The provider refused "${request.summary}": ${why}`;
      return {
        is: 'failed',
        problem: { code: 'REQUEST_REFUSED', message, hint: 'Fix what the provider names, then retry.' },
      };
    }
    default:
      return { is: 'due', at: lagMs > 0 ? Math.max(at, last.notAfter) + lagMs : backoff + 3000, why };
  }
}

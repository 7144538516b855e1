import { z } from 'zod';
import { parseJson, sha256 } from '../../../platform/json.js';
import { redact } from '../../../platform/secrets.js';
import { succeeded, type Transport, TransportError } from '../../../platform/transport.js';
import type { Hook } from './hook.js';

const LONGEST_MESSAGE = 300;

const answerSchema = z.object({ verdict: z.enum(['go', 'wait', 'fail']), message: z.string().catch('') });

/** `down` is anything but a clear answer. */
export interface HookAnswer {
  verdict: 'go' | 'wait' | 'fail' | 'down';
  message: string;
}

/** The text comes from outside and goes into events, so it is cut short and loses secrets and control characters. */
const tame = (text: string): string =>
  redact(text)
    .slice(0, LONGEST_MESSAGE)
    .replace(/[\p{Cc}\p{Surrogate}]+/gu, ' ')
    .trim()
    .replace(/\.$/, '');

export async function callHook(hook: Hook, question: object, transport: Transport, now: number): Promise<HookAnswer> {
  // Each call is a new question, so a receiver that drops repeated ids must not drop it.
  const id = `hook_${sha256(JSON.stringify([hook.name, question, now])).slice(0, 24)}`;
  try {
    const answer = await transport({ ...hook.signer.request(hook.url, id, question, now), timeoutMs: hook.timeoutMs });
    if (!succeeded(answer)) return { verdict: 'down', message: `HTTP ${answer.status}` };
    const { data } = answerSchema.safeParse(parseJson(answer.body));
    return data
      ? { verdict: data.verdict, message: tame(data.message) }
      : { verdict: 'down', message: 'its body is not JSON with a "verdict" of go, wait or fail' };
  } catch (error) {
    if (!(error instanceof TransportError)) throw error;
    return { verdict: 'down', message: tame(error.message) };
  }
}

import { z } from 'zod';
import { parseJson, sha256 } from '../../../platform/json.js';
import { outsideText } from '../../../platform/outside-text.js';
import { succeeded, type Transport, TransportError } from '../../../platform/transport.js';
import type { Hook } from './hook.js';

const answerSchema = z.object({ verdict: z.enum(['go', 'wait', 'fail']), message: z.string().catch('') });

/** `down` is anything but a clear answer. */
export interface HookAnswer {
  verdict: 'go' | 'wait' | 'fail' | 'down';
  message: string;
}

export async function callHook(hook: Hook, question: object, transport: Transport, now: number): Promise<HookAnswer> {
  // Each call is a new question, so a receiver that drops repeated ids must not drop it.
  const id = `hook_${sha256(JSON.stringify([hook.name, question, now])).slice(0, 24)}`;
  try {
    const answer = await transport({
      ...hook.signer.request(hook.url, id, question, now),
      tls: hook.tls,
      timeoutMs: hook.timeoutMs,
    });
    if (!succeeded(answer)) return { verdict: 'down', message: `HTTP ${answer.status}` };
    const { data } = answerSchema.safeParse(parseJson(answer.body));
    return data
      ? { verdict: data.verdict, message: outsideText(data.message) }
      : { verdict: 'down', message: 'its body is not JSON with a "verdict" of go, wait or fail' };
  } catch (error) {
    if (!(error instanceof TransportError)) throw error;
    return { verdict: 'down', message: outsideText(error.message) };
  }
}

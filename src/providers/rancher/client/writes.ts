import { z } from 'zod';
import { reasonOf } from '../../../kubernetes/client.js';
import { parseJson } from '../../../platform/json.js';
import { type HttpAnswer, retryAfterMs, succeeded } from '../../../platform/transport.js';
import type { Outcome } from '../../port/index.js';

export type PatchOperation =
  { op: 'test' | 'add' | 'replace'; path: string; value: unknown } | { op: 'remove'; path: string };

/** One request to a Kubernetes API behind Rancher. It becomes an event, so it holds no secret. */
export interface ApiWrite {
  method: 'PATCH' | 'POST' | 'PUT';
  /** The path in the Kubernetes API, without a query. */
  path: string;
  /** The id of a downstream cluster. Without it the request goes to the management cluster. */
  downstream?: string;
  patchType?: 'merge' | 'json';
  body: unknown;
}

/** Requests that are independent of each other, recorded as one write. */
export interface ApiWrites {
  each: ApiWrite[];
}

/** Builds a JSON pointer from its keys. */
export const pointer = (...keys: (string | number)[]): string =>
  keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

/** Use this only for maps, since a merge patch replaces a whole list. */
export const mergePatch = (path: string, body: object): ApiWrite => ({
  method: 'PATCH',
  path,
  patchType: 'merge',
  body,
});

export const jsonPatch = (path: string, operations: PatchOperation[]): ApiWrite => ({
  method: 'PATCH',
  path,
  patchType: 'json',
  body: operations,
});

/** Null removes an annotation. */
export const annotate = (path: string, annotations: Record<string, string | null>): ApiWrite =>
  mergePatch(path, { metadata: { annotations } });

const statusSchema = z.object({ message: z.string() });

/** A failed `test`, or a path that is gone, is a 422 that names no field. A schema or a webhook names its cause. */
function guardFailed(answer: HttpAnswer): boolean {
  const message = statusSchema.safeParse(parseJson(answer.body)).data?.message ?? '';
  return /^the server rejected our request|^testing value .* failed|operation does not apply/.test(message);
}

export function outcomeOf({ patchType }: ApiWrite, answer: HttpAnswer, now: number): Outcome {
  if (succeeded(answer)) return { is: 'accepted' };
  const { status } = answer;
  const detail = reasonOf(answer);
  if (status === 409 || status === 404) return { is: 'stale', detail };
  if (status === 422 && patchType === 'json' && guardFailed(answer))
    return { is: 'stale', detail: 'the object has changed since it was read' };
  if (status === 429) return { is: 'deferred', detail, retryAfterMs: retryAfterMs(answer, now) };
  if (status >= 500 || status === 408) return { is: 'unknown', detail };
  return { is: 'refused', detail, final: status !== 401 };
}

import { reasonOf } from '../../../kubernetes/client.js';
import { parseJson } from '../../../platform/json.js';
import { type HttpAnswer, retryAfterMs, succeeded } from '../../../platform/transport.js';
import type { Outcome } from '../../port/index.js';

export type PatchOperation =
  { op: 'test' | 'add' | 'replace'; path: string; value: unknown } | { op: 'remove'; path: string };

/** One request to a Kubernetes API behind Rancher. It becomes an event, so it holds no secret. */
export interface ApiWrite {
  method: 'PATCH' | 'POST' | 'PUT';
  /** As the Kubernetes API names it, without a query. */
  path: string;
  /** The id of a downstream cluster. Absent: the management cluster. */
  downstream?: string;
  patchType?: 'merge' | 'json';
  body: unknown;
}

/** A JSON pointer from its keys. */
export const pointer = (...keys: (string | number)[]): string =>
  keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

/** For maps alone: it replaces a list whole. */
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

/** A failed `test`, or a path that is gone, is a 422 that names no field. A schema or a webhook names its cause. */
function guardFailed(answer: HttpAnswer): boolean {
  const { message = '' } = (parseJson(answer.body) ?? {}) as { message?: string };
  return /^the server rejected our request|^testing value .* failed|operation does not apply/.test(String(message));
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

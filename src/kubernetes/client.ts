import { messageOf } from '../contract/errors.js';
import { parseJson } from '../platform/json.js';
import { redact } from '../platform/secrets.js';
import {
  type HttpAnswer,
  type HttpRequest,
  MAX_PROVIDER_ANSWER_BYTES,
  succeeded,
  type Tls,
  type Transport,
} from '../platform/transport.js';
import type { DisruptionBudget, KubeNode, Pod } from './objects.js';

export interface KubernetesAccess {
  /** The URL may include a path, as it does behind Rancher's proxy. */
  server: string;
  token?: string;
  tls?: Tls;
}

export class KubernetesError extends Error {
  constructor(
    message: string,
    /** The status is undefined when no answer came. */
    readonly status?: number,
  ) {
    super(redact(message));
  }
}

const PAGE_SIZE = 500;

/** Gives the message of a Status object, or the HTTP status if a proxy answered instead. */
export function reasonOf(answer: HttpAnswer): string {
  const { message } = (parseJson(answer.body) ?? {}) as { message?: unknown };
  return redact(typeof message === 'string' ? message : `HTTP ${answer.status}`).slice(0, 300);
}

export class KubernetesClient {
  constructor(
    private readonly transport: Transport,
    private readonly access: KubernetesAccess,
  ) {}

  /** Sends one request and gives the answer, whatever its status. Throws `TransportError` when no answer came. */
  request(
    method: HttpRequest['method'],
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<HttpAnswer> {
    const { server, token, tls } = this.access;
    return this.transport({
      method,
      url: server + path,
      tls,
      maxBytes: MAX_PROVIDER_ANSWER_BYTES,
      headers: {
        accept: 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  }

  async text(path: string, headers?: Record<string, string>): Promise<string> {
    const answer = await this.request('GET', path, undefined, headers).catch((error: unknown) => {
      throw new KubernetesError(messageOf(error));
    });
    if (!succeeded(answer)) throw new KubernetesError(reasonOf(answer), answer.status);
    return answer.body;
  }

  async get<Value>(path: string, headers?: Record<string, string>): Promise<Value> {
    const value = parseJson(await this.text(path, headers));
    if (!value || typeof value !== 'object') throw new KubernetesError(`the answer to ${path} is not JSON`);
    return value as Value;
  }

  async list<Item>(
    path: string,
    query: Record<string, string> = {},
    headers?: Record<string, string>,
  ): Promise<Item[]> {
    const items: Item[] = [];
    let next: string | undefined;
    do {
      const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE), ...(next && { continue: next }) });
      const page = await this.get<{ items?: Item[] | null; metadata?: { continue?: string } }>(
        `${path}?${search.toString()}`,
        headers,
      );
      // Reading an odd answer as an empty list would make a node look drained.
      if (page.items === undefined) throw new KubernetesError(`the answer to ${path} is not a list`);
      items.push(...(page.items ?? []));
      next = page.metadata?.continue;
    } while (next);
    return items;
  }

  nodes(): Promise<KubeNode[]> {
    return this.list('/api/v1/nodes');
  }

  pods(onNode?: string): Promise<Pod[]> {
    return this.list('/api/v1/pods', onNode === undefined ? {} : { fieldSelector: `spec.nodeName=${onNode}` });
  }

  budgets(): Promise<DisruptionBudget[]> {
    return this.list('/apis/policy/v1/poddisruptionbudgets');
  }
}

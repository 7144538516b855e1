import { z } from 'zod';
import { messageOf } from '../contract/errors.js';
import { compiled } from '../platform/compiled.js';
import { parseJson } from '../platform/json.js';
import { redact } from '../platform/secrets.js';
import {
  type HttpAnswer,
  type HttpRequest,
  MAX_PROVIDER_ANSWER_BYTES,
  MIB,
  succeeded,
  type Tls,
  type Transport,
} from '../platform/transport.js';
import { anyObject, faultIn, text, wire } from '../platform/wire.js';
import { budgetSchema, type DisruptionBudget, type KubeNode, nodeSchema, type Pod, podSchema } from './objects.js';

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

export const NODES = '/api/v1/nodes';

const PAGE_SIZE = 500;
/** The limits of one list over all its pages. Kubernetes supports 150,000 pods, which are 300 pages. */
const MAX_LIST_PAGES = 2000;
const MAX_LIST_BYTES = 1024 * MIB;

interface Page<Item> {
  items: Item[];
  next: string | undefined;
  /** A watch can go on from here. */
  resourceVersion?: string;
}

// Reading an answer without `items` as an empty list would make a node look drained. Go writes an empty list as null.
const pageSchema = wire(
  { metadata: wire({ continue: text, resourceVersion: text }) },
  { items: z.array(z.unknown()).nullable() },
).transform(({ items, metadata }): Page<unknown> => ({
  items: items ?? [],
  next: metadata?.continue,
  resourceVersion: metadata?.resourceVersion,
}));

function parse<Value>(schema: z.ZodType<Value>, value: unknown, path: string): Value {
  const what = `the answer to ${path.split('?')[0]}`;
  if (value === undefined) throw new KubernetesError(`${what} is not JSON`);
  const parsed = compiled(schema).safeParse(value);
  if (!parsed.success) throw new KubernetesError(`${what} is malformed at ${faultIn(parsed.error)}`);
  return parsed.data;
}

/** Gives the message of a Status object, or the HTTP status if a proxy answered instead. */
export function reasonOf(answer: HttpAnswer): string {
  const { message } = (parseJson(answer.body) ?? {}) as { message?: unknown };
  return redact(typeof message === 'string' ? message : `HTTP ${answer.status}`).slice(0, 300);
}

export class KubernetesClient {
  constructor(
    private readonly transport: Transport,
    private readonly access: KubernetesAccess,
    private readonly answers?: Map<z.ZodType, Map<string, Promise<unknown>>>,
  ) {}

  /** A client for one reconcile. It makes each `get` and `list` once, however many steps ask for the same. */
  remembering(): KubernetesClient {
    return new KubernetesClient(this.transport, this.access, new Map());
  }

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

  /** An answer that does not fit the schema is a `KubernetesError`, as if none had come. */
  get(path: string): Promise<object>;
  get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value>;
  get(path: string, schema: z.ZodType = anyObject): Promise<unknown> {
    return this.once(schema, path, async () => parse(schema, parseJson(await this.text(path)), path));
  }

  list<Item>(
    path: string,
    itemSchema: z.ZodType<Item>,
    query: Record<string, string> = {},
    headers?: Record<string, string>,
  ): Promise<Item[]> {
    return this.once(itemSchema, JSON.stringify([path, query, headers]), () =>
      this.pages(path, pageSchema, itemSchema, { ...query, limit: String(PAGE_SIZE) }, headers),
    );
  }

  versionedList<Item>(path: string, itemSchema: z.ZodType<Item>): Promise<Page<Item>> {
    return this.joinPages(path, pageSchema, itemSchema, { limit: String(PAGE_SIZE) });
  }

  async pages<Item>(
    path: string,
    schema: z.ZodType<Page<unknown>>,
    itemSchema: z.ZodType<Item>,
    query: Record<string, string> = {},
    headers?: Record<string, string>,
  ): Promise<Item[]> {
    return (await this.joinPages(path, schema, itemSchema, query, headers)).items;
  }

  /** Reads a list to its end, by sending each page's token back as `continue`. */
  private async joinPages<Item>(
    path: string,
    schema: z.ZodType<Page<unknown>>,
    itemSchema: z.ZodType<Item>,
    query: Record<string, string>,
    headers?: Record<string, string>,
  ): Promise<Page<Item>> {
    const items: Item[] = [];
    const tokens = new Set<string>();
    let next: string | undefined;
    for (let size = 0; tokens.size < MAX_LIST_PAGES && size < MAX_LIST_BYTES;) {
      const search = new URLSearchParams({ ...query, ...(next && { continue: next }) }).toString();
      const body = await this.text(search ? `${path}?${search}` : path, headers);
      size += body.length;
      const page = parse(schema, parseJson(body), path);
      for (const item of page.items) items.push(parse(itemSchema, item, path));
      next = page.next;
      if (!next) return { ...page, items };
      if (tokens.has(next)) break;
      tokens.add(next);
    }
    throw new KubernetesError(`the list at ${path} does not end`);
  }

  nodes(): Promise<KubeNode[]> {
    return this.list(NODES, nodeSchema);
  }

  pods(onNode?: string): Promise<Pod[]> {
    return this.list(
      '/api/v1/pods',
      podSchema,
      onNode === undefined ? {} : { fieldSelector: `spec.nodeName=${onNode}` },
    );
  }

  budgets(): Promise<DisruptionBudget[]> {
    return this.list('/apis/policy/v1/poddisruptionbudgets', budgetSchema);
  }

  private once<Answer>(schema: z.ZodType, question: string, ask: () => Promise<Answer>): Promise<Answer> {
    const known = this.answers?.get(schema) ?? new Map<string, Promise<unknown>>();
    this.answers?.set(schema, known);
    if (!known.has(question)) known.set(question, ask());
    return known.get(question) as Promise<Answer>;
  }
}

import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Page } from '../contract/page.js';
import type { ProblemDocument } from '../contract/problem.js';
import { adminTokenFile, DEFAULT_PORT, defaultDataDir } from '../platform/local-files.js';
import { ApiError, refusedInput } from './failure.js';
import { StoredLogin } from './stored-login.js';

const TIMEOUT_MS = 120_000;

/** For a request that reads every cluster, since IBM allows about four a second. */
export const FLEET_TIMEOUT_MS = 30 * 60_000;

export const timeoutFor = (kind: string): number =>
  ['Campaign', 'Schedule'].includes(kind) ? FLEET_TIMEOUT_MS : TIMEOUT_MS;

export class ServerUnreachable extends Error {}

type Query = Record<string, string | undefined>;

export function serverUrl(): string {
  const url = process.env.DROVER_URL?.trim() || `http://127.0.0.1:${DEFAULT_PORT}`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw refusedInput(`DROVER_URL must be a URL such as http://127.0.0.1:${DEFAULT_PORT}.`);
  if (new URL(url).password) throw refusedInput('DROVER_URL must hold no password. Put the token in DROVER_TOKEN.');
  return url;
}

/** The local server's admin token is never sent to another machine. */
function localToken(url: string): string | undefined {
  if (!/^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$)/.test(url)) return undefined;
  try {
    return readFileSync(adminTokenFile(defaultDataDir(process.env)), 'utf8').trim();
  } catch {
    return undefined;
  }
}

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text || 'null');
  } catch {
    return undefined;
  }
}

export function itemPath(collection: string, name: string): string {
  // A URL drops these, and the request would go to another route.
  if (/^\.{0,2}$/.test(name.trim())) throw refusedInput(`"${name}" is not a name or an id.`);
  return `/v1/${collection}/${encodeURIComponent(name.trim())}`;
}

/** Calls the API with node:http, since loading `fetch` takes longer than most commands do. */
export class Client {
  private readonly credential: string | StoredLogin | undefined;

  constructor(
    private readonly url = serverUrl(),
    token = process.env.DROVER_TOKEN?.trim() || undefined,
  ) {
    if (token && /[^ -~]/.test(token)) throw refusedInput('DROVER_TOKEN holds a character that no token has.');
    const login = new StoredLogin(url);
    this.credential = token ?? (login.exists() ? login : localToken(url));
  }

  get<Answer>(path: string, query: Query = {}, timeoutMs?: number): Promise<Answer> {
    return this.send('GET', withQuery(path, query), undefined, timeoutMs);
  }

  /** Reads every page of a list, and returns them as one. */
  async all<Item>(path: string, query: Query = {}): Promise<Page<Item>> {
    const items: Item[] = [];
    for (let cursor: string | undefined; ;) {
      const page = await this.get<Page<Item>>(path, { ...query, limit: '500', cursor });
      items.push(...page.items);
      if (!page.next) return { ...page, items };
      cursor = page.next;
    }
  }

  async send<Answer>(
    method: string,
    path: string,
    body?: unknown,
    timeoutMs?: number,
    prefer?: string,
  ): Promise<Answer> {
    return (await this.read(await this.open(method, path, body, timeoutMs, prefer))) as Answer;
  }

  /** Copies an answer that is not JSON to `out`, as it comes. */
  async download(path: string, query: Query, out: NodeJS.WritableStream): Promise<void> {
    const response = await this.open('GET', withQuery(path, query));
    if (response.statusCode !== 200) return void (await this.read(response));
    const { pipeline } = await import('node:stream/promises');
    await pipeline(response, out, { end: false }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw new Error(`The download was cut short (${error.code ?? error.message}).`);
    });
  }

  private async read(response: IncomingMessage): Promise<unknown> {
    let text = '';
    try {
      for await (const chunk of response.setEncoding('utf8')) text += chunk as string;
    } catch (error) {
      throw this.unreachable(error);
    }
    const { statusCode: status = 0 } = response;
    const answer = parsed(text);
    const problem = answer as Partial<ProblemDocument> | null | undefined;
    if (status >= 400 && problem?.code && problem.detail) throw new ApiError(problem as ProblemDocument);
    if (status >= 300 || answer === undefined)
      throw new ServerUnreachable(`${this.url} answered HTTP ${status}, but not as Drover does. Check DROVER_URL.`);
    return answer;
  }

  private async open(
    method: string,
    path: string,
    body?: unknown,
    timeout = TIMEOUT_MS,
    prefer?: string,
  ): Promise<IncomingMessage> {
    const { request } = await (this.url.startsWith('https') ? import('node:https') : import('node:http'));
    const token = this.credential instanceof StoredLogin ? await this.credential.token() : this.credential;
    const headers = {
      'content-type': 'application/json',
      ...(prefer && { prefer }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    return new Promise((resolve, reject) => {
      const url = this.url.replace(/\/+$/, '') + path;
      const outgoing = request(url, { method, headers, timeout, agent: false }, resolve);
      outgoing.on('error', (error) => reject(this.unreachable(error)));
      outgoing.on('timeout', () => outgoing.destroy(new Error('no answer in time')));
      outgoing.end(body === undefined ? undefined : JSON.stringify(body));
    });
  }

  private unreachable(error: unknown): ServerUnreachable {
    const { code, message } = error as NodeJS.ErrnoException;
    return new ServerUnreachable(
      `Cannot reach Drover at ${this.url} (${code ?? message}). Start it with "drover serve", or set DROVER_URL.`,
    );
  }
}

import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Page } from '../contract/page.js';
import type { ProblemDocument } from '../contract/problem.js';
import { adminTokenFile, DEFAULT_PORT, defaultDataDir } from '../platform/local-files.js';
import { ApiError, refusedInput } from './failure.js';

const TIMEOUT_MS = 120_000;

export class ServerUnreachable extends Error {}

type Query = Record<string, string | undefined>;

function localToken(): string | undefined {
  try {
    return readFileSync(adminTokenFile(defaultDataDir(process.env)), 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** The HTTP API. It uses node:http, since loading `fetch` takes longer than most commands do. */
export class Client {
  constructor(
    private readonly url = process.env.DROVER_URL?.trim() || `http://127.0.0.1:${DEFAULT_PORT}`,
    private readonly token = process.env.DROVER_TOKEN?.trim() || localToken(),
  ) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url))
      throw refusedInput(`DROVER_URL must be a URL such as http://127.0.0.1:${DEFAULT_PORT}.`);
  }

  get<Answer>(path: string, query: Query = {}): Promise<Answer> {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, value]],
    );
    return this.send('GET', given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path);
  }

  /** Every page of a list, as one. */
  async all<Item>(path: string, query: Query = {}): Promise<Page<Item>> {
    const items: Item[] = [];
    for (let cursor: string | undefined; ;) {
      const page = await this.get<Page<Item>>(path, { ...query, limit: '500', cursor });
      items.push(...page.items);
      if (!page.next) return { ...page, items };
      cursor = page.next;
    }
  }

  async send<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
    const { status, text } = await this.exchange(method, path, body);
    let answer: unknown;
    try {
      answer = JSON.parse(text || 'null');
    } catch {
      throw new ServerUnreachable(`${this.url} answered HTTP ${status}, but not as Drover does. Check DROVER_URL.`);
    }
    if (status >= 400) throw new ApiError(answer as ProblemDocument);
    return answer as Answer;
  }

  private async exchange(method: string, path: string, body: unknown): Promise<{ status: number; text: string }> {
    const { request } = await (this.url.startsWith('https') ? import('node:https') : import('node:http'));
    const headers = {
      'content-type': 'application/json',
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const outgoing = request(
          this.url.replace(/\/+$/, '') + path,
          { method, headers, timeout: TIMEOUT_MS, agent: false },
          resolve,
        );
        outgoing.on('error', reject).on('timeout', () => outgoing.destroy(new Error('no answer in time')));
        outgoing.end(body === undefined ? undefined : JSON.stringify(body));
      });
      let text = '';
      for await (const chunk of response.setEncoding('utf8')) text += chunk as string;
      return { status: response.statusCode ?? 0, text };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new ServerUnreachable(
        `Cannot reach Drover at ${this.url} (${code ?? message}). Start it with "drover serve", or set DROVER_URL.`,
      );
    }
  }
}

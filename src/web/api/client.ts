import { messageOf } from '../../contract/errors.js';
import type { ProblemDocument } from '../../contract/problem.js';
import { freshToken } from './renewal.js';
import { dropToken } from './token.js';

const TIMEOUT_MS = { read: 20_000, write: 120_000 };

/** The API refused a request or, with status 0, did not answer it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly problem?: ProblemDocument,
  ) {
    super(message);
  }

  get mayPass(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError(0, messageOf(error));

export const itemPath = (collection: string, name: string): string => `/${collection}/${encodeURIComponent(name)}`;

export async function sendWith<Answer>(
  token: string | undefined,
  method: string,
  path: string,
  body?: object,
): Promise<Answer> {
  const reads = method === 'GET' || path === '/plans' || path.endsWith('/revert/plan');
  const response = await fetch(`/v1${path}`, {
    method,
    headers: { ...(token && { authorization: `Bearer ${token}` }), 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(method === 'GET' ? TIMEOUT_MS.read : TIMEOUT_MS.write),
  }).catch(() => {
    throw new ApiError(
      0,
      `Drover does not answer.${reads ? '' : ' The request may have arrived: check before you repeat it.'}`,
    );
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok && answer) return answer as Answer;
  const problem = answer as ProblemDocument | undefined;
  const message = problem?.detail ?? `Something other than Drover answered, with status ${response.status}.`;
  if (response.status === 401 && token) dropToken(token, message);
  throw new ApiError(response.ok ? 0 : response.status, message, problem);
}

export async function send<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const token = await freshToken();
  if (!token) throw new ApiError(401, 'You are signed out.');
  return sendWith(token, method, path, body);
}

export const get = <Answer>(path: string): Promise<Answer> => send<Answer>('GET', path);

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export async function getPages<One extends Page<unknown>>(
  path: string,
  query: Record<string, string> = {},
): Promise<One[]> {
  const pages: One[] = [];
  const params = new URLSearchParams({ ...query, limit: '500' });
  for (;;) {
    const page = await get<One>(`${path}?${params}`);
    pages.push(page);
    if (!page.next) return pages;
    params.set('cursor', page.next);
  }
}

export const getAll = async <Item>(path: string, query?: Record<string, string>): Promise<Item[]> =>
  (await getPages<Page<Item>>(path, query)).flatMap(({ items }) => items);

/** Reads every upgrade or campaign that has not ended, and puts the halted ones first. */
export async function getOpen<Item>(path: string, keyOf: (item: Item) => string): Promise<Item[]> {
  const lists = await Promise.all(
    ['halted', 'running', 'waiting', 'paused'].map((status) => getAll<Item>(path, { status })),
  );
  // An item whose status changes between two of the reads would otherwise be listed twice.
  return [...new Map(lists.flat().map((item) => [keyOf(item), item])).values()];
}

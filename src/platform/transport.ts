export const MIB = 2 ** 20;
/** The largest answer from a hook, a notification's receiver, IAM or an OIDC issuer. */
export const MAX_ANSWER_BYTES = 1 * MIB;
/** The largest answer from a provider or a Kubernetes API. A page of 500 nodes or pods is about a tenth of it. */
export const MAX_PROVIDER_ANSWER_BYTES = 128 * MIB;

export interface Tls {
  /** In PEM. These are trusted in place of the public CAs, and need not be roots. */
  ca?: string | string[];
  cert?: string;
  key?: string;
  serverName?: string;
}

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  headers?: Record<string, string>;
  body?: string;
  tls?: Tls;
  timeoutMs?: number;
  /** A longer answer is cut off, and counts as none. The default is `MAX_ANSWER_BYTES`. */
  maxBytes?: number;
}

export interface HttpAnswer {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  body: string;
}

/** Makes one request, follows no redirect and never retries. Throws `TransportError` when no answer came. */
export type Transport = (request: HttpRequest) => Promise<HttpAnswer>;

export class TransportError extends Error {
  constructor(
    message: string,
    /** False only when the request is known not to have left. */
    readonly maybeSent: boolean,
  ) {
    super(message);
  }
}

export const succeeded = ({ status }: HttpAnswer): boolean => status >= 200 && status < 300;

export function retryAfterMs({ headers }: HttpAnswer, now: number): number | undefined {
  const value = headers['retry-after'];
  if (!value) return undefined;
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return Number.isFinite(ms) ? Math.min(Math.max(ms, 0), 600_000) : undefined;
}

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/.test(hostname);

/** Why credentials must not be sent to this URL, if there is a reason. */
export function unsafeUrl(value: string): string | undefined {
  if (!URL.canParse(value)) return 'is not a URL';
  const { protocol, hostname, username, password } = new URL(value);
  if (username || password) return 'must not hold a user name or password';
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname))
    ? undefined
    : 'must be https, or http on loopback';
}

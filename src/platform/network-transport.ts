import { Agent, type Dispatcher, request } from 'undici';
import { messageOf } from '../contract/errors.js';
import { type Tls, type Transport, TransportError } from './transport.js';

const DEFAULT_TIMEOUT_MS = 20_000;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|.*CERT.*|UNABLE_TO_.*)$/;

function createDispatcher({ ca, cert, key, serverName }: Tls): Dispatcher {
  return new Agent({ keepAliveTimeout: 30_000, connect: { ca, cert, key, servername: serverName } });
}

/** The real network. Connections are pooled per `tls` object, so a client keeps its own. */
export function createNetworkTransport(): Transport {
  const systemTrust: Tls = {};
  const dispatchers = new WeakMap<Tls, Dispatcher>();
  return async ({ method, url, headers, body, tls = systemTrust, timeoutMs = DEFAULT_TIMEOUT_MS }) => {
    const dispatcher = dispatchers.get(tls) ?? createDispatcher(tls);
    dispatchers.set(tls, dispatcher);
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(new Error(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
    try {
      const answer = await request(url, {
        method,
        headers: { 'user-agent': 'drover', ...headers },
        body,
        dispatcher,
        signal: abort.signal,
      });
      return {
        status: answer.statusCode,
        headers: Object.fromEntries(Object.entries(answer.headers).map(([name, value]) => [name, value?.toString()])),
        body: await answer.body.text(),
      };
    } catch (error) {
      const code = String((error as { code?: unknown }).code);
      throw new TransportError(messageOf(error) || code, !NEVER_SENT.test(code));
    } finally {
      clearTimeout(timer);
    }
  };
}

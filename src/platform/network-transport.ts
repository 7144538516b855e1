import { Agent, type Dispatcher, ProxyAgent, request } from 'undici';
import { messageOf } from '../contract/errors.js';
import { type ProxyChoice, proxyFromEnv } from './proxy.js';
import { MAX_ANSWER_BYTES, MIB, type Tls, type Transport, TransportError } from './transport.js';

const DEFAULT_TIMEOUT_MS = 20_000;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|.*CERT.*|UNABLE_TO_.*)$/;
const TUNNEL_REFUSED = /^Proxy response \((\d+)\)/;

function createDispatcher({ ca, cert, key, serverName }: Tls, proxy: string | undefined): Dispatcher {
  const keepAliveTimeout = 30_000;
  // Go clients, such as kubectl and Rancher's own, accept an intermediate certificate as the private CA.
  const tls = { ca, cert, key, servername: serverName, allowPartialTrustChain: ca !== undefined };
  return proxy
    ? new ProxyAgent({ keepAliveTimeout, uri: proxy, requestTls: tls })
    : new Agent({ keepAliveTimeout, connect: tls });
}

function failure(error: unknown, proxy: string | undefined): TransportError {
  const code = String((error as { code?: unknown }).code);
  const message = messageOf(error) || code;
  const refusal = TUNNEL_REFUSED.exec(message)?.[1];
  const cause = refusal ? `the tunnel was refused with HTTP ${refusal}` : message;
  return new TransportError(
    proxy ? `${cause}, through the proxy ${new URL(proxy).host}` : cause,
    !refusal && !NEVER_SENT.test(code),
  );
}

/** No compression is asked for and none is undone, so the bytes counted here are all that a body can grow to. */
async function readText(body: AsyncIterable<Buffer>, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`the answer is larger than ${maxBytes / MIB} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** The real network. Connections are pooled per `tls` object, so a client keeps its own. */
export function createNetworkTransport(proxyFor: ProxyChoice = proxyFromEnv(process.env)): Transport {
  const systemTrust: Tls = {};
  const pools = { direct: new WeakMap<Tls, Dispatcher>(), proxied: new WeakMap<Tls, Dispatcher>() };
  return async ({ method, url, headers, body, tls = systemTrust, timeoutMs = DEFAULT_TIMEOUT_MS, maxBytes }) => {
    const proxy = proxyFor(url);
    const dispatchers = proxy ? pools.proxied : pools.direct;
    const dispatcher = dispatchers.get(tls) ?? createDispatcher(tls, proxy);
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
        body: await readText(answer.body, maxBytes ?? MAX_ANSWER_BYTES),
      };
    } catch (error) {
      throw failure(error, proxy);
    } finally {
      clearTimeout(timer);
    }
  };
}

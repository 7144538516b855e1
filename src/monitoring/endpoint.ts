import { z } from 'zod';
import { DroverError } from '../contract/errors.js';
import { fields, name, optional, text } from '../contract/fields.js';
import { type Config, secretRefSchema } from '../platform/config.js';
import { parseJson } from '../platform/json.js';
import { outsideText } from '../platform/outside-text.js';
import { privateCa } from '../platform/private-ca.js';
import type { Runtime } from '../platform/runtime.js';
import { keepSecret } from '../platform/secrets.js';
import {
  type HttpAnswer,
  type HttpRequest,
  MIB,
  succeeded,
  type Tls,
  type Transport,
  TransportError,
  unsafeUrl,
} from '../platform/transport.js';

const MAX_ANSWER_BYTES = 16 * MIB;
const CREDENTIAL_HEADER = /auth|token|key|secret|cookie/i;

const headerValue = z.union([text(4096), secretRefSchema], {
  error: 'Give text in quotes, or name a secret as { env: VARIABLE } or { file: /path }.',
});

export const endpointShape = {
  url: text(2000).describe(
    "The server's address, without `/api/...`. Plain http is allowed on loopback, or where no credentials are sent.",
  ),
  token: optional(secretRefSchema).describe('A bearer token. A file is read anew for each request.'),
  basicAuth: optional(
    fields({ username: name.describe("The user's name."), password: secretRefSchema.describe("The user's password.") }),
  ).describe('HTTP basic authentication, in place of `token`.'),
  headers: optional(z.record(z.string().regex(/^[\w-]+$/, 'Is not the name of a header.'), headerValue)).describe(
    "Further headers, such as Mimir's `X-Scope-OrgID`. Each value is a string or a secret.",
  ),
  caCerts: optional(secretRefSchema).describe(
    'The PEM certificate of a private CA, root or intermediate. Default: the public CAs.',
  ),
};
export type EndpointEntry = z.output<z.ZodObject<typeof endpointShape>>;

function urlFault({ url, token, basicAuth, headers = {} }: EndpointEntry): string | undefined {
  if (url.includes('${')) return 'takes no placeholder. Give each server an entry of its own, with "clusters"';
  const fault = unsafeUrl(url);
  if (!URL.canParse(url)) return fault;
  const { protocol, username, password, search, hash } = new URL(url);
  if (search || hash) return 'must end with its path';
  if (protocol !== 'http:' || username || password) return fault;
  // Monitoring inside a cluster is commonly plain HTTP, which does no harm while no credential is sent.
  const hasSecretHeader = Object.entries(headers).some(
    ([header, value]) => typeof value !== 'string' || CREDENTIAL_HEADER.test(header),
  );
  return fault && (token ?? basicAuth ?? hasSecretHeader) ? `${fault}, since credentials are sent to it` : undefined;
}

export function checkEndpoint(entry: EndpointEntry, context: z.RefinementCtx): void {
  const fault = urlFault(entry);
  if (fault) context.addIssue({ code: 'custom', path: ['url'], message: `The value ${fault}.` });
  if (entry.token && entry.basicAuth) context.addIssue('Give token or basicAuth, not both.');
}

/** Anything but a usable answer. Its message is safe to put on record. */
export class EndpointError extends Error {}

const errorSchema = z.union([
  z.string(),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

/** A refusal of the credentials may quote them, so its body is left out. */
function refusal({ status, body }: HttpAnswer): string {
  const said = [401, 403].includes(status) ? undefined : errorSchema.safeParse(parseJson(body)).data;
  return said ? `HTTP ${status}: ${said}` : `HTTP ${status}`;
}

/** One Prometheus or Alertmanager, with its credentials. */
export class Endpoint {
  readonly url: string;
  private readonly tls: Tls | undefined;
  private readonly config: Config;
  private readonly transport: Transport;

  /** `field` says where in the config file the entry stands. */
  constructor(
    private readonly entry: EndpointEntry,
    private readonly field: string,
    private readonly timeoutMs: number,
    { config, transport }: Pick<Runtime, 'config' | 'transport'>,
  ) {
    this.config = config;
    this.transport = transport;
    this.url = entry.url.replace(/\/+$/, '');
    this.tls = privateCa(config, `${field}.caCerts`, entry.caCerts);
    // A secret that cannot be read stops the start.
    this.headers();
  }

  /** Throws `EndpointError`. */
  async get<Schema extends z.ZodType>(
    path: string,
    parameters: [string, string][],
    schema: Schema,
  ): Promise<z.output<Schema>> {
    // A space is written as %20, which unlike + means the same to every proxy.
    const query = new URLSearchParams(parameters).toString().replaceAll('+', '%20');
    const { body } = await this.send('GET', `${path}?${query}`);
    const answer = schema.safeParse(parseJson(body));
    if (!answer.success) throw new EndpointError(`the answer is not that of ${path}`);
    return answer.data;
  }

  /** Throws `EndpointError`. */
  async send(method: HttpRequest['method'], path: string, payload?: object): Promise<HttpAnswer> {
    let answer: HttpAnswer;
    try {
      answer = await this.transport({
        method,
        url: this.url + path,
        headers: {
          accept: 'application/json',
          ...(payload && { 'content-type': 'application/json' }),
          ...this.headers(),
        },
        body: payload && JSON.stringify(payload),
        tls: this.tls,
        timeoutMs: this.timeoutMs,
        maxBytes: MAX_ANSWER_BYTES,
      });
    } catch (error) {
      if (!(error instanceof TransportError || error instanceof DroverError)) throw error;
      throw new EndpointError(outsideText(error.message));
    }
    if (!succeeded(answer)) throw new EndpointError(outsideText(refusal(answer)));
    return answer;
  }

  /** Secrets are read for each request, because Kubernetes rotates a service account's token in its file. */
  private headers(): Record<string, string> {
    const { config, field } = this;
    const { token, basicAuth, headers = {} } = this.entry;
    const all: Record<string, string> = {};
    for (const [header, given] of Object.entries(headers)) {
      const value = typeof given === 'string' ? given : config.secret(`${field}.headers.${header}`, given);
      // An error may repeat the credential without the scheme before it.
      if (CREDENTIAL_HEADER.test(header)) keepSecret(value.split(' ').at(-1));
      all[header.toLowerCase()] = value;
    }
    if (token) all.authorization = `Bearer ${config.secret(`${field}.token`, token)}`;
    if (basicAuth) {
      const pair = `${basicAuth.username}:${config.secret(`${field}.basicAuth.password`, basicAuth.password)}`;
      all.authorization = `Basic ${keepSecret(Buffer.from(pair).toString('base64'))}`;
    }
    return all;
  }
}

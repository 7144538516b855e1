import type { z } from 'zod';
import { messageOf } from '../../../contract/errors.js';
import { compiled } from '../../../platform/compiled.js';
import { parseJson } from '../../../platform/json.js';
import { redact } from '../../../platform/secrets.js';
import {
  type HttpAnswer,
  type HttpRequest,
  MAX_PROVIDER_ANSWER_BYTES,
  retryAfterMs,
  succeeded,
  TransportError,
} from '../../../platform/transport.js';
import { faultIn } from '../../../platform/wire.js';
import { type Outcome, ProviderError, type ProviderParts } from '../../port/index.js';
import type { IbmConnection } from './connection.js';
import { IamTokens } from './iam.js';
import type { ReadPurpose, RequestBudget } from './request-budget.js';
import { errorSchema, type ListSchema } from './wire.js';

const READ_TRIES = 4;
const LONGEST_READ_MS = 15_000;
const PAUSE_AFTER_429_MS = 2000;
const RESTRICTIONS = "that the account's context-based restrictions allow Drover's network";

export interface IbmCall {
  method: HttpRequest['method'];
  /** The path is relative to the API's URL, except for `/graphql`, which is at the root of its host. */
  path: string;
  body?: object;
  resourceGroup?: string;
}

function errorOf(answer: HttpAnswer): z.infer<typeof errorSchema> {
  const body = errorSchema.parse(parseJson(answer.body));
  return body.items?.[0] ?? body;
}

function parse<Value>(schema: z.ZodType<Value>, body: string): Value {
  const value = parseJson(body);
  if (value === undefined) throw new TransportError('the answer is not JSON', true);
  const parsed = compiled(schema).safeParse(value);
  if (!parsed.success) throw new TransportError(`the answer is malformed at ${faultIn(parsed.error)}`, true);
  return parsed.data;
}

function describe(answer: HttpAnswer): string {
  const { code, description } = errorOf(answer);
  return redact(`HTTP ${answer.status}${code ? ` ${code}` : ''}${description ? `: ${description}` : ''}`).slice(0, 400);
}

/** IBM knows the caller, and does not allow the call. */
export class Forbidden extends ProviderError {
  constructor(
    connection: string,
    readonly answer: string,
  ) {
    const hint = `Check the key's roles on the Kubernetes service (Viewer to read, Operator to update, Administrator to drain), and ${RESTRICTIONS}.`;
    super('PROVIDER_DENIED', connection, `IBM Cloud denied access (${answer})`, hint);
  }
}

/** Calls the IKS API within the rate limit. It retries reads, and sends each write only once. */
export class IbmApi {
  private readonly tokens: IamTokens;

  constructor(
    private readonly connection: IbmConnection,
    private readonly budget: RequestBudget,
    private readonly parts: ProviderParts,
  ) {
    this.tokens = new IamTokens(connection, parts);
  }

  async admit(purpose: ReadPurpose): Promise<void> {
    if (await this.budget.admit(purpose)) return;
    throw this.throttled(purpose === 'start' ? await this.budget.retryStartInMs() : undefined);
  }

  text(path: string, resourceGroup?: string): Promise<string> {
    return this.read(path, resourceGroup, (body) => body);
  }

  get<Value>(path: string, schema: z.ZodType<Value>, resourceGroup?: string): Promise<Value> {
    return this.read(path, resourceGroup, (body) => parse(schema, body));
  }

  async list<Item>(path: string, schema: ListSchema<Item>, resourceGroup?: string): Promise<Item[]> {
    return (await this.get(path, schema, resourceGroup)) ?? [];
  }

  async send(call: IbmCall, notAfter: number): Promise<Outcome> {
    try {
      const answer = await this.call(call, notAfter);
      const detail = describe(answer);
      const [error] = errorOf(answer).errors ?? [];
      // Such an error does not say whether anything happened, so a person decides on another try.
      if (succeeded(answer) && error)
        return { is: 'refused', detail: redact(error.message ?? 'no reason given').slice(0, 400), final: true };
      // Code E0120 means that the master is already on that version.
      if (succeeded(answer) || errorOf(answer).code === 'E0120') return { is: 'accepted' };
      if (answer.status === 401 || answer.status === 429)
        return { is: 'deferred', detail, retryAfterMs: this.budget.pauseLeftMs };
      if (answer.status >= 500 || answer.status === 408) return { is: 'unknown', detail };
      if (answer.status === 403) {
        const causes = `Check for the Operator role, ${RESTRICTIONS}, and that the key which IBM keeps for the resource group may order machines.`;
        return { is: 'refused', detail: `${detail.replace(/\.$/, '')}. ${causes}`, final: true };
      }
      return { is: 'refused', detail };
    } catch (error) {
      const detail = redact(messageOf(error));
      const neverSent = error instanceof ProviderError || (error instanceof TransportError && !error.maybeSent);
      return neverSent ? { is: 'deferred', detail } : { is: 'unknown', detail };
    }
  }

  /** An answer that `decode` refuses is retried like one that never came. */
  private async read<Value>(
    path: string,
    resourceGroup: string | undefined,
    decode: (body: string) => Value,
  ): Promise<Value> {
    const { clock, random } = this.parts;
    const startedAt = clock.now();
    for (let attempt = 1; ; attempt += 1) {
      let answer: HttpAnswer | TransportError;
      try {
        answer = await this.call({ method: 'GET', path, resourceGroup }, Infinity);
        if (succeeded(answer)) return decode(answer.body);
      } catch (error) {
        if (!(error instanceof TransportError)) throw error;
        answer = error;
      }
      // IBM answers the occasional valid read with 400, so only 403 and 404 are believed at once.
      const final = !(answer instanceof TransportError) && (answer.status === 403 || answer.status === 404);
      if (final || attempt === READ_TRIES || clock.now() - startedAt > LONGEST_READ_MS) throw this.failure(answer);
      await clock.sleep(50 * 2 ** attempt * (0.5 + random()));
    }
  }

  private async call({ method, path, body, resourceGroup }: IbmCall, notAfter: number): Promise<HttpAnswer> {
    const { clock, transport } = this.parts;
    const { apiUrl } = this.connection;
    // Signing in comes first, so that a connection with a bad key does not use up the shared budget.
    await this.tokens.token();
    if (!(await this.budget.take())) throw this.throttled();
    const token = await this.tokens.token();
    if (clock.now() > notAfter) throw new TransportError('its deadline passed before it could be sent', false);
    const answer = await transport({
      method,
      url: (path === '/graphql' ? new URL(apiUrl).origin : apiUrl) + path,
      headers: {
        authorization: `Bearer ${token}`,
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...(resourceGroup && { 'x-auth-resource-group': resourceGroup }),
      },
      body: body && JSON.stringify(body),
      maxBytes: MAX_PROVIDER_ANSWER_BYTES,
    });
    if (answer.status === 401) this.tokens.forget(token);
    if (answer.status === 429) await this.budget.pause(retryAfterMs(answer, clock.now()) ?? PAUSE_AFTER_429_MS);
    return answer;
  }

  private throttled(retryAfterMs = Math.max(1000, this.budget.pauseLeftMs)): ProviderError {
    const hint = 'IBM allows 200 requests per 10 s from one address; this passes by itself.';
    return new ProviderError(
      'PROVIDER_THROTTLED',
      this.connection.name,
      "IBM's rate limit is reached",
      hint,
      retryAfterMs,
    );
  }

  private failure(answer: HttpAnswer | TransportError): ProviderError {
    const { name, apiUrl } = this.connection;
    const status = answer instanceof TransportError ? 0 : answer.status;
    const cause = answer instanceof TransportError ? answer.message : describe(answer);
    if (status === 429) return this.throttled();
    if (status === 403) return new Forbidden(name, cause);
    if (status === 401) {
      const hint = `Check that the token's issuer, ${this.connection.iamUrl}, belongs to this API, and that the key's owner is still in the account.`;
      return new ProviderError('PROVIDER_DENIED', name, `IBM Cloud did not accept the IAM token (${cause})`, hint);
    }
    if (!(answer instanceof TransportError) && errorOf(answer).code === 'G0004') {
      return new ProviderError(
        'CLUSTER_GONE',
        name,
        `IBM Cloud knows no such cluster (${cause})`,
        "Check that it still exists in the key's account.",
      );
    }
    const hint = 'Check the network, and that IBMCLOUD_CS_API_ENDPOINT ends in /global.';
    return new ProviderError('PROVIDER_UNREACHABLE', name, `the IKS API at ${apiUrl} failed (${cause})`, hint);
  }
}

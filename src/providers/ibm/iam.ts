import { messageOf } from '../../contract/errors.js';
import { parseJson } from '../../platform/json.js';
import { keepSecret } from '../../platform/secrets.js';
import { succeeded } from '../../platform/transport.js';
import { ProviderError, type ProviderParts } from '../port.js';
import type { IbmConnection } from './connection.js';

const RENEW_AT_SHARE = 0.8;

interface TokenAnswer {
  access_token?: string;
  expires_in?: number;
  errorCode?: string;
  errorMessage?: string;
}

/** A token lasts an hour at most, which is less than a rollout. */
export class IamTokens {
  private current: { token: string; renewAt: number } | undefined;
  private renewal: Promise<string> | undefined;

  constructor(
    private readonly connection: IbmConnection,
    private readonly parts: ProviderParts,
  ) {}

  async token(): Promise<string> {
    if (this.current && this.parts.clock.now() < this.current.renewAt) return this.current.token;
    return (this.renewal ??= this.exchange().finally(() => (this.renewal = undefined)));
  }

  forget(token: string): void {
    if (this.current?.token === token) this.current = undefined;
  }

  private async exchange(): Promise<string> {
    const { name, iamUrl, apiKey } = this.connection;
    const unreachable = (cause: string): ProviderError =>
      new ProviderError(
        'PROVIDER_UNREACHABLE',
        name,
        `IBM Cloud IAM at ${iamUrl} failed (${cause})`,
        'Check the network and IBMCLOUD_IAM_API_ENDPOINT.',
      );
    const askedAt = this.parts.clock.now();
    const answer = await this.parts
      .transport({
        method: 'POST',
        url: `${iamUrl}/identity/token`,
        headers: { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' },
        body: new URLSearchParams({ grant_type: 'urn:ibm:params:oauth:grant-type:apikey', apikey: apiKey }).toString(),
      })
      .catch((error: unknown) => Promise.reject(unreachable(messageOf(error))));
    const body = (parseJson(answer.body) ?? {}) as TokenAnswer;
    if ([400, 401, 403].includes(answer.status)) {
      const detail = `IBM Cloud IAM refused the API key (${body.errorCode ?? answer.status}: ${body.errorMessage ?? 'no reason given'})`;
      throw new ProviderError(
        'PROVIDER_DENIED',
        name,
        detail,
        'Check IBMCLOUD_API_KEY, and that the key has not been deleted.',
      );
    }
    if (!succeeded(answer) || !body.access_token) throw unreachable(`HTTP ${answer.status}`);
    this.current = {
      token: keepSecret(body.access_token, 'passing'),
      renewAt: askedAt + (body.expires_in ?? 3600) * 1000 * RENEW_AT_SHARE,
    };
    return this.current.token;
  }
}

import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { messageOf } from '../../../contract/errors.js';
import { parseJson } from '../../../platform/json.js';
import { keepSecret } from '../../../platform/secrets.js';
import { succeeded } from '../../../platform/transport.js';
import { ProviderError, type ProviderParts } from '../../port/index.js';
import type { IbmConnection } from './connection.js';
import { remark } from './wire.js';

const RENEW_AT_SHARE = 0.8;
const GRANT = 'urn:ibm:params:oauth:grant-type';
/** IBM's own clients search these paths for a pod's projected service-account token. */
const TOKEN_FILES = [
  '/var/run/secrets/tokens/vault-token',
  '/var/run/secrets/tokens/sa-token',
  '/var/run/secrets/codeengine.cloud.ibm.com/compute-resource-token/token',
];

interface Token {
  token: string;
  renewAt: number;
}

const answerSchema = z
  .object({
    access_token: remark,
    expires_in: z.number().positive().optional().catch(undefined),
    errorCode: remark,
    errorMessage: remark,
  })
  .catch({});

/** Renews the IAM token as needed, because a token lasts an hour at most and a rollout takes longer. */
export class IamTokens {
  private current: Token | undefined;
  private renewal: Promise<string> | undefined;

  constructor(
    private readonly connection: IbmConnection,
    private readonly parts: ProviderParts,
  ) {}

  async token(): Promise<string> {
    if (this.current && this.parts.clock.now() < this.current.renewAt) return this.current.token;
    return (this.renewal ??= this.renew().finally(() => (this.renewal = undefined)));
  }

  forget(token: string): void {
    if (this.current?.token === token) this.current = undefined;
  }

  private async renew(): Promise<string> {
    const { apiKey, keySource, trustedProfile: profile } = this.connection;
    const own = apiKey
      ? await this.exchange(
          { grant_type: `${GRANT}:apikey`, apikey: apiKey },
          'the API key',
          `Check ${keySource}, and that the key has not been deleted.`,
        )
      : undefined;
    if (own && !profile) return (this.current = own).token;
    const identity: Record<string, string> = own
      ? { grant_type: `${GRANT}:assume`, access_token: own.token }
      : { grant_type: `${GRANT}:cr-token`, cr_token: await this.podToken() };
    this.current = await this.exchange(
      { ...identity, profile_id: profile?.id ?? '' },
      `the trusted profile ${profile?.id}`,
      `Check that the profile exists, and trusts ${own ? "the key's owner" : "this pod's service account"}.`,
    );
    return this.current.token;
  }

  /** The file is read each time, since the kubelet rotates it. */
  private async podToken(): Promise<string> {
    const { name, trustedProfile } = this.connection;
    const files = trustedProfile?.tokenFile ? [trustedProfile.tokenFile] : TOKEN_FILES;
    for (const file of files) {
      const token = (await readFile(file, 'utf8').catch(() => '')).trim();
      if (token) return keepSecret(token, 'passing');
    }
    const hint = 'Mount a projected token with the audience "iam" there, or set trustedProfile.tokenFile.';
    throw new ProviderError(
      'PROVIDER_DENIED',
      name,
      `no service-account token can be read at ${files.join(' or ')}`,
      hint,
    );
  }

  private async exchange(form: Record<string, string>, subject: string, hint: string): Promise<Token> {
    const { name, iamUrl } = this.connection;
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
        body: new URLSearchParams(form).toString(),
      })
      .catch((error: unknown) => Promise.reject(unreachable(messageOf(error))));
    const body = answerSchema.parse(parseJson(answer.body));
    if ([400, 401, 403].includes(answer.status)) {
      const detail = `IBM Cloud IAM refused ${subject} (${body.errorCode ?? answer.status}: ${body.errorMessage ?? 'no reason given'})`;
      throw new ProviderError('PROVIDER_DENIED', name, detail, hint);
    }
    if (!succeeded(answer)) throw unreachable(`HTTP ${answer.status}`);
    if (!body.access_token) throw unreachable('the answer holds no token');
    return {
      token: keepSecret(body.access_token, 'passing'),
      renewAt: askedAt + (body.expires_in ?? 3600) * 1000 * RENEW_AT_SHARE,
    };
  }
}

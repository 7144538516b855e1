import { createRemoteJWKSet, customFetch, errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { z } from 'zod';
import { type Caller, ROLES } from '../contract/caller.js';
import { DroverError, messageOf } from '../contract/errors.js';
import { fields, name, optional, text } from '../contract/fields.js';
import type { Sso } from '../contract/login.js';
import { clusterPatterns } from '../contract/token.js';
import { Cache } from '../platform/cache.js';
import { iso } from '../platform/clock.js';
import type { Config } from '../platform/config.js';
import { parseJson } from '../platform/json.js';
import type { Runtime } from '../platform/runtime.js';
import { succeeded, unsafeUrl } from '../platform/transport.js';

const DISCOVERY_AGE_MS = 3_600_000;
const TIMEOUT_MS = 5000;
const CLOCK_TOLERANCE_S = 30;
const ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512', 'EdDSA'];

export const oidcSchema = fields({
  issuer: text(2000)
    .refine((url) => !unsafeUrl(url), 'Must be an https URL, or http on loopback.')
    .describe(
      "The issuer's URL, exactly as in the tokens' `iss`: https, or http on loopback. Its discovery document gives the keys.",
    ),
  audience: name.describe(
    "The value that a token's `aud` must hold. The console and the CLI send the access token if it is a JWT for this audience, and otherwise the ID token. The simplest setup gives it the value of `clientId`.",
  ),
  clientId: optional(name).describe(
    'The id of a public client at the issuer. With it, the console offers single sign-on and `drover login` works.',
  ),
  scopes: optional(z.array(name)).describe(
    'The scopes to ask for at sign-in, besides `openid`. Without it, Drover asks for those of `profile`, `email`, `groups` and `offline_access` that the issuer lists.',
  ),
  prompt: optional(z.enum(['consent', 'login', 'select_account'])).describe(
    'What the console has the issuer ask at sign-in. Without it, that is `consent` whenever `offline_access` is asked for, as OpenID Connect requires. Change it if people may not give consent.',
  ),
  nameClaim: name
    .default('sub')
    .describe(
      "The claim that holds a person's name on the record. Choose one that people cannot change, since approvals tell people apart by it.",
    ),
  groupsClaim: name.default('groups').describe("The claim that holds a person's groups, as a list or a single string."),
  roles: z
    .array(
      fields({
        group: name.describe('A group, as the claim names it.'),
        role: z.enum(ROLES).describe('The role that its members get.'),
        clusters: optional(clusterPatterns).describe(
          'Patterns of the clusters that they may see and change. Default: every cluster.',
        ),
      }),
    )
    .min(1)
    .describe(
      'Gives roles to groups. The first rule whose group the person has applies, and a person with none gets 403.',
    ),
}).describe(
  'Drover accepts the signed JWTs of one OpenID Connect issuer as bearer tokens, beside its named tokens. A JWT needs `exp` and an RSA, ECDSA or EdDSA signature. Clocks may differ by 30 seconds.',
);

/** What the console and the CLI need to sign in. None of it is secret. */
export function configuredSso(config: Config): Sso | null {
  const oidc = config.section('oidc', oidcSchema);
  if (!oidc?.clientId) return null;
  const { issuer, clientId, audience, scopes, prompt } = oidc;
  return { issuer, clientId, audience, scopes, prompt };
}

const refused = (why: string): DroverError =>
  new DroverError('unauthenticated', 'UNAUTHENTICATED', `The OIDC token was refused: ${why}.`);

/** Bearer tokens of the configured issuer. */
export class Oidc {
  private readonly discovered: Cache<JWTVerifyGetKey>;

  private constructor(
    private readonly config: z.output<typeof oidcSchema>,
    private readonly runtime: Runtime,
  ) {
    this.discovered = new Cache(runtime.clock);
  }

  static configured(runtime: Runtime): Oidc | undefined {
    const config = runtime.config.section('oidc', oidcSchema);
    return config && new Oidc(config, runtime);
  }

  async identify(token: string): Promise<Caller | undefined> {
    if (token.split('.').length !== 3) return undefined;
    const { nameClaim, groupsClaim, roles } = this.config;
    const claims = await this.verify(token);
    const person = name.safeParse(claims[nameClaim]).data;
    if (!person) throw refused(`it has no usable "${nameClaim}" claim`);
    if (nameClaim === 'email' && claims.email_verified === false) throw refused('its email is not verified');
    const groups: unknown[] = [claims[groupsClaim]].flat();
    const rule = roles.find(({ group }) => groups.includes(group));
    if (!rule) {
      const message = `No group in the "${groupsClaim}" claim of ${person} has a role. An admin can add one to oidc.roles.`;
      throw new DroverError('forbidden', 'NO_ROLE', message);
    }
    return { actor: { type: 'oidc', name: person }, role: rule.role, clusters: rule.clusters };
  }

  private async verify(token: string): Promise<JWTPayload> {
    const { issuer, audience } = this.config;
    const key: JWTVerifyGetKey = async (...wanted) =>
      (await this.discovered.get(issuer, DISCOVERY_AGE_MS, () => this.discover()))(...wanted);
    try {
      const { payload } = await jwtVerify(token, key, {
        issuer,
        audience,
        algorithms: ALGORITHMS,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_S,
        currentDate: new Date(this.runtime.clock.now()),
      });
      return payload;
    } catch (error) {
      if (error instanceof errors.JWTExpired) throw refused(`it expired at ${iso(Number(error.payload.exp) * 1000)}`);
      if (error instanceof errors.JOSEError && !(error instanceof errors.JWKSInvalid)) throw refused(error.message);
      const message = `Could not get the keys of the OIDC issuer ${issuer}: ${messageOf(error)}. Named tokens still work.`;
      throw new DroverError('unavailable', 'ISSUER_UNAVAILABLE', message);
    }
  }

  private async discover(): Promise<JWTVerifyGetKey> {
    const url = `${this.config.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
    const keysUrl = z.object({ jwks_uri: z.string() }).safeParse(await this.read(url)).data?.jwks_uri ?? '';
    const fault = unsafeUrl(keysUrl);
    if (fault) throw new Error(`its jwks_uri ${fault}`);
    return createRemoteJWKSet(new URL(keysUrl), { [customFetch]: async () => Response.json(await this.read(keysUrl)) });
  }

  private async read(url: string): Promise<unknown> {
    const answer = await this.runtime.transport({ method: 'GET', url, timeoutMs: TIMEOUT_MS });
    if (!succeeded(answer)) throw new Error(`${url} answered HTTP ${answer.status}`);
    return parseJson(answer.body) ?? null;
  }
}

import { decodeJwt } from 'jose/jwt/decode';
import * as oidc from 'openid-client';
import { DroverError, messageOf } from './errors.js';
import type { Session, Sso } from './login.js';

const TIMEOUT_S = 10;
const RENEWAL_LEAD_MS = 60_000;
const USUAL_SCOPES = ['profile', 'email', 'groups', 'offline_access'];

/** Runs `work` with the issuer's endpoints, and puts what goes wrong in words for people. */
export async function atIssuer<Result>(
  { issuer, clientId }: Sso,
  work: (client: oidc.Configuration) => Promise<Result>,
): Promise<Result> {
  const url = new URL(issuer);
  // An issuer is http only on loopback.
  const execute = url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [];
  try {
    return await work(await oidc.discovery(url, clientId, undefined, oidc.None(), { execute, timeout: TIMEOUT_S }));
  } catch (error) {
    if (error instanceof DroverError) throw error;
    if (
      error instanceof oidc.AuthorizationResponseError ||
      (error instanceof oidc.ResponseBodyError && error.status !== 429)
    )
      throw signInFailed(`${url.host} refused the sign-in: ${error.error_description ?? error.error}`);
    const message = `Could not use the issuer ${issuer}: ${messageOf(error)}. Named tokens still work.`;
    throw new DroverError('unavailable', 'ISSUER_UNAVAILABLE', message);
  }
}

export const signInFailed = (message: string): DroverError =>
  new DroverError('unauthenticated', 'SIGN_IN_FAILED', message);

/** Some issuers refuse a scope that they do not know, so by default only those that it lists are asked for. */
export function scopesFor({ scopes }: Sso, client: oidc.Configuration): string[] {
  const listed = client.serverMetadata().scopes_supported ?? [];
  return [...new Set(['openid', ...(scopes ?? USUAL_SCOPES.filter((scope) => listed.includes(scope)))])];
}

/** Undefined for a token that is opaque, or meant for another audience. */
function lifetimeMs(token: string, audience: string): number | undefined {
  try {
    // Counting from "iat" keeps a wrong clock on this machine out of it.
    const { aud, exp, iat = Date.now() / 1000 } = decodeJwt(token);
    return exp && [aud].flat().includes(audience) ? (exp - iat) * 1000 : undefined;
  } catch {
    return undefined;
  }
}

/** Drover takes JWTs for its audience. With some issuers that is the access token, and with others the ID token. */
export function sessionFrom(sso: Sso, answer: oidc.TokenEndpointResponse, earlierRefreshToken?: string): Session {
  const refreshToken = answer.refresh_token ?? earlierRefreshToken;
  for (const token of [answer.access_token, answer.id_token ?? '']) {
    const lifetime = lifetimeMs(token, sso.audience);
    if (!lifetime) continue;
    const expiresAt = Date.now() + lifetime;
    const lead = refreshToken ? Math.min(RENEWAL_LEAD_MS, lifetime / 2) : 0;
    return { sso, token, refreshToken, renewAt: expiresAt - lead, expiresAt };
  }
  throw signInFailed(
    `The issuer gave no JWT for the audience "${sso.audience}". An admin can set oidc.audience to the client's id, or have the issuer add that audience.`,
  );
}

/** Undefined when the issuer has ended the sign-in. It throws when trying again may help. */
export async function renew({ sso, refreshToken }: Session): Promise<Session | undefined> {
  if (!refreshToken) return undefined;
  try {
    const answer = await atIssuer(sso, (client) => oidc.refreshTokenGrant(client, refreshToken));
    return sessionFrom(sso, answer, refreshToken);
  } catch (error) {
    if (error instanceof DroverError && error.kind === 'unauthenticated') return undefined;
    throw error;
  }
}

export async function revoke({ sso, refreshToken }: Session): Promise<void> {
  if (!refreshToken) return;
  await atIssuer(sso, async (client) => {
    if (client.serverMetadata().revocation_endpoint) await oidc.tokenRevocation(client, refreshToken);
  });
}

import * as oidc from 'openid-client';
import { messageOf } from '../../contract/errors.js';
import { atIssuer, revoke, scopesFor, sessionFrom, signInFailed } from '../../contract/issuer.js';
import type { Sso } from '../../contract/login.js';
import { sendWith } from './client.js';
import { announce, type Credential, heldSession, signIn, signOut } from './token.js';

/** The server lists this path too, in console.module.ts. */
const CALLBACK = '/login/callback';
const KEY = 'drover.departure';

/** What a tab keeps while it is away at the issuer. */
interface Departure {
  sso: Sso;
  remember: boolean;
  pkceCodeVerifier: string;
  expectedState: string;
  address: string;
  /** A form finds its draft by this. */
  historyState: unknown;
}

/** Asks Drover first, so that a bad token never takes the place of a good one. */
export async function logIn(credential: Credential, remember = false): Promise<void> {
  if (!/^[!-~]+$/.test(credential.token))
    throw new Error('That is not a token: it holds characters that no token has.');
  await sendWith(credential.token, 'GET', '/me');
  signIn(credential, remember);
}

export function logOut(): void {
  const held = heldSession();
  signOut();
  // The browser has forgotten the refresh token, whether or not the issuer hears of it.
  if (held) revoke(held).catch(() => undefined);
}

export async function goToIssuer(sso: Sso, remember: boolean): Promise<void> {
  if (!isSecureContext) throw new Error('Single sign-on needs https. Open the console at its https address.');
  const [pkceCodeVerifier, expectedState] = [oidc.randomPKCECodeVerifier(), oidc.randomState()];
  const url = await atIssuer(sso, async (client) => {
    const { token_endpoint: endpoint = '' } = client.serverMetadata();
    if (new URL(endpoint).origin !== new URL(sso.issuer).origin)
      throw signInFailed(`The console may call only the issuer's own host, but its token endpoint is ${endpoint}.`);
    const scopes = scopesFor(sso, client);
    // OpenID Connect grants offline_access, and so a refresh token, only with this prompt.
    const prompt = sso.prompt ?? (scopes.includes('offline_access') ? 'consent' : undefined);
    return oidc.buildAuthorizationUrl(client, {
      redirect_uri: location.origin + CALLBACK,
      scope: scopes.join(' '),
      state: expectedState,
      code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: 'S256',
      ...(prompt && { prompt }),
    });
  });
  const place = { address: location.href, historyState: history.state as unknown };
  const departure: Departure = { sso, remember, pkceCodeVerifier, expectedState, ...place };
  sessionStorage.setItem(KEY, JSON.stringify(departure));
  location.assign(url);
}

async function returnFromIssuer(): Promise<void> {
  const answer = new URL(location.href);
  const departure = JSON.parse(sessionStorage.getItem(KEY) ?? 'null') as Departure | null;
  sessionStorage.removeItem(KEY);
  history.replaceState(departure?.historyState, '', departure?.address ?? '/');
  if (departure?.expectedState !== answer.searchParams.get('state'))
    throw new Error('That sign-in was not started in this tab, or is already over.');
  const { sso, remember, pkceCodeVerifier, expectedState } = departure;
  const tokens = await atIssuer(sso, (client) =>
    oidc.authorizationCodeGrant(client, answer, { pkceCodeVerifier, expectedState, idTokenExpected: true }),
  );
  await logIn(sessionFrom(sso, tokens), remember);
}

/** A signed-in link carries its token in the fragment, which no server sees. It leaves the address bar at once. */
async function followLink(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  await logIn({ token }).catch((error: unknown) => announce(`The link did not sign you in. ${messageOf(error)}`));
}

/** Signs in with what the address holds: the issuer's answer, or a link's token. */
export const logInFromAddress = (): Promise<void> =>
  location.pathname === CALLBACK
    ? returnFromIssuer().catch((error: unknown) => announce(messageOf(error)))
    : followLink();

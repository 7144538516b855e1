import { initiateDeviceAuthorization, pollDeviceAuthorizationGrant } from 'openid-client';
import { messageOf } from '../../contract/errors.js';
import { atIssuer, revoke, scopesFor, sessionFrom, signInFailed } from '../../contract/issuer.js';
import type { LoginOptions, Session, Sso } from '../../contract/login.js';
import type { Me } from '../../contract/token.js';
import { unsafeUrl } from '../../platform/transport.js';
import { Client, serverUrl } from '../client.js';
import { refusedInput } from '../failure.js';
import { type JsonOption, print, show, tell } from '../output.js';
import { StoredLogin } from '../stored-login.js';

function requireSafe(what: string, url: string): void {
  const fault = unsafeUrl(url);
  if (fault) throw refusedInput(`To sign in, ${what} ${fault}.`);
}

const deviceFlow = (sso: Sso): Promise<Session> =>
  atIssuer(sso, async (client) => {
    if (!client.serverMetadata().device_authorization_endpoint)
      throw signInFailed(`The issuer ${sso.issuer} does not offer the device flow. Put a token in DROVER_TOKEN.`);
    const device = await initiateDeviceAuthorization(client, { scope: scopesFor(sso, client).join(' ') });
    tell(
      'Open this address in a browser, on any device:',
      `  ${device.verification_uri_complete ?? device.verification_uri}`,
      `Your code is ${device.user_code}. Waiting for you to confirm it.`,
    );
    const signal = AbortSignal.timeout(device.expires_in * 1000);
    const tokens = await pollDeviceAuthorizationGrant(client, device, undefined, { signal }).catch((error: unknown) => {
      throw signal.aborted ? signInFailed('The code was not confirmed in time. Run "drover login" again.') : error;
    });
    return sessionFrom(sso, tokens);
  });

export async function logIn(options: JsonOption): Promise<void> {
  const url = serverUrl();
  requireSafe('DROVER_URL', url);
  const { sso } = await new Client(url, '').get<LoginOptions>('/v1/login');
  if (!sso)
    throw refusedInput(
      `${url} has no single sign-on. Put a token in DROVER_TOKEN, or ask an admin to set oidc.clientId.`,
    );
  requireSafe("the server's issuer", sso.issuer);
  const session = await deviceFlow(sso);
  const me = await new Client(url, session.token).get<Me>('/v1/me');
  await new StoredLogin(url).save(session);
  show(options, me, ({ name, role }) => [`Signed in to ${url} as ${name}, with the role ${role}.`]);
  if (!session.refreshToken)
    tell(`The issuer gave no refresh token, so this ends at ${new Date(session.expiresAt).toISOString()}.`);
  noteVariable();
}

export async function logOut(): Promise<void> {
  const url = serverUrl();
  const login = new StoredLogin(url);
  if (login.exists()) {
    const session = await login.forget();
    print(`Signed out of ${url}.`);
    if (session)
      await revoke(session).catch((error: unknown) => tell(`The refresh token was not revoked. ${messageOf(error)}`));
  } else print(`You were not signed in to ${url}.`);
  noteVariable();
}

function noteVariable(): void {
  if (process.env.DROVER_TOKEN?.trim()) tell('DROVER_TOKEN is set, and commands use it until you unset it.');
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair } from 'jose';
import Provider from 'oidc-provider';

// The provider's own pages load a font from another host, so these stand in for them.
const html = (body) => `<!doctype html><title>Issuer</title>${body}`;
const LOGIN = html(`<form method="post"><label>Account <input name="account"></label>
  <button>Continue</button><button name="cancel" value="yes">Cancel</button></form>`);
const CONFIRM = '<button form="op.deviceConfirmForm">Confirm</button>';

/**
 * Starts a real OpenID provider on loopback, with the public client `drover`. An account's one group is its name.
 * Each refresh token works once, and a second use ends the whole grant.
 */
export async function startIssuer(scope) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  scope.defer(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const jwks = { keys: [await exportJWK(privateKey)] };
  const issuer = { url, down: false, grants: [], refusals: [], revoked: 0 };

  issuer.register = (redirectUri) => {
    const provider = new Provider(url, {
      jwks,
      clients: [
        {
          client_id: 'drover',
          token_endpoint_auth_method: 'none',
          redirect_uris: [redirectUri],
          grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'],
        },
      ],
      cookies: { keys: ['only for tests'] },
      claims: { groups: ['groups'] },
      conformIdTokenClaims: false,
      clientBasedCORS: (_context, origin) => origin === new URL(redirectUri).origin,
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, groups: [sub] }) }),
      renderError: (context, { error }) => (context.body = html(error)),
      ttl: {
        IdToken: 300,
        AccessToken: 300,
        DeviceCode: 300,
        Interaction: 300,
        RefreshToken: 900,
        Grant: 900,
        Session: 900,
      },
      features: {
        devInteractions: { enabled: false },
        revocation: { enabled: true, allowedPolicy: () => true },
        deviceFlow: {
          enabled: true,
          userCodeInputSource: (context, form) => (context.body = html(form)),
          userCodeConfirmSource: (context, form) => (context.body = html(form + CONFIRM)),
          successSource: (context) => (context.body = html('The device is signed in')),
        },
      },
    });
    provider.on('grant.success', ({ oidc }) => issuer.grants.push(oidc.params.grant_type));
    provider.on(
      'grant.error',
      (_context, { error }) => error === 'authorization_pending' || issuer.refusals.push(error),
    );
    provider.on('grant.revoked', () => issuer.revoked++);
    provider.use(async (context, next) => {
      await next();
      // Without this a client waits five seconds between polls.
      if (context.body?.device_code) context.body.interval = 1;
    });
    const answer = provider.callback();
    server.on('request', (request, response) => {
      if (issuer.down) response.writeHead(503).end();
      else if (request.url.startsWith('/interaction/')) interact(provider, request, response);
      else answer(request, response);
    });
  };
  return issuer;
}

async function interact(provider, request, response) {
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN);
  const { account: accountId, cancel } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (cancel)
    return provider.interactionFinished(request, response, { error: 'access_denied', error_description: 'Cancelled' });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

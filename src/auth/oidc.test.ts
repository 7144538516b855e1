import { beforeAll, expect, it } from '@jest/globals';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { Oidc } from './oidc.js';
import { Config } from '../platform/config.js';

const ISSUER = 'http://127.0.0.1:1/realm';
const NOW = Date.parse('2027-01-04T09:00:00Z');
const CLAIMS = { iss: ISSUER, aud: 'drover', sub: 'person-1', exp: NOW / 1000 + 60, groups: ['developers', 'staff'] };
const roles = [
  { group: 'developers', role: 'operator', clusters: ['dev-*'] },
  { group: 'staff', role: 'viewer' },
];
let keys, documents;

beforeAll(async () => {
  keys = await generateKeyPair('ES256');
  documents = {
    [`${ISSUER}/.well-known/openid-configuration`]: { issuer: ISSUER, jwks_uri: `${ISSUER}/keys` },
    [`${ISSUER}/keys`]: { keys: [await exportJWK(keys.publicKey)] },
  };
});

function oidcWith(settings = {}, issuer = { status: 200 }) {
  const config = new Config({}, { oidc: { issuer: ISSUER, audience: 'drover', roles, ...settings } });
  const transport = async ({ url }) => ({ status: issuer.status, headers: {}, body: JSON.stringify(documents[url]) });
  return Oidc.configured({ config, transport, clock: { now: () => NOW } });
}

const signed = (claims = {}, key = keys.privateKey, alg = 'ES256') =>
  new SignJWT({ ...CLAIMS, ...claims }).setProtectedHeader({ alg }).sign(key);

it('gives the role and clusters of the first rule whose group the person has', async () => {
  const actor = { type: 'oidc', name: 'person-1' };
  expect(await oidcWith().identify(await signed())).toEqual({ actor, role: 'operator', clusters: ['dev-*'] });
  expect(await oidcWith().identify(await signed({ groups: 'staff' }))).toEqual({ actor, role: 'viewer' });
  await expect(oidcWith().identify(await signed({ groups: ['guests'] }))).rejects.toMatchObject({ code: 'NO_ROLE' });
});

it.each([
  ['of another issuer', () => signed({ iss: 'http://127.0.0.1:2' })],
  ['for another audience', () => signed({ aud: 'other' })],
  ['that has expired', () => signed({ exp: NOW / 1000 - 60 })],
  ['that never expires', () => signed({ exp: undefined })],
  ['without a name', () => signed({ sub: undefined })],
  ['signed with another key', async () => signed({}, (await generateKeyPair('ES256')).privateKey)],
  ['signed with a shared secret', () => signed({}, new Uint8Array(32), 'HS256')],
  ['that is not signed', () => new UnsecuredJWT(CLAIMS).encode()],
  ['that is garbage', () => 'a.b.c'],
])('refuses a token %s', async (_what, make) => {
  await expect(oidcWith().identify(await make())).rejects.toMatchObject({ kind: 'unauthenticated' });
});

it('says when a token expired', async () => {
  const expired = await signed({ exp: NOW / 1000 - 60 });
  await expect(oidcWith().identify(expired)).rejects.toThrow('it expired at 2027-01-04T08:59:00');
});

it('takes the name from another claim, but no unverified email', async () => {
  const [oidc, email] = [oidcWith({ nameClaim: 'email' }), 'ops@example.com'];
  expect((await oidc.identify(await signed({ email }))).actor.name).toBe(email);
  await expect(oidc.identify(await signed({ email, email_verified: false }))).rejects.toThrow('not verified');
});

it('tells an outage of the issuer from a bad token, and recovers', async () => {
  const issuer = { status: 502 };
  const oidc = oidcWith({}, issuer);
  await expect(oidc.identify(await signed())).rejects.toMatchObject({ code: 'ISSUER_UNAVAILABLE' });
  issuer.status = 200;
  expect((await oidc.identify(await signed())).role).toBe('operator');
});

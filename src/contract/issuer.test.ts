import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import { UnsecuredJWT } from 'jose';
import { sessionFrom } from './issuer.js';

const NOW = Date.parse('2027-01-04T09:00:00Z');
const SSO = { issuer: 'http://127.0.0.1:1', clientId: 'console', audience: 'drover' };
// The issuer's clock is far from ours.
const jwt = (aud, sub) => new UnsecuredJWT({ aud, sub, iat: 1000, exp: 1300 }).encode();

beforeAll(() => jest.useFakeTimers({ now: NOW }));
afterAll(() => jest.useRealTimers());

it.each([
  ['an access token for the audience', jwt(['other', 'drover'], 'access'), 'access_token'],
  ['an access token for another audience', jwt('other', 'access'), 'id_token'],
  ['an opaque access token', 'opaque', 'id_token'],
])('picks the token that Drover takes, given %s', (_what, accessToken, picked) => {
  const answer = { access_token: accessToken, id_token: jwt('drover', 'id') };
  expect(sessionFrom(SSO, answer).token).toBe(answer[picked]);
});

it('keeps the refresh token of an issuer that gives no new one', () => {
  expect(sessionFrom(SSO, { access_token: jwt('drover') }, 'earlier').refreshToken).toBe('earlier');
});

it('names the audience when no token is for it', () => {
  expect(() => sessionFrom(SSO, { access_token: 'opaque', id_token: jwt('console') })).toThrow('audience "drover"');
});

it('renews a minute early by our own clock, and only with a refresh token', () => {
  const [answer, expiresAt] = [{ access_token: jwt('drover') }, NOW + 300_000];
  expect(sessionFrom(SSO, { ...answer, refresh_token: 'r' })).toMatchObject({ renewAt: NOW + 240_000, expiresAt });
  expect(sessionFrom(SSO, answer)).toMatchObject({ renewAt: expiresAt, expiresAt });
});

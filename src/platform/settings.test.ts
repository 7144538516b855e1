import { expect, it } from '@jest/globals';
import { archiveSettings } from '../audit/archive/archive-settings.js';
import { Limits } from '../auth/limits.js';
import { readTargets } from '../notifications/targets.js';
import { Config } from './config.js';

const BUCKET = { DROVER_ARCHIVE_BUCKET: 'audit', DROVER_ARCHIVE_ENDPOINT: 'http://127.0.0.1:1' };
const ARCHIVE = { ...BUCKET, COS_HMAC_ACCESS_KEY_ID: 'id', COS_HMAC_SECRET_ACCESS_KEY: 'key' };
const HOOK = { name: 'hook', type: 'webhook', url: 'http://127.0.0.1:1', secret: { env: 'KEY' } };
const targets = (...notifications) => readTargets(new Config({ KEY: 'signing-key' }, { notifications }));

it.each([
  [{ DROVER_ARCHIVE_BUCKET: 'audit' }, 'must be set together'],
  [BUCKET, 'needs COS_HMAC_ACCESS_KEY_ID and COS_HMAC_SECRET_ACCESS_KEY, or IBMCLOUD_API_KEY'],
  [{ ...BUCKET, COS_HMAC_ACCESS_KEY_ID: 'id' }, 'must be set together'],
  [{ ...ARCHIVE, DROVER_ARCHIVE_BUCKET: 's3://audit' }, "must be a bucket's name"],
  [{ ...ARCHIVE, DROVER_ARCHIVE_ENDPOINT: 'ftp://127.0.0.1:1' }, 'must be https'],
  [{ ...ARCHIVE, DROVER_ARCHIVE_RETENTION: '1 year' }, 'must be a duration'],
])('refuses the archive settings %j', (env, message) => {
  expect(() => archiveSettings(env, new Config(env))).toThrow(message);
});

it.each([
  [[HOOK, HOOK], 'same name'],
  [[{ ...HOOK, secret: 'in-the-file' }], 'The config file never holds one'],
  [[{ name: 'chat', type: 'slack', url: 'http://127.0.0.1:1' }], 'The config file never holds one'],
  [[{ ...HOOK, secret: { env: 'UNSET' } }], 'names UNSET, which is empty or not set'],
  [[{ ...HOOK, events: ['upgrade.halt'] }], 'Did you mean "upgrade.halted"?'],
  [[{ ...HOOK, type: 'mail' }], 'webhook or slack'],
])('refuses the notifications %j', (notifications, message) => {
  expect(() => targets(...notifications)).toThrow(message);
});

it('narrows a target to some events and clusters', () => {
  const [target] = targets({ ...HOOK, events: ['upgrade.halted'], clusters: ['prod-*'] });
  const wants = (type, name) => target.hears(type, [{ id: 'c1', name, connection: 'ibm' }]);
  expect(wants('upgrade.halted', 'prod-eu')).toBe(true);
  expect(wants('upgrade.ended', 'prod-eu')).toBe(false);
  expect(wants('upgrade.halted', 'dev')).toBe(false);
});

it('refuses a request limit that is no number', () => {
  expect(() => new Limits({ settings: { env: { DROVER_RATE_LIMIT: 'many' } } })).toThrow('DROVER_RATE_LIMIT is "many"');
});

import { describe, expect, it } from '@jest/globals';
import { Config } from '../platform/config.js';
import { TransportError } from '../platform/transport.js';
import { readChecks } from './check.js';

const CLUSTER = { id: 'c1', name: 'shop', provider: 'iks', connection: 'ibm' };
const ENV = { TOKEN: 'a-token-for-the-test' };
const PROMETHEUS = { url: 'http://127.0.0.1:1', query: 'up', max: 1 };

const read = (checks, transport) => readChecks({ config: new Config(ENV, { checks }), transport });
const json = (body, status = 200) => ({ status, headers: {}, body: JSON.stringify(body) });
const vector = (values, rest) =>
  json({
    status: 'success',
    data: {
      resultType: 'vector',
      result: values.map((value, pod) => ({ metric: { pod: `p${pod}` }, value: [0, value] })),
    },
    ...rest,
  });
const ask = (transport, prometheus) =>
  read([{ name: 'load', prometheus: { ...PROMETHEUS, ...prometheus } }], transport)[0].ask(CLUSTER);

describe('a check', () => {
  it.each([
    ['a value on the bound', vector(['1']), true, 'passes: the value is 1, and must be at most 1.'],
    ['a value just above it', vector(['1.00001']), false, 'the value is 1.00001, and'],
    ['one bad series', vector(['0', '3', '2']), false, 'is 3 for {pod="p1"}, the worst of 3 series'],
    ['one NaN', vector(['0', 'NaN']), false, 'gives NaN for {pod="p1"}'],
    ['infinity', vector(['+Inf']), false, 'the value is Infinity'],
    ['no data', vector([]), false, 'gives no data'],
    ['a partial answer', vector(['0'], { warnings: ['store down'] }), false, 'may be partial: store down.'],
    ['a remark on the query', vector(['0'], { warnings: ['PromQL info: not a counter'] }), true, 'passes'],
    ['a login page', { status: 200, headers: {}, body: '<html>' }, false, 'not that of /api/v1/query'],
    ['a redirect', json({}, 302), false, 'HTTP 302.'],
  ])('judges %s', async (_, answer, passes, text) => {
    expect(await ask(async () => answer)).toMatchObject({ passes, message: expect.stringContaining(text) });
  });

  it('fails when the server is out of reach', async () => {
    expect(await ask(() => Promise.reject(new TransportError('refused', false)))).toMatchObject({
      passes: false,
      value: null,
      message: 'Check load fails: Prometheus gave no usable answer: refused.',
    });
  });

  it.each([
    [{ token: { env: 'TOKEN' } }, 'Bearer [secret]'],
    [{ basicAuth: { username: 'drover', password: { env: 'TOKEN' } } }, 'Basic [secret]'],
    [{ headers: { Authorization: 'Custom written-in-the-file' } }, 'Custom [secret]'],
  ])('sends the credentials of %j, and hides them in an error', async (credentials, hidden) => {
    const { message } = await ask(async ({ headers }) => json({ error: headers.authorization }, 500), credentials);
    expect(message).toContain(`HTTP 500: ${hidden}.`);
  });
});

describe('the config file', () => {
  const prometheus = (given) => [{ name: 'a', prometheus: { ...PROMETHEUS, ...given } }];
  const matcher = (text) => [{ name: 'a', alertmanager: { url: PROMETHEUS.url, matchers: [text] } }];

  it.each([
    ['Give either prometheus or alertmanager', [{ name: 'a' }]],
    ['Another check is named "a"', [...prometheus(), ...prometheus()]],
    ['Give max, min or both', prometheus({ max: null })],
    ['min is above max', prometheus({ min: 2 })],
    ['"${node}" is not known here', prometheus({ query: 'up{node="${node}"}' })],
    ['Put ${cluster} inside quotes', prometheus({ query: 'up{cluster=${cluster}}' })],
    ['since credentials are sent to it', prometheus({ url: 'http://prometheus.invalid', token: { env: 'TOKEN' } })],
    ['names UNSET, which is empty or not set', prometheus({ token: { env: 'UNSET' } })],
    ['holds no PEM certificate', prometheus({ caCerts: { env: 'TOKEN' } })],
    ['is not a matcher', matcher('a="1", b="2"')],
    ['is not a matcher', matcher('a=="1"')],
  ])('is refused with: %s', (message, checks) => {
    expect(() => read(checks)).toThrow(message);
  });
});

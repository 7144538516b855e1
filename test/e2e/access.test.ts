import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { sha256 } from '../../src/platform/json.js';
import { runCli, startDrover, startSimulator } from '../support/drover.js';
import { eventually, Scope } from '../support/processes.js';
import { PATCH } from '../support/world.js';
import { bearer, HOSTILE, startReceiver } from '../support/ops.js';

const ROLES = ['viewer', 'operator', 'admin'];
const LATER = { change: PATCH, notBefore: '2099-01-01T00:00:00Z' };
const scope = new Scope();
const tokens = {};
let drover, simulator, storage;

const makeToken = async (request) => (await drover.api('POST', '/v1/tokens', request)).body.token;
const as = (token, method, path, body) => drover.api(method, path, body, bearer(token));

/** Plays a bucket that takes IAM tokens and whose retention policy forbids overwriting, which SeaweedFS cannot do. */
function bucketWithIam() {
  const objects = new Map();
  return ({ method, url, headers, body }) => {
    if (!simulator.sim.ibm.iam.roleOf({ headers })) return 401;
    if (url.includes('object-lock')) return 404;
    if (method === 'GET') return objects.has(url) ? { status: 200, body: objects.get(url) } : 404;
    if (objects.has(url)) return 409;
    objects.set(url, body);
    // The first object is stored, but its answer is lost.
    return objects.size === 1 ? 504 : 200;
  };
}

beforeAll(async () => {
  simulator = await startSimulator(scope);
  storage = await startReceiver(scope, bucketWithIam());
  const archive = { DROVER_ARCHIVE_BUCKET: 'audit', DROVER_ARCHIVE_ENDPOINT: storage.url };
  drover = await startDrover(scope, { ...simulator.variables, ...archive, DROVER_RATE_LIMIT: '400' });
  for (const role of ROLES) tokens[role] = await makeToken({ name: `some-${role}`, role });
});
afterAll(() => scope.close());

it('holds every route of the OpenAPI document to its role', async () => {
  const { paths } = (await drover.api('GET', '/openapi.json')).body;
  const needs = {};
  for (const [path, operations] of Object.entries(paths)) {
    for (const [verb, { description }] of Object.entries(operations)) {
      const [method, url] = [verb.toUpperCase(), path.replaceAll(/\{\w+\}/g, 'nothing')];
      const route = `${method} ${path}`;
      needs[route] = /^Needs (?:no token|the role (\w+))/.exec(description)[1] ?? 'nobody';
      const least = ROLES.indexOf(needs[route]);
      const outcomes = [];
      for (const headers of [{ authorization: '' }, ...ROLES.map((role) => bearer(tokens[role]))]) {
        const { status } = await drover.api(method, url, method === 'GET' ? undefined : {}, headers);
        outcomes.push([401, 403, 429, 500].includes(status) ? status : 'let in');
      }
      const expected = [least < 0 ? 'let in' : 401, ...ROLES.map((_, rank) => (rank < least ? 403 : 'let in'))];
      expect({ route, outcomes }).toEqual({ route, outcomes: expected });
    }
  }
  const needing = (role) => Object.keys(needs).filter((route) => needs[route] === role);
  expect(needing('nobody').sort()).toEqual(['GET /codes/{code}', 'GET /healthz', 'GET /readyz', 'GET /v1/login']);
  expect(needing('viewer').filter((route) => !route.startsWith('GET ') && route !== 'POST /v1/plans')).toEqual([]);
  expect(needing('admin')).toEqual(
    expect.arrayContaining([
      'GET /v1/tokens',
      'POST /v1/tokens',
      'DELETE /v1/tokens/{name}',
      'POST /v1/clusters/{ref}/hand-back',
    ]),
  );
});

describe('a named token', () => {
  it('is shown once, is kept as a hash, and stops working when revoked', async () => {
    const made = await drover.cli(['tokens', 'create', 'ci', '--role', 'operator', '--expires-in', '90d']);
    const token = made.stdout.trim();
    const me = await as(token, 'GET', '/v1/me');
    expect(me.body).toEqual({ type: 'token', name: 'ci', role: 'operator', clusters: null });
    expect({
      cacheControl: me.headers.get('cache-control'),
      contentTypeOptions: me.headers.get('x-content-type-options'),
    }).toEqual({ cacheControl: 'no-store', contentTypeOptions: 'nosniff' });
    const record = JSON.stringify([await drover.api('GET', '/v1/tokens'), await drover.api('GET', '/v1/events')]);
    expect({ hasToken: record.includes(token), hasHash: record.includes(sha256(token)) }).toEqual({
      hasToken: false,
      hasHash: true,
    });
    expect((await as(sha256(token), 'GET', '/v1/me')).status).toBe(401);

    expect((await drover.cli(['tokens', 'revoke', 'ci'])).status).toBe(0);
    const successor = await makeToken({ name: 'ci', role: 'viewer' });
    expect((await as(token, 'GET', '/v1/me')).status).toBe(401);
    expect((await as(successor, 'GET', '/v1/me')).body.role).toBe('viewer');
  });

  it('expires, and says so', async () => {
    const token = await makeToken({ name: 'brief', role: 'viewer', expiresIn: '1ms' });
    await eventually(async () => (await as(token, 'GET', '/v1/me')).body.detail?.includes('Token brief expired'));
    expect((await drover.api('GET', '/v1/tokens')).body.items.at(-1)).toMatchObject({
      name: 'brief',
      status: 'expired',
    });
  });

  it.each([
    [{ name: 'some-viewer', role: 'admin' }, 409, 'exists'],
    [{ name: 'admin', role: 'viewer' }, 409, 'first admin token'],
    [{ name: 'a b', role: 'viewer' }, 422, 'letters'],
    [{ name: 'x', role: 'operater' }, 422, 'Did you mean "operator"?'],
    [{ name: 'x', role: 'viewer', clusters: [] }, 422, 'clusters: Is empty'],
  ])('is refused as %j', async (request, status, detail) => {
    expect((await drover.api('POST', '/v1/tokens', request)).body).toMatchObject({
      status,
      detail: expect.stringContaining(detail),
    });
  });

  it('sees and reaches only its own clusters, even as an admin', async () => {
    const token = await makeToken({ name: 'classic', role: 'admin', clusters: ['*-classic'] });
    const other = (await drover.api('POST', '/v1/upgrades', { cluster: 'iks-vpc', ...LATER })).body.id;
    const own = (await as(token, 'POST', '/v1/upgrades', { cluster: 'iks-classic', ...LATER })).body;
    expect(own.submittedBy).toEqual({ type: 'token', name: 'classic' });
    const read = async (path) => (await as(token, 'GET', path)).body.items;
    expect((await read('/v1/clusters')).map(({ name }) => name)).toEqual(['iks-classic']);
    expect((await read('/v1/upgrades')).map(({ id }) => id)).toEqual([own.id]);
    expect(new Set((await read('/v1/events')).map(({ streamId }) => streamId))).toEqual(new Set([own.id]));
    expect(await read('/v1/events?cluster=iks-vpc')).toEqual([]);
    for (const [status, ...request] of [
      [422, 'POST', '/v1/upgrades', { cluster: 'iks-vpc', change: PATCH }],
      [404, 'POST', `/v1/upgrades/${other}/abort`],
      [404, 'GET', `/v1/upgrades/${other}/events`],
      [404, 'GET', `/v1/events?upgrade=${other}&format=markdown`],
      [403, 'POST', '/v1/tokens', { name: 'wider', role: 'admin' }],
      [403, 'GET', '/v1/audit/verification'],
      [403, 'GET', '/metrics'],
    ]) {
      expect({ request, status: (await as(token, ...request)).status }).toEqual({ request, status });
    }
    const campaign = await as(token, 'PUT', '/v1/campaigns/wide', {
      intent: LATER,
      waves: [{ name: 'all', clusters: ['iks-*'], approval: 'required' }],
    });
    expect(new Set(JSON.stringify(campaign.body.waves).match(/iks-\w+/g))).toEqual(new Set(['iks-classic']));
  });
});

describe('the events of every stream', () => {
  let id;
  const list = async (query, token = tokens.admin) => (await as(token, 'GET', `/v1/events?${query}`)).body;

  beforeAll(async () => {
    const intent = { cluster: 'iks-vpc', ...LATER, ticket: 'CHG-7', reason: HOSTILE };
    id = (await as(tokens.operator, 'POST', '/v1/upgrades', intent)).body.id;
    await as(tokens.operator, 'POST', `/v1/upgrades/${id}/abort`, { reason: HOSTILE });
    await drover.settle(id);
  });

  it('are filtered and paged', async () => {
    const { items } = (await drover.api('GET', `/v1/upgrades/${id}/events`)).body;
    expect((await list('ticket=CHG-7&cluster=iks-vpc')).items).toEqual(items);
    expect((await list('ticket=CHG-7&actor=some-operator')).items).toEqual(
      items.filter(({ actor }) => actor.type === 'token'),
    );
    expect((await list(`ticket=CHG-7&from=${items[0].at}`)).items).toEqual(items);
    expect((await list(`ticket=CHG-7&to=${items[0].at}`)).items).toEqual([]);
    const first = await list('ticket=CHG-7&limit=1');
    expect(first.items.concat((await list(`ticket=CHG-7&cursor=${first.next}`)).items)).toEqual(items);
    expect((await list('from=yesterday')).detail).toContain('not an instant');
    expect((await list('format=markdown')).detail).toContain('upgrade: Is required');
  });

  it('include those of tokens for admins alone', async () => {
    const hasTokens = async (token) => (await list('', token)).items.some(({ type }) => type === 'TokenCreated');
    expect({ admin: await hasTokens(tokens.admin), operator: await hasTokens(tokens.operator) }).toEqual({
      admin: true,
      operator: false,
    });
  });

  it('are exported with a hostile reason as text', async () => {
    const exported = async (format) =>
      (await drover.cli(['audit', 'export', '--upgrade', id, '--format', format])).stdout;
    const [jsonl, csv, markdown] = await Promise.all(['jsonl', 'csv', 'markdown'].map(exported));
    const events = jsonl
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events[0].data.intent.reason).toBe(HOSTILE);
    expect(csv.trimEnd().split('\n')).toHaveLength(events.length + 1);
    expect(csv).toContain(`UpgradeSubmitted,token,some-operator,iks-vpc,CHG-7,"'=1+1\\n| row |\\u001b[31m`);
    expect(markdown).toContain(
      String.raw`| Reason | =1+1\\n\| row \|\\u001b\[31m &lt;!channel&gt; \[link\](https\://example.com) &lt;img src=x&gt; |`,
    );
    expect(jsonl + csv + markdown).not.toContain('\u001b');
    const negotiated = await drover.api('GET', `/v1/events?upgrade=${id}`, undefined, { accept: 'text/csv' });
    expect(negotiated.body).toBe(csv);
  });

  it('are filtered by type, and give the nodes of a ticket', async () => {
    const aborts = await list(`upgrade=${id}&type=AbortRequested`);
    expect(aborts.items.map(({ type }) => type)).toEqual(['AbortRequested']);
    const { stdout } = await drover.cli(['audit', 'nodes', '--ticket', 'CHG-7', '--format', 'csv']);
    expect(stdout).toMatch(
      new RegExp(`^cluster,node,replacedBy,from,to,status,.*\niks-vpc,kube-[\\w-]+,,.*,pending,,${id},some-operator,,`),
    );
  });

  it('reach the archive with an IAM key, each once, past a lost answer and an expired token', async () => {
    const uploads = () =>
      storage.requests.filter(({ method, status }) => method === 'PUT' && [200, 504].includes(status));
    await eventually(() => uploads().length > 0);
    simulator.sim.ibm.iam.expireTokens();
    const poller = await makeToken({ name: 'after-expiry', role: 'viewer' });
    await eventually(async () =>
      (await as(poller, 'GET', '/metrics')).body.includes('drover_archive_pending_events 0\n'),
    );
    const lines = (text) => text.trimEnd().split('\n').sort();
    expect(
      lines(
        uploads()
          .map(({ body }) => body)
          .join(''),
      ),
    ).toEqual(lines(await list('format=jsonl')));
    expect(storage.requests.map(({ status }) => status)).toEqual(expect.arrayContaining([504, 409, 401]));
  });
});

it('has metrics for every example alert, and no id or name in their labels', async () => {
  await drover.api('GET', '/v1/no-such-route');
  const { body } = await as(tokens.viewer, 'GET', '/metrics');
  expect(body).toContain('drover_upgrades{status="aborted"} 1\n');
  expect(body).toContain('route="/v1/upgrades/:id/abort"');
  expect(body).not.toMatch(/no-such-route|nothing|iks-vpc|="[^"]*[0-9a-f]{16}/);
  const { groups } = parse(readFileSync(new URL('../../examples/alerts.yml', import.meta.url), 'utf8'));
  const used = groups[0].rules.flatMap(({ expr }) => expr.match(/drover_\w+/g) ?? []);
  expect(used.filter((name) => !body.includes(` ${name.replace(/_count$/, '')} `))).toEqual([]);
});

it('limits the requests of each caller', async () => {
  const token = await makeToken({ name: 'eager', role: 'viewer' });
  for (let sent = 0; sent < 400; sent += 50)
    await Promise.all(Array.from({ length: 50 }, () => as(token, 'GET', '/v1/me')));
  const { body, headers } = await as(token, 'GET', '/v1/me');
  expect({ code: body.code, hasRetryAfter: Number(headers.get('retry-after')) > 0 }).toEqual({
    code: 'TOO_MANY_REQUESTS',
    hasRetryAfter: true,
  });
  expect((await as(tokens.viewer, 'GET', '/v1/me')).status).toBe(200);
});

it('limits failed logins, and lets a valid token from the same address in', async () => {
  const answers = await Promise.all(Array.from({ length: 210 }, (_, index) => as(`wrong-${index}`, 'GET', '/v1/me')));
  expect(answers.map(({ body }) => body.code)).toContain('TOO_MANY_FAILED_LOGINS');
  expect({
    viewer: (await as(tokens.viewer, 'GET', '/v1/me')).status,
    admin: (await drover.api('GET', '/v1/me')).status,
  }).toEqual({ viewer: 200, admin: 200 });
});

it('tells a viewer at the terminal which role is missing', async () => {
  const env = { DROVER_URL: drover.url, DROVER_TOKEN: tokens.viewer };
  expect(await runCli(scope, ['tokens', 'list'], env)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs the role admin, and some-viewer has the role viewer'),
  });
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { BIN, startDrover, startSimulator, TOKEN } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';

const PATCH = { type: 'patch' };
const LATER = { cluster: 'iks-vpc', change: PATCH, notBefore: '9999-01-01T00:00:00Z' };

const scope = new Scope();
let drover, env, record;
/** The gateway leaves each request for which `hangs` is true unanswered, and keeps a function that lets it through. */
let hangs = () => false;
const held = [];

async function startGateway(sim) {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    const serve = () => {
      const answer =
        url === '/hook'
          ? { status: 200, body: '{"verdict": "go"}' }
          : sim.handle({ method, url: origin + url, headers, body }, Date.now());
      response.writeHead(answer.status, answer.headers).end(answer.body);
    };
    if (hangs(request)) held.push({ method, url, serve });
    else serve();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  scope.defer(() => server.close().closeAllConnections());
  return origin;
}

beforeAll(async () => {
  const { sim } = await startSimulator(scope);
  record = sim.record;
  const origin = await startGateway(sim);
  const config = join(scope.directory(), 'drover.yaml');
  const hook = { name: 'storage', url: `${origin}/hook`, secret: { env: 'SECRET' }, timeout: '20s' };
  writeFileSync(config, JSON.stringify({ hooks: [hook] }));
  env = { ...sim.variables(origin), SECRET: 'a-key-for-the-test', NODE_OPTIONS: '--max-old-space-size=384' };
  drover = await startDrover(scope, env, ['--config', config]);
});
afterAll(() => scope.close());

const submit = (intent, headers) => drover.api('POST', '/v1/upgrades', intent, headers);
const eventsOf = async (id) => (await drover.api('GET', `/v1/upgrades/${id}/events?limit=500`)).body.items;

it('goes on answering with a stored pattern that would make a matcher backtrack', async () => {
  const clusters = [`${'{*,*}'.repeat(50)}X`, `${'*?'.repeat(126)}X`];
  expect((await drover.api('PUT', '/v1/freezes/odd', { clusters, reason: 'Odd' })).status).toBe(200);
  const campaign = { kind: 'Campaign', intent: { change: PATCH }, waves: [{ name: 'all', clusters }] };
  expect((await drover.api('POST', '/v1/plans', campaign)).status).toBeLessThan(500);
});

it('refuses a body that is nested 5,000 deep, and an instant past the year 9999', async () => {
  expect(await submit(`{"cluster": ${'['.repeat(5000)}${']'.repeat(5000)}}`)).toMatchObject({
    status: 422,
    body: { detail: 'The body is nested deeper than the limit of 64 levels.' },
  });
  expect(await submit({ ...LATER, notBefore: '9999-12-31T23:59:59-05:00' })).toMatchObject({
    status: 422,
    body: { errors: [{ pointer: '/notBefore', message: expect.stringContaining('past the year 9999') }] },
  });
});

it('keeps the second key of an equal intent, and stays ready beside 300 streams that nobody reads', async () => {
  const { id } = (await submit(LATER, { 'idempotency-key': 'A' })).body;
  expect(await submit(LATER, { 'idempotency-key': 'B' })).toMatchObject({ status: 200, body: { id } });

  const headers = { authorization: `Bearer ${TOKEN}`, accept: 'text/event-stream' };
  const open = async () => (await once(get(`${drover.url}/v1/upgrades/${id}/events`, { headers }), 'response'))[0];
  const streams = await Promise.all(Array.from({ length: 300 }, open));
  expect((await drover.api('GET', '/readyz')).status).toBe(200);
  await drover.api('POST', `/v1/upgrades/${id}/abort`);
  for (const stream of await Promise.all(streams.map(text))) expect(stream).toContain('UpgradeEnded');

  expect(await submit(LATER, { 'idempotency-key': 'B' })).toMatchObject({
    status: 200,
    body: { id, status: 'aborted' },
  });
  expect(await submit({ ...LATER, ticket: 'T' }, { 'idempotency-key': 'B' })).toMatchObject({
    status: 422,
    body: { code: 'IDEMPOTENCY_KEY_REUSED' },
  });
});

it('names a hook whose first call hangs; on SIGTERM it settles its write and cancels its reads', async () => {
  hangs = ({ url }) => url === '/hook';
  const { id } = (await submit({ cluster: 'iks-vpc', change: PATCH, pools: ['edge'] })).body;
  const waiting = await eventually(async () => {
    const { body } = await drover.api('GET', `/v1/upgrades/${id}`);
    return body.waitingOn.reason !== 'QUEUED' && body.waitingOn;
  });
  expect(waiting).toMatchObject({ reason: 'HOOK', message: expect.stringMatching(/^Hook storage has not answered/) });
  expect(held).toHaveLength(1);

  hangs = ({ url }) => /replace/i.test(url);
  held.pop().serve();
  const write = await eventually(() => held.pop());
  hangs = () => true;
  void drover.api('POST', '/v1/plans', { cluster: 'iks-classic', change: PATCH }).catch(() => undefined);
  await eventually(() => held.length > 0);
  drover.process.child.kill('SIGTERM');
  await eventually(() => drover.process.stderr.includes('Drover is shutting down'));
  expect(await drover.api('GET', '/readyz')).toMatchObject({ status: 503, body: { code: 'SHUTTING_DOWN' } });
  write.serve();
  expect(await drover.process.exited).toBe(0);
  expect(drover.process.stderr).not.toContain('"level":"error"');

  // The next process is stopped in the middle of a reconcile's read.
  held.length = 0;
  await drover.start();
  await eventually(() => held.length > 0);
  const before = await eventsOf(id);
  expect(before.at(-1)).toMatchObject({ type: 'WriteSettled', data: { outcome: { is: 'accepted' } } });
  expect(await drover.process.stop('SIGTERM')).toBe(0);

  hangs = () => false;
  await drover.start();
  expect((await drover.settle(id)).status).toBe('succeeded');
  expect(JSON.stringify(await eventsOf(id))).not.toMatch(/UNREACHABLE|shutting down/);
  expect(record.disruptedTwice).toEqual([]);
});

describeWith('prlimit')('the embedded database', () => {
  it('exits with the cause when it cannot write, and keeps what it acknowledged', async () => {
    const put = (name) => drover.api('PUT', `/v1/freezes/${name}`, { clusters: ['none'], reason: 'Test' });
    expect((await put('kept')).status).toBe(200);
    execFileSync('prlimit', ['--pid', String(drover.process.child.pid), '--fsize=1']);
    await expect(put('lost')).rejects.toThrow();
    expect(await drover.process.exited).toBe(1);
    expect(drover.process.stderr).toMatch(/The embedded database failed.*File too large/);
    expect(drover.process.stderr).toContain(drover.dataDir);

    await drover.start();
    expect((await drover.api('GET', '/v1/freezes/kept')).status).toBe(200);
  });
});

it('names the directory and the setting when the data directory or a file in it cannot be written', async () => {
  await drover.process.stop('SIGTERM');
  // Root is bound by permissions only without this capability.
  const [program, ...args] = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : ['env'];
  const locked = scope.directory();
  chmodSync(locked, 0o500);
  const global = join(drover.dataDir, 'database', 'global');
  chmodSync(join(global, readdirSync(global)[0]), 0o400);
  for (const dataDir of [locked, drover.dataDir]) {
    const refused = scope.spawn(
      program,
      [...args, process.execPath, BIN, 'serve', '--port', '0', '--data-dir', dataDir],
      { env: { ...env, PATH: process.env.PATH } },
    );
    expect(await refused.exited).toBe(1);
    expect(refused.stderr).toContain(`Could not write in the data directory ${dataDir}: `);
    expect(refused.stderr).toMatch(/EACCES.*--data-dir or DROVER_DATA_DIR/s);
  }
});

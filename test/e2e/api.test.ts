import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { runCli, startDrover, startSimulator } from '../support/drover.js';
import { eventually, Scope } from '../support/processes.js';
import { brokenPromises, PATCH } from '../support/world.js';

const scope = new Scope();
const intent = { cluster: 'iks-vpc', change: PATCH };
let drover, simulator;

beforeAll(async () => {
  simulator = await startSimulator(scope);
  drover = await startDrover(scope, simulator.variables);
});
afterAll(() => scope.close());

it.each([
  [{ ...intent, pool: ['edge'] }, 422, 'pool: Unknown field "pool". Did you mean "pools"?'],
  [{ ...intent, pools: [] }, 422, 'leave the field out to mean every pool'],
  [{ ...intent, update_all_workers: true }, 422, 'no toggle is needed'],
  [{ ...intent, change: { ...PATCH, force: true } }, 422, 'change.force: Unknown field "force": no toggle'],
  [{ ...intent, change: { type: 'pacth' } }, 422, 'Did you mean "patch"?'],
  [{ ...intent, change: { type: 'kubernetes-version', version: 1.4 } }, 422, 'ambiguous'],
  [{ ...intent, cluster: 'iks-vcp' }, 422, 'Did you mean "iks-vpc"?'],
  [{ ...intent, rollout: { soak: '5 minutes' } }, 422, 'rollout.soak: "5 minutes" is not a duration'],
  ['{"cluster":', 400, 'not JSON'],
  [{ ...intent, reason: 'x'.repeat(300_000) }, 413, '256 KiB'],
])('refuses bad input %#, and stores and sends nothing', async (body, status, detail) => {
  const answer = await drover.api('POST', '/v1/upgrades', body);
  expect({ status: answer.status, detail: answer.body.detail }).toEqual({
    status,
    detail: expect.stringContaining(detail),
  });
  expect(answer.headers.get('content-type')).toContain('application/problem+json');
  expect({ upgrades: (await drover.api('GET', '/v1/upgrades')).body.items, writes: simulator.record.writes }).toEqual({
    upgrades: [],
    writes: [],
  });
});

it('needs a token under /v1, and none for its OpenAPI document', async () => {
  expect((await drover.api('GET', '/v1/upgrades', undefined, { authorization: 'Bearer wrong' })).status).toBe(401);
  const { paths } = await (await fetch(`${drover.url}/openapi.json`)).json();
  expect(paths['/v1/upgrades'].post.requestBody.content['application/json'].schema.required).toEqual([
    'cluster',
    'change',
  ]);
});

it("links a problem to its code's entry, which needs no token", async () => {
  const { body } = await drover.api('GET', '/v1/nothing');
  expect(body).toMatchObject({ type: 'about:blank', documentation: '/codes/NO_SUCH_ROUTE' });
  const page = await fetch(drover.url + body.documentation);
  expect({ type: page.headers.get('content-type'), text: await page.text() }).toEqual({
    type: 'text/html; charset=utf-8',
    text: expect.stringContaining('lists its routes at <code>/docs</code>'),
  });
  expect((await drover.api('GET', '/codes/node_ot')).body).toMatchObject({
    status: 404,
    detail: expect.stringContaining('Did you mean NODE_OUT?'),
  });
});

it('explains a code with no server', async () => {
  const explain = (code) => runCli(scope, ['explain', code], { DROVER_URL: 'http://127.0.0.1:1' });
  const [known, mistyped] = await Promise.all([explain('node_gone'), explain('NODE_GON')]);
  expect({ known, mistyped }).toMatchObject({
    known: { status: 0, stdout: expect.stringMatching(/^NODE_GONE\n.*was removed.*What to do\n.*drover skip/s) },
    mistyped: { status: 2, stderr: expect.stringContaining('Did you mean NODE_GONE?') },
  });
});

it('stops at start-up on a bad setting, and names it', async () => {
  const serve = (env, dataDir = scope.directory()) =>
    runCli(scope, ['serve', '--port', '0', '--data-dir', dataDir], env);
  expect(await serve({ DROVER_POLL_INTERVAL: 'soon' })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('DROVER_POLL_INTERVAL is "soon"'),
  });
  expect(await serve({ DATABASE_URL: 'postgresql://127.0.0.1:1/none' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('DATABASE_URL'),
  });
  expect(await serve({}, drover.dataDir)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Another Drover'),
  });
});

it('rolls a cluster on the embedded database across a kill -9, with every step on record', async () => {
  const { status, headers, body } = await drover.api('POST', '/v1/upgrades', intent);
  expect({
    status,
    location: headers.get('location'),
    repeatStatus: (await drover.api('POST', '/v1/upgrades', intent)).status,
  }).toEqual({ status: 202, location: `/v1/upgrades/${body.id}`, repeatStatus: 200 });
  await eventually(() => simulator.record.disruptions.length >= 2);
  await drover.process.stop('SIGKILL');
  await drover.start();

  const watched = await drover.cli(['watch', body.id, '--json']);
  expect({
    exitCode: watched.status,
    status: JSON.parse(watched.stdout).status,
    disruptions: simulator.record.disruptions.length,
  }).toEqual({ exitCode: 0, status: 'succeeded', disruptions: 5 });
  expect(brokenPromises(simulator.record)).toEqual([]);

  const { items } = (await drover.api('GET', `/v1/upgrades/${body.id}/events?limit=500`)).body;
  expect(items.map(({ sequence }) => sequence)).toEqual(items.map((_, index) => index + 1));
  const stream = await drover.api('GET', `/v1/upgrades/${body.id}/events`, undefined, {
    accept: 'text/event-stream',
    'last-event-id': '3',
  });
  expect([...stream.body.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data))).toEqual(items.slice(3));
  expect((await drover.api('POST', `/v1/upgrades/${body.id}/pause`)).status).toBe(409);
  expect((await drover.api('POST', `/v1/upgrades/${body.id}/revert`)).status).toBe(422);
  expect(await drover.process.stop('SIGTERM')).toBe(0);
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, expect, it } from '@jest/globals';
import { runCli } from '../support/drover.js';
import { Scope } from '../support/processes.js';
import { PLANS, realPlan } from '../support/terraform.js';

const scope = new Scope();
afterAll(() => scope.close());

const check = (name, flags, env) => runCli(scope, ['check', '--terraform', `${PLANS}${name}.json`, ...flags], env);

async function serving(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url} ${request.headers['content-length'] ?? 'no body'}`);
    const [status, body] = answer(request.url);
    response.writeHead(status).end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  scope.defer(() => server.close());
  return { requests, env: { DROVER_URL: `http://127.0.0.1:${server.address().port}` } };
}

it('exits with 3 for a blocker on standard input, with no server', async () => {
  const args = ['check', '--terraform', '-', '--offline', '--json'];
  const { status, stdout } = await runCli(scope, args, {}, JSON.stringify(realPlan('image')));
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 3, clear: false, findings: [{ intent: {} }] });
});

it('exits with 0 for an accepted blocker, and writes a comment with the intent', async () => {
  const { status, stdout } = await check('image', ['--offline', '--accept', 'TF_ROLLS_NODES', '--format', 'markdown']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/#### Warning `TF_ROLLS_NODES`.*```yaml\ncluster: rke2-vsphere\n/s);
});

it('exits with 1 when the server cannot be reached, also for a plan that changes nothing', async () => {
  expect(await check('unchanged', [])).toMatchObject({ status: 1, stderr: expect.stringContaining('Cannot reach') });
});

it.each([
  ['check --terraform - --offline', 'terraform show -json'],
  ['check --terraform - --accept TF_ROLL_NODES', 'TF_ROLLS_NODES'],
  ['check prod --terraform -', 'either a cluster or'],
  ['check prod --offline', 'only with --terraform'],
])('exits with 2 for drover %s', async (line, cause) => {
  expect(await runCli(scope, line.split(' '), {}, '{}')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
});

it("sends the server nothing of the plan but its cluster's id and name", async () => {
  const { requests, env } = await serving((url) =>
    url.startsWith('/v1/upgrades') ? [200, { items: [] }] : [404, { code: 'UNKNOWN_CLUSTER', detail: 'None.' }],
  );
  expect((await check('settings', [], env)).status).toBe(3);
  expect(requests).toEqual([
    'GET /v1/upgrades?limit=1 no body',
    'GET /v1/clusters/c-m-example no body',
    'GET /v1/clusters/rke2-vsphere no body',
  ]);
});

it('writes the plan of an intent as a comment', async () => {
  const plan = {
    cluster: { name: 'prod', provider: 'iks', connection: 'ibm' },
    steps: [{ kind: 'node', action: 'replace', name: 'w1', pool: 'a|b', zone: null, from: '1', to: '2' }],
    findings: [{ code: 'CANNOT_DRAIN', severity: 'blocker', message: 'A <b> stays.', hint: 'Move it.' }],
    sourceChanges: [],
  };
  const { env } = await serving(() => [200, plan]);
  const intent = 'cluster: prod\nchange: { type: patch }';
  const { status, stdout } = await runCli(scope, ['plan', '-f', '-', '--format', 'markdown'], env, intent);
  expect(status).toBe(2);
  expect(stdout).toContain('#### Blocker `CANNOT_DRAIN`\n\nA &lt;b> stays. Move it.');
  expect(stdout).toContain('| replace | w1 | a\\|b |  | 1 | 2 |');
});

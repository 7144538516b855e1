import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { BIN, runCli, startDrover, startSimulator, TOKEN } from '../support/drover.js';
import { eventually, Scope } from '../support/processes.js';
import { PATCH } from '../support/world.js';

const scope = new Scope();
const LATER = '2099-01-01T00:00:00Z';
const WINDOW = 'kind: Window\nname: nights\ntimezone: UTC\ncron: "0 3 29 2 *"\nduration: 6h\n---\n';
const UPGRADE = 'cluster: iks-vpc\nchange: { type: patch }\n';
let drover, simulator;

beforeAll(async () => {
  simulator = await startSimulator(scope, { speed: 3000 });
  const config = join(scope.directory(), 'drover.yaml');
  writeFileSync(config, 'policies: [{ clusters: [iks-classic], require: [window] }]');
  drover = await startDrover(scope, simulator.variables, ['--config', config]);
});
afterAll(() => scope.close());

const cli = (line, input) => drover.cli(line.split(' '), input);
const count = async (collection) => (await drover.api('GET', `/v1/${collection}`)).body.items.length;
const submit = async (fields) =>
  (await drover.api('POST', '/v1/upgrades', { cluster: 'iks-vpc', change: PATCH, ...fields })).body;
const abort = (id) => drover.api('POST', `/v1/upgrades/${id}/abort`);
const spawnCli = (args, url = drover.url) =>
  scope.spawn(process.execPath, [BIN, ...args], { env: { DROVER_URL: url, DROVER_TOKEN: TOKEN } });

describe('what is refused starts nothing', () => {
  it.each([
    ['upgrade iks-vpc --patch', 'Pass --yes'],
    ['upgrade iks-vpc --yes', 'one or more of'],
    ['upgrade iks-vpc --version 1.34 --yes', "unknown option '--version'"],
    ['upgrade iks-vpc --kube-version 1.20 --yes', 'Blocker '],
    ['status ffffffff', 'ffffffff'],
    ['plan -f missing.yaml', 'no such file'],
  ])('drover %s', async (line, cause) => {
    const { status, stdout, stderr } = await cli(`${line} --json`);
    expect({ exitCode: status, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause) });
    expect(JSON.parse(stdout)).toMatchObject({ code: expect.any(String), detail: expect.any(String) });
    expect(await count('upgrades')).toBe(0);
  });

  it.each([
    ['a blocked plan', 'cluster: iks-vpc\nchange: { type: kubernetes-version, version: 1.20 }', 'stdin:10: The plan'],
    ['an unknown pool', `${UPGRADE}pools: [egde]`, 'stdin:12: pools.0: '],
    ['an unknown window', `${UPGRADE}window: days`, '"days"'],
  ])('a file whose last document has %s', async (_, last, cause) => {
    const { status, stderr } = await cli('apply -f -', `${WINDOW}${UPGRADE}---\n${last}`);
    expect({ exitCode: status, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause) });
    expect({ windows: await count('windows'), upgrades: await count('upgrades') }).toEqual({ windows: 0, upgrades: 0 });
  });
});

it('makes one roll of several change flags', async () => {
  const { status, stdout } = await cli(
    'upgrade rke2-vsphere --kube-version 1.34 --kubelet-arg max-pods=200 --dry-run --json',
  );
  const { steps } = JSON.parse(stdout);
  expect({ exitCode: status, nodes: new Set(steps.map(({ name }) => name)).size, to: steps[0].to }).toEqual({
    exitCode: 0,
    nodes: steps.length,
    to: expect.stringMatching(/^v1\.34\..*max-pods=200/),
  });
});

it("counts a file's own window towards a policy that requires one", async () => {
  const upgrade = UPGRADE.replace('iks-vpc', 'iks-classic');
  const campaign =
    'kind: Campaign\nname: c\nintent: {change: {type: patch}}\nwaves: [{name: a, clusters: [iks-classic]}]';
  const listing = WINDOW.replace('---', 'clusters: [iks-c*]\n---');
  expect((await cli('plan -f -', `${WINDOW}${upgrade}`)).stdout).toContain('Blocker WINDOW_REQUIRED');
  expect((await cli('plan -f -', `${WINDOW}${upgrade}window: nights`)).status).toBe(0);
  expect((await cli('plan -f -', `${listing}${upgrade}---\n${campaign}`)).status).toBe(0);
});

it('plans and applies a file whose documents name a window that it defines further down', async () => {
  const schedule = 'kind: Schedule\nname: s\nwindow: nights\nintent: {change: {type: patch}}\nclusters: [iks-vpc]\n';
  const file = `${UPGRADE}window: nights\nticket: 0123\n---\n${schedule}---\n${WINDOW}`;
  const planned = await cli('plan -f - --json', file);
  expect({
    exitCode: planned.status,
    steps: JSON.parse(planned.stdout)[0].steps.length,
    windows: await count('windows'),
  }).toEqual({ exitCode: 0, steps: 5, windows: 0 });

  const applied = await cli('apply -f - --json', file);
  const [upgrade, ...others] = JSON.parse(applied.stdout);
  expect({ exitCode: applied.status, ticket: upgrade.intent.ticket, others: others.map(({ name }) => name) }).toEqual({
    exitCode: 0,
    ticket: '0123',
    others: ['s', 'nights'],
  });
  await abort(upgrade.id);
});

it('lets check pass for an upgrade that is far off, and leaves that running at Ctrl-C', async () => {
  const { id } = await submit({ notBefore: LATER });
  const watcher = spawnCli(['watch', id.slice(0, 8)]);
  await eventually(() => watcher.stderr.includes('2099'));
  expect({ exitCode: await watcher.stop('SIGINT'), stderr: watcher.stderr }).toEqual({
    exitCode: 1,
    stderr: expect.stringContaining('keeps running'),
  });
  expect(await cli('check iks-vpc')).toMatchObject({ status: 0, stdout: expect.stringContaining(`${id} of iks-vpc`) });
  expect(await cli(`abort ${id}`)).toMatchObject({ status: 0, stdout: expect.stringContaining('aborted') });
  expect((await cli(`watch ${id}`)).status).toBe(3);
});

it('exits with 3 at a halt, gives the cause and the choices, and fails check', async () => {
  const iks = simulator.sim.ibm.cluster('iks-vpc');
  // At this speed a worker that is not stuck can be back before the next reconcile.
  iks.workerFates.push('stuck');
  const { status, stdout } = await cli('apply -f - --wait', `${UPGRADE}pools: [edge]\nrollout: { nodeTimeout: 1ms }`);
  const [, id] = /drover retry (\w+)\n +Checks again/.exec(stdout);
  expect({ exitCode: status, stdout }).toEqual({
    exitCode: 3,
    stdout: expect.stringMatching(/Halted [A-Z_]+\n {2}\S/),
  });
  const checked = await cli('check iks-vpc --json');
  expect({ exitCode: checked.status, report: JSON.parse(checked.stdout) }).toMatchObject({
    exitCode: 3,
    report: { clear: false, upgrades: [{ status: 'halted' }] },
  });
  await abort(id);
  await eventually(async () => (await drover.api('GET', `/v1/upgrades/${id}`)).body.status === 'aborted');
  const stuckWorker = () => {
    simulator.sim.timeline.advanceTo(Date.now());
    return iks.workers.find(({ state }) => state === 'provisioning');
  };
  iks.heal(await eventually(stuckWorker));
});

it('upgrades with --yes --wait, in plain lines, and then reminds of Terraform', async () => {
  const { status, stdout, stderr } = await cli('upgrade iks-vpc --kube-version 1.34 --pool edge --yes --wait --json');
  const upgrade = JSON.parse(stdout);
  expect({ exitCode: status, status: upgrade.status, pools: upgrade.intent.pools }).toEqual({
    exitCode: 0,
    status: 'succeeded',
    pools: ['edge'],
  });
  expect(stderr).toMatch(/iks-vpc \[\d\/3\] kube-\S+: done\n/);
  expect(stderr).not.toContain('\x1b');
  const reminder = { status: 0, stdout: expect.stringContaining('kube_version = "1.33" -> "1.34"') };
  expect(await cli(`status ${upgrade.id.slice(0, 6)}`)).toMatchObject(reminder);
  expect(await cli('check iks-vpc')).toMatchObject(reminder);
  expect(await cli(`revert ${upgrade.id}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no way back'),
  });
  expect(await cli('hand-back iks-vpc')).toMatchObject({ status: 2, stderr: expect.stringContaining('no holds') });
});

describe('against a stand-in for the server', () => {
  async function standIn(answer) {
    const server = createServer(answer).listen(0, '127.0.0.1');
    await once(server, 'listening');
    scope.defer(() => server.close());
    return `http://127.0.0.1:${server.address().port}`;
  }

  it('watches on through cut connections and error pages', async () => {
    const upgrade = await submit({ notBefore: LATER, change: { type: 'kubernetes-version', version: '1.35' } });
    await abort(upgrade.id);
    const turns = [
      (response) => response.end(JSON.stringify(upgrade)),
      (response) => response.destroy(),
      (response) => response.writeHead(502).end('<html>Bad gateway</html>'),
      (response) => response.end(JSON.stringify({ ...upgrade, status: 'succeeded' })),
    ];
    const watcher = spawnCli(['watch', upgrade.id], await standIn((_, response) => turns.shift()(response)));
    expect({ exitCode: await watcher.exited, stderr: watcher.stderr }).toEqual({
      exitCode: 0,
      stderr: expect.stringContaining('Trying again'),
    });
  });

  it.each([
    ['--image /dc1/vm/a', { type: 'image', image: '/dc1/vm/a' }],
    ['--kubelet-arg a=1,b=2 --kubelet-arg v=2 c=', { type: 'kubelet-args', set: ['a=1,b=2', 'v=2', 'c='] }],
  ])('sends %s as written', async (flags, change) => {
    const url = await standIn((request, response) => request.pipe(response));
    const { stdout } = await runCli(scope, `upgrade dc1 ${flags} --yes --json`.split(' '), { DROVER_URL: url });
    expect(JSON.parse(stdout)).toEqual({ cluster: 'dc1', change });
  });

  it('exits with 1 when there is no server', async () => {
    expect(await runCli(scope, ['list'])).toMatchObject({ status: 1, stderr: expect.stringContaining('drover serve') });
  });
});

it('loads no library but commander before it runs a command', async () => {
  const hook = `export const resolve = (name, context, next) => { if (/^[@a-z][^:]*$/.test(name) && context.parentURL?.includes('/dist/') && name !== 'commander') throw new Error('loads ' + name); return next(name, context); }`;
  const register = `import { register } from 'node:module'; register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});`;
  const NODE_OPTIONS = `--no-deprecation --import=data:text/javascript,${encodeURIComponent(register)}`;
  expect(await runCli(scope, ['--help'], { NODE_OPTIONS })).toMatchObject({ status: 0, stderr: '' });
});

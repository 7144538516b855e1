import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { runCli, startDrover, startSimulator } from '../support/drover.js';
import { Scope } from '../support/processes.js';

const scope = new Scope();
const window = (hour) => `kind: Window\nname: leap\ntimezone: UTC\ncron: "0 ${hour} 29 2 *"\nduration: 6h\n`;
const FREEZE = 'kind: Freeze\nname: close\nreason: Close\nfrom: 2099-01-01T00:00:00Z\n';
const SCHEDULE = 'kind: Schedule\nname: s\nwindow: leap\nintent: {change: {type: patch}}\nclusters: [iks-vpc]\n';
const campaign = (clusters) =>
  `kind: Campaign\nname: c\nintent: {change: {type: patch}}\nwaves: [{name: a, clusters: [${clusters}], approval: required}]`;
let drover, directory, operator;

beforeAll(async () => {
  const { variables } = await startSimulator(scope);
  const config = join(scope.directory(), 'drover.yaml');
  writeFileSync(config, 'policies: [{ clusters: [iks-classic], require: [ticket] }]');
  drover = await startDrover(scope, variables, ['--config', config]);
  directory = scope.directory();
  operator = (await drover.api('POST', '/v1/tokens', { name: 'ci', role: 'operator' })).body.token;
});
afterAll(() => scope.close());

function write(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    if (text === null) rmSync(join(directory, name));
    else writeFileSync(join(directory, name), text);
  }
}

const args = (command, ...more) => [command, '-f', directory, '--set', 'fleet', '--prune', ...more];
const asOperator = (line) => runCli(scope, line, { DROVER_URL: drover.url, DROVER_TOKEN: operator });
const names = async (collection) => (await drover.api('GET', `/v1/${collection}`)).body.items.map(({ name }) => name);

it('keeps the server as a directory says, and prunes nothing else', async () => {
  await drover.api('PUT', '/v1/freezes/stop', { reason: 'Incident', clusters: ['iks-classic'] });
  write({ 'a/s.yml': SCHEDULE, 'freeze.yaml': FREEZE, 'window.yaml': window(3), 'README.md': '#', '.git/x.yaml': 'x' });
  expect((await drover.cli(args('apply'))).status).toBe(0);
  expect(await asOperator(args('apply'))).toMatchObject({ status: 0, stderr: '' });

  write({ 'window.yaml': window(9), 'freeze.yaml': null });
  const planned = JSON.parse((await asOperator(args('plan', '--json'))).stdout);
  expect(planned).toMatchObject([
    { name: 's', diff: { action: 'unchanged' }, estimate: { start: expect.stringContaining('-02-29T09:00') } },
    { name: 'leap', diff: { action: 'changed', fields: [{ field: 'cron', from: '0 3 29 2 *', to: '0 9 29 2 *' }] } },
    { name: 'close', diff: { action: 'delete' } },
  ]);
  expect(await asOperator(args('apply'))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs the role admin. Nothing was applied.'),
  });

  write({ 'window.yaml': null });
  expect(await drover.cli(args('plan'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no window "leap"'),
  });
  write({ 'a/s.yml': null });
  expect(await drover.cli(args('apply'))).toMatchObject({ status: 2, stderr: expect.stringContaining('no document') });
  write({ 'other.yaml': window(3).replace('leap', 'other') });
  expect((await drover.cli(args('apply'))).status).toBe(0);
  expect({
    windows: await names('windows'),
    freezes: await names('freezes'),
    schedules: await names('schedules'),
  }).toEqual({
    windows: ['other'],
    freezes: ['stop'],
    schedules: [],
  });
});

it('applies nothing with --strict when a blocker leaves a cluster out, and blocks an edited campaign', async () => {
  expect(await drover.cli(['apply', '-f', '-', '--strict'], campaign('iks-vpc, iks-classic'))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/CLUSTERS_LEFT_OUT[^]*Left out: iks-classic\n +TICKET_REQUIRED/),
  });
  expect(await names('campaigns')).toEqual([]);
  expect((await drover.cli(['apply', '-f', '-', '--strict'], campaign('iks-vpc'))).status).toBe(0);
  expect(await drover.cli(['plan', '-f', '-'], campaign('iks-classic'))).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/waves.a.clusters = \["iks-vpc"\] -> \["iks-classic"\][^]*Blocker CAMPAIGN_EXISTS/),
  });
});

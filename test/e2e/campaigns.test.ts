import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { badGateway } from '../../src/simulator/simulator.js';
import { BIN, startDrover, startSimulator } from '../support/drover.js';
import { startReceiver, writeJson } from '../support/ops.js';
import { eventually, Scope } from '../support/processes.js';

const scope = new Scope();
afterAll(() => scope.close());

const CAMPAIGN = `
kind: Campaign
name: edge
intent: { change: { type: patch }, pools: [edge] }
waves:
  - { name: all, clusters: ["iks-*"], approval: required }
`;
const SCHEDULE = {
  window: 'yearly',
  intent: { change: { type: 'patch' } },
  clusters: ['iks-vpc'],
};

it('plans, runs and shows a campaign, and then shows and copies the fleet with the providers down', async () => {
  const { sim, record, variables } = await startSimulator(scope, { speed: 3000 });
  const receiver = await startReceiver(scope);
  const notifications = [{ name: 'chat', type: 'slack', url: { env: 'CHAT_URL' }, events: ['upgrade.undone'] }];
  const flags = ['--config', writeJson(scope, { notifications })];
  const drover = await startDrover(scope, { ...variables, CHAT_URL: receiver.url }, flags);
  const plan = await drover.cli(['plan', '-f', '-'], CAMPAIGN);
  expect({ exitCode: plan.status, stdout: plan.stdout }).toEqual({
    exitCode: 0,
    stdout: expect.stringMatching(/Does not apply: iks-classic[^]*Forecast:/),
  });
  expect((await drover.cli(['apply', '-f', '-'], CAMPAIGN)).status).toBe(0);
  expect((await drover.api('PUT', '/v1/campaigns/edge', { ...SCHEDULE, window: undefined })).status).toBe(422);
  expect((await drover.api('POST', '/v1/campaigns/edge/resume')).status).toBe(409);
  expect(record.writes).toEqual([]);
  expect((await drover.cli(['campaigns', 'approve', 'edge', '--wave', 'all'])).status).toBe(0);
  const watched = await drover.cli(['campaigns', 'watch', 'edge']);
  expect({ exitCode: watched.status, stdout: watched.stdout }).toEqual({
    exitCode: 0,
    stdout: expect.stringContaining('succeeded, 1 of 1 clusters done'),
  });
  expect(record.disruptions).toHaveLength(2);
  const listed = await drover.cli(['campaigns', '--json', '--status', 'succeeded']);
  expect(JSON.parse(listed.stdout).items).toMatchObject([{ name: 'edge' }]);

  const next = {
    after: 'edge',
    intent: { change: { type: 'patch' }, pools: ['none'] },
    waves: [{ name: 'all', clusters: ['iks-*'] }],
  };
  expect(await drover.api('PUT', '/v1/campaigns/next', next, { prefer: 'wait=5, respond-async' })).toMatchObject({
    status: 202,
    body: { status: 'waiting', waitingOn: { reason: 'PLANNING' } },
  });
  expect(
    await drover.cli(['apply', '-f', '-'], JSON.stringify({ kind: 'Campaign', name: 'next', ...next })),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No cluster can take the change'),
  });

  await drover.api('PUT', '/v1/windows/yearly', { timezone: 'UTC', cron: '0 0 29 2 *', duration: '1m' });
  expect((await drover.api('POST', '/v1/plans', SCHEDULE)).body.estimate).toBeDefined();
  expect((await drover.api('PUT', '/v1/schedules/leap', SCHEDULE)).body.nextRun).toMatch(/-02-29T00:00/);
  expect((await drover.cli(['schedules'])).stdout).toMatch(/leap +yearly/);
  expect(await drover.cli(['drift'])).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/iks-vpc +all +no .* patch: [^]*1 cluster: 1 drifted\./),
  });
  expect((await drover.api('GET', '/metrics')).body).toContain(
    'drover_schedule_clusters{schedule="leap",state="drifted"} 1',
  );
  expect((await drover.api('DELETE', '/v1/schedules/leap')).status).toBe(200);

  const label = { type: 'node-metadata', labels: { set: { team: 'web' } } };
  const labelled = await drover.api('POST', '/v1/upgrades', { cluster: 'rke2-ec2', pools: ['pool3'], change: label });
  expect((await drover.settle(labelled.body.id)).status).toBe('succeeded');
  sim.rancher.cluster('rke2-ec2').edit(({ rkeConfig }) => delete rkeConfig.machinePools[2].labels);
  expect((await drover.cli(['check', 'rke2-ec2'])).stdout).toMatch(
    /label team of pool pool3 is gone again[^]*\nUndone:/,
  );
  expect((await drover.cli(['clusters', 'rke2-*', 'iks-vpc'])).stdout).toMatch(
    /^NAME.*\nrke2-ec2 .*undone.*\n.*\n.*\n\n3 clusters, \d+ nodes: 1 with a change undone/,
  );
  await eventually(() => receiver.requests.length > 0);

  await eventually(async () =>
    (await drover.api('GET', '/v1/clusters')).body.items.every((one) => one.reading.detailed),
  );
  drover.process.child.kill('SIGTERM');
  await drover.process.exited;
  sim.fault = badGateway;
  await drover.start();
  await eventually(async () => (await drover.api('GET', '/v1/clusters')).body.problems.length === 2);
  const stale = await drover.cli(['clusters']);
  expect(stale.stdout).toMatch(/iks-vpc .*behind, mixed versions .*ago \(stale\)/);
  expect(stale.stderr).toContain('Connection "ibm"');
  expect(receiver.requests.map(({ body }) => body)).toEqual([expect.stringContaining('has been undone')]);

  const file = join(scope.directory(), 'fleet.json');
  writeFileSync(file, (await drover.cli(['clusters', '--json'])).stdout);
  const rehearsal = scope.spawn(process.execPath, [BIN, 'simulate', '--fleet', file], { env: {} });
  await eventually(() => rehearsal.stdout.includes('# ready'));
  expect(rehearsal.stderr).toMatch(/^Copied (\d+) of \1 clusters\.\n$/);
});

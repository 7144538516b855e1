import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { badGateway } from '../../src/simulator/simulator.js';
import { BIN, startDrover, startSimulator } from '../support/drover.js';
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
  const drover = await startDrover(scope, variables);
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
  expect((await drover.api('DELETE', '/v1/schedules/leap')).status).toBe(200);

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

  const file = join(scope.directory(), 'fleet.json');
  writeFileSync(file, (await drover.cli(['clusters', '--json'])).stdout);
  const rehearsal = scope.spawn(process.execPath, [BIN, 'simulate', '--fleet', file], { env: {} });
  await eventually(() => rehearsal.stdout.includes('# ready'));
  expect(rehearsal.stderr).toMatch(/^Copied (\d+) of \1 clusters\.\n$/);
}, 180_000);

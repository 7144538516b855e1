import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startDrover, startSimulator } from '../support/drover.js';
import { eventually, Scope } from '../support/processes.js';
import { PATCH } from '../support/world.js';

const scope = new Scope();
const WEEKEND = { timezone: 'Europe/Berlin', days: ['Sat'], start: '22:00', end: '4:00' };
let drover, simulator;

beforeAll(async () => {
  simulator = await startSimulator(scope);
  drover = await startDrover(scope, simulator.variables);
});
afterAll(() => scope.close());

it('keeps a window and its zone across a restart', async () => {
  expect((await drover.api('PUT', '/v1/windows/weekend', WEEKEND)).status).toBe(200);
  for (const [name, body, detail] of [
    ['weekend', { ...WEEKEND, timezone: 'Europe/Berln' }, 'Europe/Berln'],
    ['weekend', { ...WEEKEND, name: 'other' }, '"other" differs from "weekend"'],
    ['a%20b', WEEKEND, 'is not a name'],
  ])
    expect(await drover.api('PUT', `/v1/windows/${name}`, body)).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining(detail) },
    });
  await drover.process.stop('SIGKILL');
  await drover.start();
  expect((await drover.cli(['windows'])).stdout).toContain('weekend  sat 22:00-04:00 Europe/Berlin');
  expect(
    (await drover.api('GET', '/v1/windows/weekend/occurrences?from=2027-03-28T00:00:00Z&count=2')).body.items,
  ).toEqual([
    { start: '2027-03-27T21:00:00.000Z', end: '2027-03-28T02:00:00.000Z' },
    { start: '2027-04-03T20:00:00.000Z', end: '2027-04-04T02:00:00.000Z' },
  ]);
  expect((await drover.api('DELETE', '/v1/windows/weekend')).status).toBe(200);
  expect((await drover.api('GET', '/v1/windows/weekend')).status).toBe(404);
});

it('warns in the API, plan and apply that either day field of a cron is enough', async () => {
  const monthly = { kind: 'Window', name: 'monthly', timezone: 'UTC', cron: '0 12 28-31 * 6', duration: '1h' };
  const { body } = await drover.api('PUT', '/v1/windows/monthly', monthly);
  expect(body.findings).toMatchObject([{ code: 'CRON_EITHER_DAY', severity: 'warning' }]);
  for (const command of ['plan', 'apply']) {
    const printed = await drover.cli([command, '-f', '-'], JSON.stringify(monthly));
    expect(printed).toMatchObject({ status: 0, stdout: expect.stringContaining('"0 12 * * 6#L"') });
  }
});

it('stops the fleet with one command, and wakes it with another', async () => {
  const { name } = JSON.parse((await drover.cli(['freezes', 'create', '--reason', 'Incident', '--json'])).stdout);
  const { body } = await drover.api('POST', '/v1/upgrades', { cluster: 'iks-vpc', change: PATCH, pools: ['edge'] });
  await eventually(async () =>
    (await drover.api('GET', `/v1/upgrades/${body.id}`)).body.waitingOn.message.includes(name),
  );
  expect(simulator.record.writes).toEqual([]);
  expect((await drover.cli(['freezes', 'delete', name])).status).toBe(0);
  expect((await drover.settle(body.id)).status).toBe('succeeded');
});

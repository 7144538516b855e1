import { readdirSync } from 'node:fs';
import { afterAll, expect, it } from '@jest/globals';
import { BIN, runCli, startSimulator } from '../support/drover.js';
import { eventually, Scope } from '../support/processes.js';

const scope = new Scope();
afterAll(() => scope.close());

it('rolls its own clusters whatever the environment names, and leaves nothing behind', async () => {
  const production = await startSimulator(scope, { fleet: false });
  const TMPDIR = scope.directory();
  const env = { ...production.variables, DATABASE_URL: 'postgresql://127.0.0.1:1/production', TMPDIR };
  const rehearsal = scope.spawn(process.execPath, [BIN, 'rehearse', '--speed', '6000'], { env });
  await eventually(() => rehearsal.stdout.includes('drover clusters'));
  const exported = Object.fromEntries(
    [...rehearsal.stdout.matchAll(/export (\w+)=(\S+)/g)].map((line) => line.slice(1)),
  );

  const rolled = await runCli(scope, ['upgrade', 'iks-vpc', '--patch', '--pool', 'edge', '--yes', '--wait'], exported);
  expect(rolled).toMatchObject({ status: 0, stdout: expect.stringContaining('succeeded') });

  expect(readdirSync(TMPDIR)).not.toEqual([]);
  expect(await rehearsal.stop('SIGINT')).toBe(0);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

it('names a failure that it does not know, and starts nothing', async () => {
  const { status, stdout, stderr } = await runCli(scope, ['rehearse', '--fail', 'meteor']);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain('meteor');
});

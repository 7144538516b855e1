import { afterAll, expect, it } from '@jest/globals';
import { startDrover, startSimulator } from '../support/drover.js';
import { Scope } from '../support/processes.js';

const scope = new Scope();
afterAll(() => scope.close());

it('passes the built-in fleet, and then fails with the fix for a cluster that is out of reach', async () => {
  const { sim, record, variables } = await startSimulator(scope);
  const drover = await startDrover(scope, variables);

  const { body } = await drover.api('GET', '/v1/diagnostics');
  expect(body.checks.filter(({ status }) => status === 'failed')).toEqual([]);
  expect(body.checks.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['database', 'queue', 'connection ibm', 'cluster ibm:iks-classic']),
  );

  sim.ibm.cluster('iks-vpc').kube.reachable = false;
  const { status, stdout } = await drover.cli(['doctor', 'iks-vpc']);
  expect(stdout).toMatch(/failed +cluster ibm:iks-vpc +Its Kubernetes API is out of reach.*\n +Fix: Check/);
  expect({ exitCode: status, namesOtherCluster: stdout.includes('iks-classic'), writes: record.writes }).toEqual({
    exitCode: 1,
    namesOtherCluster: false,
    writes: [],
  });
});

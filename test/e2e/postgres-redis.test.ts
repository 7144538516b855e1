import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startDrover, startSimulator } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';
import { startPostgres, startRedis } from '../support/servers.js';
import { brokenPromises, version } from '../support/world.js';

describeWith('initdb', 'redis-server')('on real PostgreSQL', () => {
  const scope = new Scope();
  let postgres;
  beforeAll(async () => void (postgres = await startPostgres(scope)));
  afterAll(() => scope.close());

  it('rolls a cluster with an API and two workers, while one is killed and Redis is wiped', async () => {
    const [redis, { record, variables }] = [await startRedis(scope), await startSimulator(scope)];
    const env = { ...variables, DATABASE_URL: await postgres.newDatabase(), REDIS_URL: redis.url };
    const [api, worker] = await Promise.all(
      ['api', 'worker', 'worker'].map((role) => startDrover(scope, env, ['--role', role])),
    );

    const submitted = await api.cli(['upgrade', 'iks-vpc', '--kube-version', '1.35', '--yes', '--json']);
    await eventually(() => record.disruptions.length >= 1);
    await worker.process.stop('SIGKILL');
    await redis.process.stop('SIGKILL');
    await redis.start();

    expect({
      status: (await api.settle(JSON.parse(submitted.stdout).id)).status,
      disruptions: record.disruptions.length,
    }).toEqual({ status: 'succeeded', disruptions: 5 });
    expect(brokenPromises(record)).toEqual([]);
  });

  it('keeps its queue in the database when there is no Redis', async () => {
    const { record, variables } = await startSimulator(scope);
    const drover = await startDrover(scope, { ...variables, DATABASE_URL: await postgres.newDatabase() });
    const { body } = await drover.api('POST', '/v1/upgrades', {
      cluster: 'iks-vpc',
      change: version('1.34'),
      pools: ['edge'],
    });
    expect({ status: (await drover.settle(body.id)).status, disruptions: record.disruptions.length }).toEqual({
      status: 'succeeded',
      disruptions: 2,
    });
  });
});

// Runs two workers and an API on real PostgreSQL and Redis, and kills, stops or wipes one after another.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { providePrograms } from '../../scripts/lib/programs.js';
import { startDrover, startSimulator } from '../support/drover.js';
import { eventually, Scope } from '../support/processes.js';
import { query, startPostgres, startRedis } from '../support/servers.js';
import { brokenPromises, PATCH } from '../support/world.js';

const UPGRADES = Number(parseArgs({ options: { upgrades: { type: 'string', default: '200' } } }).values.upgrades);
const RESUME_WITHIN_MS = 30_000;
process.env.PATH = providePrograms();
const scope = new Scope();

try {
  const [postgres, redis] = [await startPostgres(scope), await startRedis(scope)];
  const { sim, record, variables } = await startSimulator(scope, { speed: 30, fleet: false });
  const names = Array.from({ length: UPGRADES }, (_, index) => `c${index}`);
  for (const name of [...names, 'spare']) {
    sim.ibm.add({
      name,
      master: '1.33.12_1561',
      workers: '1.33.11_1558',
      pools: [{ name: 'default', zones: ['a', 'b'] }],
    });
  }
  let providerCalls = 0;
  sim.fault = (_request, serve) => ((providerCalls += 1), serve());
  const env = { ...variables, DATABASE_URL: postgres.url, REDIS_URL: redis.url, DROVER_POLL_INTERVAL: '' };
  const [api, ...workers] = await Promise.all(
    ['api', 'worker', 'worker'].map((role) => startDrover(scope, env, ['--role', role])),
  );

  const acknowledged = new Set();
  const submit = async (cluster) => {
    const { status, body } = await api.api(
      'POST',
      '/v1/upgrades',
      { cluster, change: PATCH },
      { 'idempotency-key': cluster },
    );
    return status < 300 && acknowledged.add(body.id);
  };
  const submitting = (async () => {
    for (const name of names) await eventually(() => submit(name), 300_000).then(() => setTimeout(1000));
  })();

  const killAndStart = async (...victims) => {
    await Promise.all(victims.map(({ process }) => process.stop('SIGKILL')));
    await Promise.all(victims.map((victim) => victim.start()));
  };
  const faults = {
    'kill -9 of a worker': () => killAndStart(workers[0]),
    'SIGSTOP of a worker for 40 s': async () => {
      workers[1].process.child.kill('SIGSTOP');
      await setTimeout(40_000);
      workers[1].process.child.kill('SIGCONT');
    },
    'PostgreSQL down for 15 s': async () => {
      await postgres.process.stop('SIGQUIT');
      // Reconciles that had already loaded their stream may still be reading from the provider.
      await setTimeout(5000);
      const before = providerCalls;
      const statuses = [(await api.api('GET', '/v1/upgrades')).status, (await api.api('GET', '/readyz')).status];
      await setTimeout(10_000);
      assert.deepEqual(
        [statuses, providerCalls - before],
        [[503, 503], 0],
        'Without its database Drover must do nothing',
      );
      await postgres.start();
    },
    'Redis down for 10 s, and wiped': async () => {
      await redis.process.stop('SIGKILL');
      assert(await submit('spare'), 'An intent must be accepted without Redis');
      await setTimeout(10_000);
      await redis.start();
    },
    'kill -9 of the API and both workers': () => killAndStart(api, ...workers),
  };

  const count = async (condition, values) =>
    Number(
      (await query(postgres.url, `SELECT count(*) FROM streams WHERE kind = 'upgrade' AND ${condition}`, values))[0]
        .count,
    );
  const isBusy = async () => acknowledged.size <= UPGRADES || (await count("status IN ('waiting', 'running')")) > 0;
  const slowest = {};
  let injected = 0;
  for (const end = Date.now() + 30 * 60_000; Date.now() < end && (await isBusy()); injected += 1) {
    await setTimeout(8000);
    const [name, inject] = Object.entries(faults)[injected % Object.keys(faults).length];
    await inject();
    const endedAt = new Date();
    await eventually(async () => (await count('wake_at <= $1', [endedAt])) === 0);
    slowest[name] = Math.max(slowest[name] ?? 0, Date.now() - endedAt);
    console.log(
      `${name}: all that was due had been looked at after ${Date.now() - endedAt} ms; ${await count('ended')} ended`,
    );
  }
  await submitting;

  const succeeded = await count("status = 'succeeded' AND id = ANY($1)", [[...acknowledged]]);
  console.log({
    acknowledged: acknowledged.size,
    succeeded,
    disruptions: record.disruptions.length,
    injected,
    throttled: sim.ibm.throttled,
    slowest,
  });
  assert.deepEqual(brokenPromises(record), []);
  assert.deepEqual(
    { succeeded, upgrades: await count('TRUE'), disruptions: record.disruptions.length },
    { succeeded: UPGRADES + 1, upgrades: UPGRADES + 1, disruptions: 2 * (UPGRADES + 1) },
  );
  assert(Math.max(...Object.values(slowest)) <= RESUME_WITHIN_MS, 'Work must resume within 30 s');
} finally {
  await scope.close();
}
process.exit();

import { addCluster, PATCH, version } from '../test/support/world.js';
import { median, medianMs, startStack } from './support.js';

const CLUSTERS = 1000;
const RUNS = 5;
const POLICY = { type: 'combined', changes: [version('latest-1'), PATCH, { type: 'recycle', olderThan: '30d' }] };

/** Reading a large fleet takes half an hour, so each cluster gets a copy of one real reading and of one real upgrade. */
export async function benchDrift(scope) {
  const { sim, sql, start } = await startStack(scope, 3000);
  const add = (index) => addCluster(sim, `store-${index}`);
  add(0);
  const drover = await start('all', { DROVER_POLL_INTERVAL: '50ms' });
  await drover.settle((await drover.api('POST', '/v1/upgrades', { cluster: 'store-0', change: PATCH })).body.id);
  await drover.api('PUT', '/v1/windows/rare', { timezone: 'UTC', cron: '0 0 29 2 *', duration: '12h' });
  const schedule = { window: 'rare', intent: { change: POLICY }, clusters: ['*'] };
  const saved = await drover.api('PUT', '/v1/schedules/policy', schedule);
  if (saved.status !== 200) throw new Error(saved.body.detail);
  await drover.api('GET', '/v1/clusters/store-0');

  const rows = Array.from({ length: CLUSTERS - 1 }, (_, index) => `('${add(index + 1).id}', 'store-${index + 1}')`);
  const copies = `(VALUES ${rows.join()}) AS copy(key, name)`;
  await sql(
    drover,
    `INSERT INTO fleet_readings (connection, cluster, reading)
     SELECT connection, key, jsonb_set(jsonb_set(reading::jsonb, '{listed,id}', to_jsonb(key)), '{listed,name}', to_jsonb(name))
     FROM fleet_readings, ${copies}`,
  );
  await sql(
    drover,
    `INSERT INTO streams (id, kind, version, hash, schema_version, state, status, ended, cluster, tenure)
     SELECT md5(key), kind, version, hash, schema_version, state, status, ended, 'iks:' || key, tenure
     FROM streams, ${copies} WHERE kind = 'upgrade'`,
  );
  await drover.process.stop('SIGTERM');
  await drover.start();

  const both = async () => {
    const path = '/v1/schedules/policy/drift?limit=500';
    const first = (await drover.api('GET', path)).body;
    const items = [...first.items, ...(await drover.api('GET', `${path}&cursor=${first.next}`)).body.items];
    const judged = items.filter(({ matches }) => matches !== null).length;
    if (judged !== CLUSTERS) throw new Error(`Only ${judged} clusters have a verdict.`);
  };
  const times = [];
  for (let run = 0; run < RUNS; run += 1) times.push(await medianMs(1, both));
  const commandMs = await medianMs(3, async () => {
    const { stdout, stderr } = await drover.cli(['drift', 'policy']);
    if (!stdout.includes(`${CLUSTERS} clusters`)) throw new Error(stderr);
  });
  return { firstMs: times[0], medianMs: median(times), worstMs: Math.max(...times), commandMs };
}

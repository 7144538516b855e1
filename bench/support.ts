import { readFileSync } from 'node:fs';
import { Database } from '../src/platform/database/database.js';
import { createLog } from '../src/platform/log.js';
import { startDrover, startSimulator } from '../test/support/drover.js';
import { query, startPostgres, startRedis } from '../test/support/servers.js';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** With BENCH_DATABASE=embedded, Drover runs as it does by default: one process, with no PostgreSQL server and no Redis. */
export const EMBEDDED = process.env.BENCH_DATABASE === 'embedded';

/** Only one process can have the embedded database open, so Drover is stopped meanwhile. */
async function queryEmbedded(drover, statement) {
  await drover.process.stop('SIGTERM');
  const database = await Database.open({ dataDir: drover.dataDir }, createLog('silent'));
  const rows = await query(database.connection, statement).finally(() => database.close());
  await drover.start();
  return rows;
}

/** The databases, an empty simulator, and a way to start Drover on them with default settings. */
export async function startStack(scope, speed = 1) {
  const servers = EMBEDDED
    ? {}
    : { DATABASE_URL: (await startPostgres(scope)).url, REDIS_URL: (await startRedis(scope)).url };
  const simulator = await startSimulator(scope, { speed, fleet: false });
  const env = { ...simulator.variables, ...servers, DROVER_POLL_INTERVAL: '' };
  const start = (role = 'all', more = {}) => startDrover(scope, { ...env, ...more }, ['--role', role]);
  const sql = (drover, statement) =>
    EMBEDDED ? queryEmbedded(drover, statement) : query(servers.DATABASE_URL, statement);
  return { ...simulator, start, sql };
}

/** The CPU time and the peak memory of a Drover process so far. */
export function usage({ process: { child } }) {
  const stat = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1];
  return { at: Date.now(), cpuMs: (Number(stat[11]) + Number(stat[12])) * 10, peakMb: peakKb / 1024 };
}

/** Six at a time. */
export async function inLanes(items, act) {
  const waiting = [...items];
  const lane = async () => {
    while (waiting.length > 0) await act(waiting.pop());
  };
  await Promise.all(Array.from({ length: 6 }, lane));
}

export const submitAll = (drover, clusters, intent) =>
  inLanes(clusters, async (cluster) => {
    const { status, body } = await drover.api('POST', '/v1/upgrades', { cluster, ...intent });
    if (status !== 202) throw new Error(body.detail);
  });

export async function medianMs(runs, act) {
  const times = [];
  for (let run = 0; run < runs; run += 1) {
    const start = performance.now();
    await act(run);
    times.push(performance.now() - start);
  }
  return median(times);
}

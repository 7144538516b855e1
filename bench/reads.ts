import { execFileSync } from 'node:child_process';
import { BIN, TOKEN } from '../test/support/drover.js';
import { addCluster, PATCH } from '../test/support/world.js';
import { median, medianMs, startStack } from './support.js';

async function oneUpgrade(scope) {
  const { sim, sql, start } = await startStack(scope, 600);
  addCluster(sim, 'bench');
  const drover = await start();
  const { id } = await drover.settle(
    (await drover.api('POST', '/v1/upgrades', { cluster: 'bench', change: PATCH })).body.id,
  );
  return { drover, id, sql: (statement) => sql(drover, statement) };
}

/** Fills the database with copies of one real upgrade. */
export async function benchReads(scope) {
  const { drover, id, sql } = await oneUpgrade(scope);
  const [{ version }] = await sql(`SELECT version FROM streams WHERE id = '${id}'`);
  let copies = 0;
  const timeAt = async (events) => {
    const series = `generate_series(${copies + 1}, ${(copies = Math.ceil(events / version))}) n`;
    await sql(`INSERT INTO streams (id, kind, version, hash, schema_version, state, status, ended, cluster, ticket)
      SELECT md5(n::text), kind, version, hash, schema_version, state, status, ended, CASE WHEN n % 10 = 0 THEN cluster ELSE 'other' || n % 1000 END, 'T' || n
      FROM streams, ${series} WHERE id = '${id}'`);
    await sql(`INSERT INTO events (stream_id, sequence, type, schema_version, at, actor_type, actor_name, data, previous_hash, hash)
      SELECT md5(n::text), sequence, type, schema_version, at, actor_type, actor_name, data, previous_hash, hash
      FROM events, ${series} WHERE stream_id = '${id}' ORDER BY n, sequence`);
    await sql('VACUUM ANALYZE');
    await sql('CHECKPOINT');
    const ids = await sql(`SELECT md5((1 + floor(random() * ${copies}))::text) AS id FROM generate_series(1, 300)`);
    const paths = {
      list: () => '/v1/upgrades',
      byCluster: () => '/v1/upgrades?cluster=bench',
      byStatus: () => '/v1/upgrades?status=halted',
      byTicket: (run) => `/v1/upgrades?ticket=T${run + 1}`,
      read: (run) => `/v1/upgrades/${ids[run].id}`,
      events: (run) => `/v1/upgrades/${ids[run].id}/events`,
    };
    const times = {};
    for (const [name, pathOf] of Object.entries(paths)) {
      times[name] = await medianMs(300, async (run) => {
        const { status } = await drover.api('GET', pathOf(run));
        if (status !== 200) throw new Error(`${pathOf(run)} answered ${status}.`);
      });
    }
    return times;
  };
  const [smallMs, largeMs] = [await timeAt(100_000), await timeAt(1_000_000)];
  return {
    smallMs,
    largeMs,
    worstRatio: Math.max(...Object.keys(smallMs).map((name) => largeMs[name] / smallMs[name])),
  };
}

export async function benchCli(scope) {
  const { drover, id } = await oneUpgrade(scope);
  const env = { DROVER_URL: drover.url, DROVER_TOKEN: TOKEN };
  const commands = [
    ['-e', '0'],
    [BIN, '--help'],
    [BIN, 'status', id],
  ];
  const times = commands.map(() => []);
  // In turns, so that a busy moment hits all three alike.
  for (let round = 0; round < 40; round += 1) {
    for (const [index, args] of commands.entries())
      times[index].push(await medianMs(1, () => execFileSync(process.execPath, args, { env })));
  }
  const [nodeMs, helpMs, statusMs] = times.map(median);
  return { nodeMs, helpMs, statusMs, helpRatio: helpMs / nodeMs, statusRatio: statusMs / nodeMs };
}

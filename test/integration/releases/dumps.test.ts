import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { rebuild } from '../../../src/platform/store/rebuild.js';
import { STREAM_KINDS } from '../../../src/app/stream-kinds.js';
import { auditedNodes } from '../../support/audit.js';
import { describeWith, Scope } from '../../support/processes.js';
import { query, startPostgres } from '../../support/servers.js';
import { ADMIN, brokenPromises } from '../../support/world.js';
import { DUMPED_AT, worldOn } from './support.js';

const here = new URL('.', import.meta.url);
const dumps = readdirSync(here).filter((file) => /^[\d.]+\.sql\.gz$/.test(file));

describeWith('initdb')('a stored database', () => {
  const scope = new Scope();
  let postgres;
  beforeAll(async () => void (postgres = await startPostgres(scope)));
  afterAll(() => scope.close());

  it.each(dumps)('of %s opens whole, and its upgrades finish', async (dump) => {
    const url = await postgres.newDatabase();
    await query(url, gunzipSync(readFileSync(new URL(dump, here))).toString());
    const world = await worldOn(scope, url, DUMPED_AT);
    const { sim, core, record } = world;
    // This repeats what the provider had been asked before the dump was taken.
    for (const iks of ['paused', 'replacing'].map((name) => sim.ibm.cluster(name))) iks.replace(iks.workers[0], true);
    record.disruptions.length = 0;
    const list = async () => (await core.upgrades.list({ limit: 100 }, ADMIN)).items;
    const ids = Object.fromEntries((await list()).map(({ cluster, id }) => [cluster.name, id]));

    expect((await list()).map(({ status }) => status)).toEqual([
      'running',
      'waiting',
      'halted',
      'paused',
      'succeeded',
      'succeeded',
      'succeeded',
    ]);
    expect(await core.calendar.getWindow('leap-day')).toMatchObject({ timezone: 'Europe/Berlin' });
    expect(await core.calendar.getFreeze('legacy')).toMatchObject({ reason: 'Being retired' });
    expect(await core.schedules.get('rare', ADMIN)).toMatchObject({ window: 'leap-day' });
    const nodes = await auditedNodes(world);
    expect(new Set(nodes.map(({ upgrade }) => upgrade))).toEqual(
      new Set([...(await list()).map(({ id }) => id), null]),
    );
    expect(nodes.filter(({ node }) => node === null)).toEqual([]);
    expect((await rebuild(world.store, STREAM_KINDS)).unreadable).toEqual([]);

    await world.command(ids.paused, 'resume');
    await world.command(ids.halted, 'retry');
    await core.campaigns.command(
      'approve-me',
      { name: 'approve' },
      { ...ADMIN, actor: { type: 'token', name: 'second' } },
    );
    await world.runFor('2h');
    expect((await list()).map(({ status }) => status)).toEqual(Array(8).fill('succeeded'));
    expect({ disruptions: record.disruptions.length, brokenPromises: brokenPromises(record) }).toEqual({
      disruptions: 8,
      brokenPromises: [],
    });
  });

  it('is refused, untouched, if a newer version has migrated it', async () => {
    const url = await postgres.newDatabase();
    await query(
      url,
      "CREATE TABLE drover_migrations (name text); INSERT INTO drover_migrations VALUES ('9999_future')",
    );
    await expect(worldOn(scope, url, DUMPED_AT)).rejects.toThrow('migrated by a newer Drover (9999_future)');
    expect(await query(url, "SELECT to_regclass('streams') AS found")).toEqual([{ found: null }]);
  });
});

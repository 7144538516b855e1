import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { Database } from '../../src/platform/database/database.js';
import { createLog } from '../../src/platform/log.js';
import { hashOf, StreamRepository, SYSTEM } from '../../src/platform/store/stream-repository.js';
import { MemoryStore } from '../support/memory-store.js';
import { PostgresStore } from '../../src/platform/store/postgres-store.js';
import { describeWith, Scope } from '../support/processes.js';
import { query, startPostgres } from '../support/servers.js';

const kind = {
  name: 'note',
  schemaVersion: 1,
  evolve: (state, { data }) => ({ ...state, ...data }),
  index: ({ text: _text, ...index }) => ({ status: 'open', ended: false, ...index }),
};

function contract(open) {
  const scope = new Scope();
  let store, repository;
  beforeAll(async () => {
    store = await open(scope);
    repository = new StreamRepository(kind, { store, clock: { now: () => 5000 }, enqueue: () => {} });
  });
  afterAll(() => scope.close());
  const append = (id, read, data, wakeAt = null) =>
    repository.append(id, read, [repository.stamp({ type: 'Noted', data }, SYSTEM)], wakeAt);

  it('gives back events whole, numbered and chained', async () => {
    const text = 'NUL \0, quotes \'"\\, {braces} and 🐑';
    await append('a', await append('a', undefined, { text }), { ticket: 'T' });
    const events = await store.events('a');
    expect(events.map(({ sequence, data }) => ({ sequence, data }))).toEqual([
      { sequence: 1, data: { text } },
      { sequence: 2, data: { ticket: 'T' } },
    ]);
    expect(events.map(hashOf)).toEqual([events[1].previousHash, (await store.load('a')).hash]);
    expect((await store.find({ ticket: 'T' })).map(({ state }) => state)).toEqual([{ text, ticket: 'T' }]);
  });

  it('lets one of two writers at a version win', async () => {
    const read = await append('b', undefined, {});
    const results = await Promise.all([
      append('b', read, { text: '1' }),
      append('b', read, { text: '2' }),
      append('b', undefined, {}),
    ]);
    expect({ accepted: results.filter(Boolean).length, events: (await store.events('b')).length }).toEqual({
      accepted: 1,
      events: 2,
    });
  });

  it('lets one stream have a cluster, and hands it on in order', async () => {
    const [holder, waiter] = [
      await append('c1', undefined, { cluster: 'x', tenure: 1 }),
      await append('c2', undefined, { cluster: 'x' }),
    ];
    expect(await append('c2', waiter, { tenure: 2 })).toBeUndefined();
    await append('c1', holder, { ended: true });
    expect(await append('c2', waiter, { tenure: 1 })).toBeUndefined();
    expect(await append('c2', waiter, { tenure: 2 })).toBeDefined();
    expect((await store.lastLockHolders(['x', 'y'])).map(({ id }) => id)).toEqual(['c2']);
    const newest = await store.newestByCluster(holder.kind);
    expect(newest.map(({ id }) => id).filter((id) => ['c1', 'c2'].includes(id))).toEqual(['c2']);
  });

  it('keeps a fingerprint unique while open, and an idempotency key for good', async () => {
    const first = await append('d1', undefined, { fingerprint: 'f', idempotencyKey: 'k' });
    expect(await append('d2', undefined, { fingerprint: 'f' })).toBeUndefined();
    await append('d1', first, { ended: true });
    expect(await append('d2', undefined, { idempotencyKey: 'k' })).toBeUndefined();
    expect(await append('d2', undefined, { fingerprint: 'f' })).toBeDefined();
  });

  it('finds a stream by a further idempotency key, and gives each key to one stream', async () => {
    await append('k1', undefined, { idempotencyKey: 'first' });
    await append('k2', undefined, {});
    expect({
      further: await store.addIdempotencyKey('k1', 'second'),
      again: await store.addIdempotencyKey('k2', 'second'),
      another: await store.addIdempotencyKey('k2', 'first'),
      created: await append('k3', undefined, { idempotencyKey: 'second' }),
    }).toEqual({ further: true, again: false, another: false, created: undefined });
    for (const idempotencyKey of ['first', 'second'])
      expect(await store.find({ idempotencyKey })).toMatchObject([{ id: 'k1' }]);
    expect(await store.progress(['k1', 'k3'])).toEqual([{ id: 'k1', version: 1, ended: false }]);
  });

  it('takes a wake-up past the year 9999', async () => {
    const late = Date.parse('9999-12-31T23:59:59-05:00');
    const read = await append('late', undefined, {}, late);
    expect(await store.reschedule(read, late)).toBeGreaterThan(Date.parse('9999-12-31T00:00:00Z'));
    expect((await store.load('late')).wakeAt).toBeGreaterThan(Date.parse('9999-12-31T00:00:00Z'));
  });

  it('keeps a wake-up that came during a pass', async () => {
    const read = await append('e', undefined, {}, 1000);
    await store.wake({ ids: ['e'] }, 2000);
    expect(await store.reschedule(read, 9000)).toBe(1000);
    expect(await store.reschedule(await store.load('e'), 9000)).toBe(9000);
    expect({ justBefore: await store.due(8999, 10), onTime: await store.due(9000, 10) }).toEqual({
      justBefore: [],
      onTime: [{ id: 'e', wakeAt: 9000 }],
    });
  });

  it('books turns one after another, and none that would start too late', async () => {
    const starts = await Promise.all(
      [1, 2, 3, 4].map(() => store.book('limit', 1_800_000_000_000, 50, 1_800_000_000_100)),
    );
    expect(starts.sort()).toEqual([1_800_000_000_000, 1_800_000_000_050, 1_800_000_000_100, undefined]);
  });

  it('gives the last memo to whoever does not have it yet', async () => {
    const at = 1_800_000_000_000;
    expect(await store.readMemo('cluster')).toBeUndefined();
    await store.writeMemo('cluster', at, { workers: 1 });
    await store.writeMemo('cluster', at + 1, { workers: 2, odd: '\u0000' });
    expect(await Promise.all([undefined, at, at + 1].map((known) => store.readMemo('cluster', known)))).toEqual([
      { workers: 2, odd: '\u0000' },
      { workers: 2, odd: '\u0000' },
      undefined,
    ]);
  });

  it('pages in both orders, and takes a prefix literally', async () => {
    for (const id of ['p_1', 'p_2', 'p_3', 'px4']) await append(id, undefined, {});
    const page = await store.find({ idPrefix: 'p_', newestFirst: true, limit: 2 });
    const rest = await store.find({ idPrefix: 'p_', newestFirst: true, cursor: page[1].position });
    expect([...page, ...rest].map(({ id }) => id)).toEqual(['p_3', 'p_2', 'p_1']);
  });

  return { append };
}

describe('the store in memory', () => void contract(() => new MemoryStore()));

describeWith('initdb')('the store in PostgreSQL', () => {
  let url;
  const { append } = contract(async (scope) => {
    ({ url } = await startPostgres(scope));
    const database = await Database.open({ databaseUrl: url }, createLog('silent'));
    scope.defer(() => database.close());
    return new PostgresStore(database.prisma);
  });

  it.each([
    ['holds the code of a unique violation in its text', "RAISE EXCEPTION 'no space for block 23505'"],
    ['breaks a unique rule of another table', "INSERT INTO turns VALUES ('twice', 0), ('twice', 0)"],
  ])('does not take an error that %s for a lost race', async (id, statement) => {
    await query(
      url,
      `CREATE OR REPLACE FUNCTION fail() RETURNS trigger AS $$ BEGIN ${statement}; RETURN NEW; END $$ LANGUAGE plpgsql;
       CREATE OR REPLACE TRIGGER fail BEFORE INSERT ON events FOR EACH ROW WHEN (NEW.stream_id = '${id}') EXECUTE FUNCTION fail()`,
    );
    await expect(append(id, undefined, {})).rejects.toMatchObject({ code: 'DATABASE_UNAVAILABLE' });
  });
});

it("gives no client of the embedded database another's rows", async () => {
  const scope = new Scope();
  try {
    const database = await Database.open({ dataDir: scope.directory() }, createLog('silent'));
    scope.defer(() => database.close());
    const [holder, ...clients] = [1, 2, 3].map(() => new pg.Client(database.connection));
    for (const client of [holder, ...clients]) await client.connect().then(() => scope.defer(() => client.end()));
    await holder.query('BEGIN');
    const answers = clients.map((client, index) => client.query('SELECT $1::int AS own', [index]));
    await holder
      .query('SELECT 1')
      .then(() => holder.query('SELECT 2'))
      .then(() => holder.query('COMMIT'));
    expect((await Promise.all(answers)).map(({ rows }) => rows)).toEqual([[{ own: 0 }], [{ own: 1 }]]);
  } finally {
    await scope.close();
  }
});

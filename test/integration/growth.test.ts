import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { NestFactory } from '@nestjs/core';
import { getQueueToken } from '@nestjs/bullmq';
import { AppModule } from '../../src/app/app.module.js';
import { Housekeeping } from '../../src/app/housekeeping.js';
import { Database } from '../../src/platform/database/database.js';
import { QUEUE, ReconcileQueue } from '../../src/platform/queue/reconcile-queue.js';
import { Runtime } from '../../src/platform/runtime.js';
import { StreamRepository, SYSTEM } from '../../src/platform/store/stream-repository.js';
import { dataDirectory } from '../support/data-directory.js';
import { eventually, Scope } from '../support/processes.js';
import { World } from '../support/world.js';

const DAY_MS = 86_400_000;
const kind = { name: 'note', schemaVersion: 1, evolve: () => ({}), index: () => ({ status: 'open', ended: false }) };
const scope = new Scope();
const warnings = [];
let app, prisma, runtime;

beforeAll(async () => {
  const { settings, config, log } = new World({ fleet: false }).runtime;
  log.warn = (context, message) => warnings.push({ ...context, message });
  const worker = { ...settings, role: 'worker', dataDir: await dataDirectory(scope) };
  const database = await Database.open(worker, log);
  scope.defer(() => database.close());
  app = await NestFactory.create(await AppModule.forRoot(worker, config, database, log), { logger: false });
  scope.defer(() => app.close());
  await app.init();
  [prisma, runtime] = [database.prisma, app.get(Runtime)];
});
afterAll(() => scope.close());

const keepHouse = () => app.get(Housekeeping).run();
const valueOf = async (statement) => (await prisma.$queryRawUnsafe(`SELECT (${statement}) AS value`))[0].value;

it('has a bound in the manual for every table', async () => {
  const manual = readFileSync(new URL('../../docs/reference/deployment.md', import.meta.url), 'utf8').split(
    '## Growth',
  )[1];
  const tables = await valueOf("SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'public'");
  expect(tables).toContain('memos');
  expect(tables.filter((table) => !manual.includes(`\`${table}\``))).toEqual([]);
});

it('forgets a memo that nobody has renewed for a day', async () => {
  const { store } = runtime;
  await store.writeMemo('old', Date.now() - 1.1 * DAY_MS, { workers: 1 });
  await store.writeMemo('recent', Date.now() - 0.9 * DAY_MS, { workers: 2 });
  await keepHouse();
  expect({ old: await store.readMemo('old'), recent: await store.readMemo('recent') }).toEqual({
    old: undefined,
    recent: { workers: 2 },
  });
});

it('forgets the readings of a connection that was removed', async () => {
  const data = ['rancher', 'retired'].map((connection) => ({ connection, cluster: 'shop', reading: {} }));
  await prisma.fleetReading.createMany({ data });
  await keepHouse();
  expect(await prisma.fleetReading.findMany()).toEqual([data[0]]);
});

it('gives a notification up after 30 days and says so, but keeps the event and its place in the archive', async () => {
  const repository = new StreamRepository(kind, runtime);
  const events = [31, 29].map((days) => ({ type: 'Noted', data: {}, at: Date.now() - days * DAY_MS, actor: SYSTEM }));
  await repository.append('note', undefined, events, null);
  const positions = (await prisma.event.findMany({ orderBy: { sequence: 'asc' } })).map(({ position }) => position);
  await prisma.notificationOutbox.createMany({ data: positions.map((position) => ({ target: 'retired', position })) });
  await keepHouse();
  expect({
    waiting: await prisma.notificationOutbox.findMany({ select: { position: true } }),
    events: await prisma.event.count(),
    toArchive: await prisma.archiveOutbox.count(),
    warnings: warnings.filter(({ target }) => target),
  }).toEqual({
    waiting: [{ position: positions[1] }],
    events: 2,
    toArchive: 2,
    warnings: [{ target: 'retired', count: 1, message: expect.stringContaining('were given up') }],
  });
});

it('keeps no job that has run, and a limited number of events of the queue', async () => {
  const jobEvents = () => valueOf("SELECT count(*)::int FROM bullmq.event WHERE event = 'completed'");
  for (const id of ['a', 'b', 'c']) app.get(ReconcileQueue).enqueue({ id, wakeAt: Date.now() });
  await eventually(async () => (await jobEvents()) === 3);
  expect({
    jobs: await valueOf('SELECT count(*)::int FROM bullmq.job'),
    mostEvents: (await app.get(getQueueToken(QUEUE)).getMeta()).maxLenEvents,
  }).toEqual({ jobs: 0, mostEvents: 10_000 });
});

it('lets the embedded database reuse the space of rows that were replaced, and of its log', async () => {
  const size = () => valueOf("SELECT pg_total_relation_size('memos')::float8");
  const checkpoint = () => valueOf('SELECT checkpoint_lsn::text FROM pg_control_checkpoint()');
  const replaceOften = async () => {
    for (let turn = 0; turn < 20; turn += 1)
      await runtime.store.writeMemo('large', Date.now(), Array.from({ length: 2000 }, Math.random));
  };
  await replaceOften();
  const before = { size: await size(), checkpoint: await checkpoint() };
  for (let hour = 0; hour < 3; hour += 1) await keepHouse().then(replaceOften);
  expect(await size()).toBeLessThan(1.5 * before.size);
  expect(await checkpoint()).not.toBe(before.checkpoint);
});

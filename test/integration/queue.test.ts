import { setTimeout } from 'node:timers/promises';
import { afterEach, expect, it } from '@jest/globals';
import { NestFactory } from '@nestjs/core';
import { Background } from '../../src/platform/background.js';
import { Database } from '../../src/platform/database/database.js';
import { createLog, Log } from '../../src/platform/log.js';
import { Dispatcher } from '../../src/platform/queue/dispatcher.js';
import { ReconcileQueue, HORIZON_MS } from '../../src/platform/queue/reconcile-queue.js';
import { QueueModule } from '../../src/platform/queue/queue.module.js';
import { StreamRepository, SYSTEM } from '../../src/platform/store/stream-repository.js';
import { dataDirectory } from '../support/data-directory.js';
import { MemoryStore } from '../support/memory-store.js';
import { Store } from '../../src/platform/store/store.js';
import { eventually, Scope } from '../support/processes.js';

const kind = { name: 'note', schemaVersion: 1, evolve: () => ({}), index: () => ({ status: 'open', ended: false }) };
const scope = new Scope();
afterEach(() => scope.close());

function addStream(parts, id, wakeAt) {
  const repository = new StreamRepository(kind, parts);
  return repository.append(id, undefined, [repository.stamp({ type: 'Noted', data: {} }, SYSTEM)], wakeAt);
}

/** Returns a dispatcher for streams of notes, and the list of the ids that it has reconciled. */
function dispatcherOfNotes(store, clock) {
  const [dispatcher, reconciled] = [new Dispatcher(store, clock), []];
  dispatcher.register(kind.name, {
    async reconcile(stream) {
      await store.reschedule(stream, null);
      reconciled.push(stream.id);
    },
  });
  return { dispatcher, reconciled };
}

it('keeps the wake-up of an unknown kind of stream for a process that knows it', async () => {
  let now = 1000;
  const [store, clock] = [new MemoryStore(), { now: () => now }];
  await addStream({ store, clock, enqueue: () => {} }, 'a', now);
  await new Dispatcher(store, clock).run('a');
  expect(await store.due(now, 10)).toEqual([]);

  now += 10_000;
  const { dispatcher, reconciled } = dispatcherOfNotes(store, clock);
  for (const { id } of await store.due(now, 10)) await dispatcher.run(id);
  expect(reconciled).toEqual(['a']);
});

it('runs what is due on the embedded database ahead of a wake-up that is queued for later', async () => {
  const [log, store, clock] = [createLog('silent'), new MemoryStore(), { now: Date.now }];
  const database = await Database.open({ dataDir: await dataDirectory(scope) }, log);
  scope.defer(() => database.close());
  const reconcileQueue = new ReconcileQueue(log);
  const { dispatcher, reconciled } = dispatcherOfNotes(store, clock);
  const providers = [
    { provide: Store, useValue: store },
    { provide: ReconcileQueue, useValue: reconcileQueue },
    { provide: Dispatcher, useValue: dispatcher },
    { provide: Log, useValue: log },
    Background,
  ];
  const imports = [await QueueModule.forRoot({ role: 'all' }, database)];
  const root = {
    module: class Root {},
    global: true,
    imports,
    providers,
    exports: providers,
  };
  const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  scope.defer(() => app.close());

  const parts = { store, clock, enqueue: reconcileQueue.enqueue };
  await addStream(parts, 'later', Date.now() + HORIZON_MS - 1000);
  for (const id of ['a', 'b', 'c']) {
    // The worker has to find the queue empty, and go to sleep.
    await setTimeout(300);
    await addStream(parts, id, Date.now());
    await eventually(() => reconciled.includes(id));
  }
  expect(reconciled).toEqual(['a', 'b', 'c']);
});

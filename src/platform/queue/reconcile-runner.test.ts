import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { Dispatcher } from './dispatcher.js';
import { RECONCILES_PER_CONNECTION as LIMIT, ReconcileRunner } from './reconcile-runner.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const idsOf = (connection, count) => Array.from({ length: count }, (_, index) => `${connection}/${index}`);

/** A stream's id begins with its connection. A reconcile takes a second, or an hour on the connection "dead". */
function setUp() {
  const [started, notDue, log] = [[], new Set(), { error: jest.fn() }];
  const store = { load: async (id) => ({ id, kind: 'upgrade', wakeAt: notDue.has(id) ? null : 0 }) };
  const dispatcher = new Dispatcher(store, { now: () => Date.now() });
  dispatcher.register('upgrade', {
    connectionOf: ({ id }) => id.split('/')[0],
    async reconcile({ id }) {
      started.push(id);
      await new Promise((resolve) => setTimeout(resolve, id.startsWith('dead/') ? 3_600_000 : 1000));
      if (id.startsWith('broken/')) throw new Error('broken');
    },
  });
  const runner = new ReconcileRunner(dispatcher, log);
  const accept = (ids) => Promise.all(ids.map((id) => runner.accept(id)));
  return { runner, accept, started, notDue, log };
}

it('keeps a connection to its share however long its reconciles hang', async () => {
  const { accept, started } = setUp();
  await accept(idsOf('dead', 1000));
  await jest.advanceTimersByTimeAsync(600_000);
  expect(started).toEqual(idsOf('dead', LIMIT));
});

it('starts a reconcile of another connection at once while one share is full', async () => {
  const { accept, started } = setUp();
  await accept([...idsOf('dead', 1000), 'ibm/0']);
  expect(started).toContain('ibm/0');
});

it('runs every wake-up that found no place, once and in order, as places come free', async () => {
  const { runner, accept, started } = setUp();
  const ids = idsOf('ibm', 2 * LIMIT + 1);
  await accept(ids);
  await accept(ids.slice(LIMIT));
  await jest.advanceTimersByTimeAsync(1000);
  expect(started).toHaveLength(2 * LIMIT);
  await jest.advanceTimersByTimeAsync(60_000);
  expect({ started, left: runner.size }).toEqual({ started: ids, left: 0 });
});

it('passes a place on when the waiting stream is no longer due', async () => {
  const { accept, started, notDue } = setUp();
  const ids = idsOf('ibm', 3 * LIMIT);
  await accept(ids);
  for (const id of ids.slice(LIMIT, 2 * LIMIT)) notDue.add(id);
  await jest.advanceTimersByTimeAsync(1000);
  expect(started).toEqual(ids.filter((id) => !notDue.has(id)));
});

it('logs a reconcile that fails, and frees its place', async () => {
  const { accept, started, log } = setUp();
  await accept(idsOf('broken', LIMIT));
  await jest.advanceTimersByTimeAsync(1000);
  await accept(['broken/late']);
  expect(started).toContain('broken/late');
  expect(log.error).toHaveBeenCalledTimes(LIMIT);
});

it('reconciles a stream once at a time, and once more for the wake-ups that came meanwhile', async () => {
  const { accept, started } = setUp();
  await accept(['ibm/a', 'ibm/a', 'ibm/b', 'ibm/a']);
  expect(started).toEqual(['ibm/a', 'ibm/b']);
  await jest.advanceTimersByTimeAsync(60_000);
  expect(started).toEqual(['ibm/a', 'ibm/b', 'ibm/a']);
});

it('waits for the running reconciles when it stops, and starts no more', async () => {
  const { runner, accept, started } = setUp();
  const stopped = jest.fn();
  await accept(idsOf('ibm', LIMIT + 1));
  void runner.stop().then(stopped);
  await accept(['other/0']);
  await jest.advanceTimersByTimeAsync(999);
  expect(stopped).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(1);
  expect(stopped).toHaveBeenCalled();
  expect(started).toHaveLength(LIMIT);
});

import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { ReconcileRunner } from './reconcile-runner.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function hangingPasses() {
  const passes = [];
  const run = (id) => new Promise((end) => passes.push({ id, end }));
  return { passes, runner: new ReconcileRunner({ run }, {}) };
}

it('frees the place of a pass that hangs, and still waits for it when stopping', async () => {
  const { passes, runner } = hangingPasses();
  const [freed, stopped] = [jest.fn(), jest.fn()];
  void runner.take('slow').then(freed);
  await jest.advanceTimersByTimeAsync(500);
  void runner.stop().then(stopped);
  await jest.advanceTimersByTimeAsync(60_000);
  expect([freed.mock.calls.length, stopped.mock.calls.length]).toEqual([1, 0]);
  passes[0].end();
  await jest.advanceTimersByTimeAsync(0);
  expect(stopped).toHaveBeenCalled();
});

it('runs one pass of a stream at a time, and one more for the wake-ups that came meanwhile', async () => {
  const { passes, runner } = hangingPasses();
  for (const id of ['a', 'a', 'b', 'a']) void runner.take(id);
  expect(passes.map(({ id }) => id)).toEqual(['a', 'b']);
  for (let ended = 0; ended < passes.length; ended += 1) {
    passes[ended].end();
    await jest.advanceTimersByTimeAsync(0);
  }
  expect(passes.map(({ id }) => id)).toEqual(['a', 'b', 'a']);
});

import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { ProviderError } from '../providers/port/index.js';
import { ClustersService } from './clusters.service.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const ADMIN = { role: 'admin' };

/** `answerMs` may be changed. Past 20 s the request times out. */
function connection(name, clusters, answerMs = 0) {
  const provider = {
    connection: name,
    answerMs,
    async list() {
      const { answerMs } = provider;
      if (answerMs > 0) await new Promise((resolve) => setTimeout(resolve, Math.min(answerMs, 20_000)));
      if (answerMs > 20_000) throw new ProviderError('PROVIDER_UNREACHABLE', name, 'no answer', 'Check the network.');
      return clusters.map((cluster) => ({ id: `${name}-${cluster}`, name: cluster, connection: name }));
    },
  };
  return provider;
}

/** The connection or the error code, and how long that took on the fake clock. */
async function resolve(clusters, name) {
  const start = Date.now();
  let outcome;
  void clusters.resolve(name, ADMIN).then(
    (found) => (outcome = [found.connection, Date.now() - start]),
    (error) => (outcome = [error.code, Date.now() - start]),
  );
  while (!outcome) await jest.advanceTimersByTimeAsync(100);
  return outcome;
}

const clustersOf = (...providers) => new ClustersService(providers, { now: () => Date.now() });

it('waits for a dead connection once, and not for each cluster of another', async () => {
  const clusters = clustersOf(connection('cloud', ['a']), connection('dc', ['b'], Infinity));
  expect(await resolve(clusters, 'a')).toEqual(['cloud', 5000]);
  expect(await resolve(clusters, 'a')).toEqual(['cloud', 0]);
  await jest.advanceTimersByTimeAsync(120_000);
  expect(await resolve(clusters, 'a')).toEqual(['cloud', 0]);
  expect((await resolve(clusters, 'b'))[0]).toBe('PROVIDER_UNREACHABLE');
});

it('waits for a slow connection when no other has the name', async () => {
  const clusters = clustersOf(connection('cloud', ['a']), connection('dc', ['b'], 12_000));
  expect(await resolve(clusters, 'b')).toEqual(['dc', 12_000]);
});

it('keeps a name ambiguous while one of its connections is down', async () => {
  const dc = connection('dc', ['a']);
  const clusters = clustersOf(connection('cloud', ['a']), dc);
  await clusters.discover();
  dc.answerMs = Infinity;
  await jest.advanceTimersByTimeAsync(120_000);
  expect((await resolve(clusters, 'a'))[0]).toBe('AMBIGUOUS_CLUSTER');
});

import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { readEach } from './workloads.js';

it('lets every read of a batch end before it reports the one that failed', async () => {
  const ended = [];
  const read = async (name) => {
    if (name === 'throttled') throw new Error('HTTP 429');
    await setImmediate();
    ended.push(name);
  };

  await expect(readEach(['throttled', 'slow'], read)).rejects.toThrow('HTTP 429');
  expect(ended).toEqual(['slow']);
});

import { Writable } from 'node:stream';
import { afterEach, expect, it } from '@jest/globals';
import { eventually } from '../../../test/support/processes.js';
import { EventStreams, MOST_STREAMS } from './event-stream.js';

const responses = [];
afterEach(() => responses.splice(0).forEach((response) => response.destroy()));

function setUp({ version = 400, ended = true } = {}) {
  const clock = { time: 0, now: () => clock.time };
  const store = {
    reads: 0,
    async progress(ids) {
      return ids.map((id) => ({ id, version, ended }));
    },
    async events(_id, after, limit) {
      store.reads += 1;
      const length = Math.min(limit, version - after);
      return Array.from({ length }, (_, index) => ({ sequence: after + index + 1, data: 'x'.repeat(2000) }));
    },
  };
  const streams = new EventStreams(store, clock);
  const open = ({ reads = true, allowed = true } = {}) => {
    const client = { text: '', reads, sequences: () => [...client.text.matchAll(/^id: (\d+)/gm)].map(([, id]) => +id) };
    const write = (chunk, _encoding, done) => {
      client.text += chunk;
      if (client.reads) done();
      else client.resume = done;
    };
    client.response = Object.assign(new Writable({ write }), { writeHead() {} });
    responses.push(client.response);
    client.done = streams.follow('a', 0, client.response, async () => allowed);
    return client;
  };
  return { store, clock, open };
}

it('holds one batch for a client that does not read, and gives it every event in order once it does', async () => {
  const { open } = setUp();
  const [stalled, reader] = [open({ reads: false }), open()];
  await reader.done;
  expect(stalled.response.writableLength).toBeLessThan(reader.text.length / 7);
  stalled.reads = true;
  stalled.resume();
  await stalled.done;
  expect(stalled.sequences()).toEqual(Array.from({ length: 400 }, (_, index) => index + 1));
});

it('drops a client that has taken nothing for a minute', async () => {
  const { open, clock } = setUp();
  const stalled = open({ reads: false });
  await eventually(() => stalled.response.writableNeedDrain);
  clock.time += 61_000;
  await stalled.done;
  expect(stalled.response).toMatchObject({ destroyed: true, writableEnded: false });
});

it('ends the stream of a caller whose token is revoked', async () => {
  const { open, clock } = setUp({ ended: false });
  const revoked = open({ allowed: false });
  clock.time += 16_000;
  await revoked.done;
  expect(revoked.response.writableEnded).toBe(true);
});

it('refuses a stream past the limit until another closes, and shares its reads among the rest', async () => {
  const { open, store } = setUp({ version: 3, ended: false });
  const clients = Array.from({ length: MOST_STREAMS }, () => open());
  await expect(open().done).rejects.toMatchObject({ kind: 'throttled', code: 'TOO_MANY_STREAMS' });
  clients[0].response.destroy();
  await clients[0].done;
  const late = open();
  await eventually(() => late.sequences().length === 3);
  expect(store.reads).toBeLessThanOrEqual(3);
});

it('ends every stream with the cause when the database fails, and serves again afterwards', async () => {
  const { open, store } = setUp({ version: 3 });
  const { progress } = store;
  store.progress = () => Promise.reject(new Error('down'));
  await expect(open().done).rejects.toThrow('down');
  store.progress = progress;
  const client = open();
  await client.done;
  expect(client.sequences()).toEqual([1, 2, 3]);
});

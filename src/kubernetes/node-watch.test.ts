import { describe, expect, it } from '@jest/globals';
import { KubernetesClient } from './client.js';
import { NodeWatch } from './node-watch.js';

const node = (name, resourceVersion = '1', spec = {}) => ({ metadata: { name, resourceVersion }, spec });
const LISTED = Array.from({ length: 100 }, (_, index) => node(`n${index}`));
const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** A watch that has listed the Nodes once, at version 7. */
async function setUp() {
  const server = { now: 0, events: '', cordoned: [], watchedFrom: [] };
  const transport = async ({ url }) => {
    const query = new URL(url).searchParams;
    if (query.has('watch')) server.watchedFrom.push(query.get('resourceVersion'));
    const list = { metadata: { resourceVersion: '7' }, items: query.has('fieldSelector') ? server.cordoned : LISTED };
    return { status: 200, headers: {}, body: query.has('watch') ? server.events : JSON.stringify(list) };
  };
  const client = new KubernetesClient(transport, { server: 'http://127.0.0.1:1' });
  const watch = new NodeWatch({ now: () => server.now });
  const read = (mayWatch = true) => watch.read('c', client, mayWatch);
  await read();
  return { server, read };
}

describe('NodeWatch', () => {
  it('applies the changes, and goes on from the last', async () => {
    const { server, read } = await setUp();
    const [changed, added] = [node('n1', '9', { podCIDR: '10.0.0.0/24' }), node('new', '10')];
    server.events = lines(
      { type: 'DELETED', object: node('n0', '8') },
      { type: 'MODIFIED', object: changed },
      { type: 'ADDED', object: added },
    );
    const expected = { nodes: [changed, ...LISTED.slice(2), added], watched: true };
    expect(await read()).toEqual(expected);
    server.events = '';
    expect(await read()).toEqual(expected);
    expect(server.watchedFrom).toEqual(['7', '10']);
  });

  it.each([
    { when: 'its version has expired', events: lines({ type: 'ERROR', object: { metadata: {}, code: 410 } }) },
    { when: 'an event is cut off', events: '{"type":"ADDED","object":{"meta' },
    { when: 'it has missed a cordon', cordoned: [node('n0', '8', { unschedulable: true })] },
    { when: 'the last list is a minute old', now: 60_000 },
    { when: 'the reader is about to write', mayWatch: false },
  ])('lists the Nodes when $when', async ({ mayWatch, ...state }) => {
    const { server, read } = await setUp();
    Object.assign(server, state);
    expect(await read(mayWatch)).toEqual({ nodes: LISTED });
  });
});

import { expect, it } from '@jest/globals';
import { rebuild } from '../../../src/platform/store/rebuild.js';
import { STREAM_KINDS } from '../../../src/app/stream-kinds.js';
import { ADMIN, brokenPromises, PATCH, World } from '../../support/world.js';

async function twoUpgradesUnderWay() {
  const world = new World({ fleet: false });
  const ids = [];
  for (const name of ['one', 'two']) {
    world.sim.ibm.add({
      name,
      master: '1.33.12_1561',
      workers: '1.33.11_1558',
      pools: [{ name: 'default', zones: ['a', 'b', 'c'] }],
    });
    ids.push(await world.submit({ cluster: name, change: PATCH }));
  }
  await world.runFor('2m');
  world.lagMs = 5000;
  return { world, id: ids[0], other: ids[1], row: world.store.rows.get(ids[0]) };
}

it('folds a damaged state anew from its events, and goes on', async () => {
  const { world, id, row } = await twoUpgradesUnderWay();
  row.state = '{}';
  expect({
    status: (await world.settle(id)).status,
    replaces: world.record.calls('replaceWorker', 'one').length,
  }).toEqual({ status: 'succeeded', replaces: 3 });
});

it.each([
  ['STREAM_UNREADABLE', (row) => Object.assign(row, { state: '{}' }).events.splice(2, 1)],
  ['NEWER_EVENT', (row) => (row.stream.schemaVersion = row.events.at(-1).schemaVersion += 1)],
])('halts one upgrade alone with %s', async (code, damage) => {
  const { world, id, other, row } = await twoUpgradesUnderWay();
  damage(row);
  expect((await world.settle(other)).status).toBe('succeeded');
  const { items } = await world.core.upgrades.list({ status: 'halted', limit: 10 }, ADMIN);
  expect(items).toMatchObject([{ id, cluster: { name: 'one' }, problem: { code } }]);
  expect(world.record.calls('replaceWorker', 'one')).toHaveLength(1);
  expect((await rebuild(world.store, STREAM_KINDS)).unreadable).toEqual([expect.stringContaining(id)]);
});

it('rebuilds to an equal state, and corrects one that was edited', async () => {
  const { world, id, row } = await twoUpgradesUnderWay();
  const before = await world.get(id);
  row.state = row.state.replace('"remaining":[', '"remaining":[],"was":[');
  expect(await rebuild(world.store, STREAM_KINDS)).toEqual({ streams: 2, changed: [id], unreadable: [] });
  expect(await world.get(id)).toEqual(before);
});

it.each([1, 2, 3, 20])('looks before it acts when restored from a backup taken after %i passes', async (reconciles) => {
  const world = new World();
  const id = await world.submit({ cluster: 'iks-vpc', change: PATCH, pools: ['default'] });
  for (let done = 0; done < reconciles; done += 1) await world.step();
  const backup = structuredClone(world.store.rows);
  await world.runUntil(() => world.record.disruptions.length === 2);
  await world.runFor('30s');
  world.store.rows = backup;
  world.restart();
  expect({ status: (await world.settle(id)).status, disruptions: world.record.disruptions.length }).toEqual({
    status: 'succeeded',
    disruptions: 3,
  });
  expect(brokenPromises(world.record)).toEqual([]);
});

import { describe, expect, it } from '@jest/globals';
import { STREAM_KINDS } from '../../../src/app/stream-kinds.js';
import { CampaignWorld, patching, upgradeOf, wave } from '../../support/campaigns.js';
import { addCluster, ADMIN, brokenPromises, PATCH, World } from '../../support/world.js';

const editIntent = (edit) => (row) => {
  const state = JSON.parse(row.state);
  edit(state.intent);
  row.state = JSON.stringify(state);
};

/** What a newer release may have stored. */
const NEWER = {
  'a newer schema version': (row) => (row.stream.schemaVersion += 1),
  'a kind of stream': (row) => (row.stream.kind = 'rehearsal'),
  'a kind of change': editIntent((intent) => (intent.change = { type: 'firmware' })),
  'a part of a change': editIntent(
    (intent) => (intent.change = { type: 'combined', changes: [PATCH, { type: 'firmware' }] }),
  ),
  'a field of the intent': editIntent((intent) => (intent.zones = ['a'])),
  'a field of the rollout': editIntent((intent) => (intent.rollout = { maxCost: 5 })),
  'a way to drain': editIntent((intent) => (intent.rollout = { drain: 'migrate' })),
};

/** Makes a stream a newer release's. The function that it returns stands for that release taking over. */
function makeNewer({ store }, id, edit = NEWER['a newer schema version']) {
  const row = store.rows.get(id);
  const { kind, schemaVersion } = row.stream;
  const { state } = row;
  edit(row);
  return () => Object.assign(Object.assign(store.rows.get(id), { state }).stream, { kind, schemaVersion });
}

async function submitted(more) {
  const world = new World({ fleet: false, lagMs: 5000 });
  addCluster(world.sim, 'shop', ['a', 'b']);
  return { world, id: await world.submit({ cluster: 'shop', change: PATCH, ...more }) };
}

async function progressOf({ store }, id) {
  const { version, status } = await store.load(id);
  return { version, status };
}

it('writes upgrades, campaigns and schedules in a version that release 0.1.0 refuses', () => {
  const refused = STREAM_KINDS.filter(({ schemaVersion }) => schemaVersion > 1).map(({ name }) => name);
  expect(refused).toEqual(expect.arrayContaining(['upgrade', 'campaign', 'schedule']));
});

describe('a worker that is being replaced', () => {
  it.each(Object.keys(NEWER))('leaves alone an upgrade with %s, and keeps it due', async (what) => {
    const { world, id } = await submitted();
    const before = await progressOf(world, id);
    const takeOver = makeNewer(world, id, NEWER[what]);
    await world.runFor('10m');
    expect({
      progress: await progressOf(world, id),
      writes: world.record.writes,
      due: await world.store.due(world.now + 5000, 10),
    }).toMatchObject({ progress: before, writes: [], due: [{ id }] });
    takeOver();
    expect({ status: (await world.settle(id)).status, broken: brokenPromises(world.record) }).toEqual({
      status: 'succeeded',
      broken: [],
    });
  });

  it('still runs an intent that is only past one of its limits', async () => {
    const { world, id } = await submitted();
    editIntent((intent) => (intent.ticket = 'x'.repeat(500)))(world.store.rows.get(id));
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it('does not halt an upgrade that waits for one that it cannot read', async () => {
    const { world, id } = await submitted();
    const next = await world.submit({ cluster: 'shop', change: PATCH, after: id });
    const takeOver = makeNewer(world, id);
    await world.runFor('10m');
    takeOver();
    expect((await world.settle(next)).status).toBe('succeeded');
  });

  it('does not halt a campaign for an upgrade that it cannot read', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(wave('canary', ['staging'])));
    await world.runUntil(() => world.touched.length > 0);
    const takeOver = makeNewer(world, upgradeOf(await world.campaign(), 'staging'));
    await world.runFor('10m');
    takeOver();
    expect((await world.rest()).status).toBe('succeeded');
    expect(await world.eventTypes('campaign:c')).not.toContain('CampaignHalted');
  });
});

it('shows an upgrade as halted when no newer worker comes, and as it was once one does', async () => {
  const { world, id } = await submitted({ notBefore: '2027-01-05T00:00:00Z' });
  const halted = async () => (await world.core.upgrades.list({ status: 'halted', limit: 10 }, ADMIN)).items;
  await world.runFor('1m');
  const before = await progressOf(world, id);
  const takeOver = makeNewer(world, id);
  await world.store.wake({ ids: [id] }, world.now);
  await world.runFor('16m');
  expect(await halted()).toMatchObject([{ id, problem: { code: 'NEWER_EVENT' } }]);
  takeOver();
  await world.runFor('2m');
  expect({ halted: await halted(), progress: await progressOf(world, id) }).toEqual({ halted: [], progress: before });
  expect((await world.settle(id)).status).toBe('succeeded');
});

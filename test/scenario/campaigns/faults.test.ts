import { describe, expect, it } from '@jest/globals';
import { ADMIN, PATCH } from '../../support/world.js';
import { CampaignWorld, patching, upgradeOf, wave } from '../../support/campaigns.js';

const TWO_WAVES = patching(wave('canary', ['staging']), wave('prod', ['prod-a']));
const FIRST_RUN = 'weekly@2027-01-09T2200Z';

const DAMAGES = {
  STREAM_UNREADABLE: (row) => Object.assign(row, { state: '{}', events: row.events.slice(1) }),
  NEWER_EVENT: (row) => (row.stream.schemaVersion += 1),
};

/** Makes a stream unreadable, and returns the function that mends it. */
function damage({ store }, id, code = 'STREAM_UNREADABLE') {
  const { state, events, stream } = structuredClone(store.rows.get(id));
  DAMAGES[code](store.rows.get(id));
  return () => (Object.assign(store.rows.get(id), { state, events }).stream.schemaVersion = stream.schemaVersion);
}

/** Takes the errors that the service logs, which would otherwise fail the test. */
function loggedErrors({ runtime }) {
  const errors = [];
  runtime.log.error = ({ err }) => errors.push(err.message);
  return errors;
}

async function canaryUnderWay(document = TWO_WAVES) {
  const world = new CampaignWorld();
  await world.launch(document);
  await world.runUntil(() => world.touched.length > 0);
  return { world, canary: upgradeOf(await world.campaign(), 'staging') };
}

describe('a campaign whose canary cannot be read', () => {
  it.each(Object.keys(DAMAGES))('halts with %s, and goes on by itself once that is mended', async (code) => {
    const { world, canary } = await canaryUnderWay();
    const mend = damage(world, canary, code);
    await world.runFor('1h');
    expect(world.touched).toEqual(['staging']);
    expect(await world.campaign()).toMatchObject({
      status: 'halted',
      problem: { code, message: expect.stringContaining(canary) },
    });
    mend();
    await world.runFor('2h');
    expect(await world.campaign()).toMatchObject({ status: 'succeeded', progress: { done: 2 } });
  });

  it('halts when the stream is gone', async () => {
    const { world, canary } = await canaryUnderWay();
    world.store.rows.delete(canary);
    await world.runFor('1h');
    expect(await world.campaign()).toMatchObject({ status: 'halted', problem: { code: 'STREAM_UNREADABLE' } });
    expect(world.touched).toEqual(['staging']);
  });

  it.each([
    { command: 'skip', status: 'partial', touched: ['staging', 'prod-a'] },
    { command: 'abort', status: 'aborted', touched: ['staging'] },
  ])('ends as $status after $command', async ({ command, status, touched }) => {
    const { world, canary } = await canaryUnderWay();
    damage(world, canary);
    await world.runFor('10m');
    await world.steer(command);
    await world.runFor('1h');
    expect({ status: (await world.campaign()).status, touched: world.touched }).toEqual({ status, touched });
  });

  it('halts in the soak too, and then soaks anew', async () => {
    const { world, canary } = await canaryUnderWay(patching(wave('canary', ['staging'], { soak: '1h' })));
    await world.waitsFor('SOAK');
    const mend = damage(world, canary);
    await world.runFor('2h');
    expect(await world.campaign()).toMatchObject({ status: 'halted', problem: { code: 'STREAM_UNREADABLE' } });
    mend();
    await world.runFor('55m');
    expect((await world.campaign()).waitingOn.reason).toBe('SOAK');
    await world.runFor('10m');
    expect((await world.campaign()).status).toBe('succeeded');
  });
});

it('folds the damaged state of a campaign and of a schedule anew', async () => {
  const { world } = await canaryUnderWay();
  await world.window();
  await world.schedule({ intent: { change: PATCH }, clusters: ['prod-b'] });
  for (const id of ['campaign:c', 'schedule:weekly']) world.store.rows.get(id).state = '{}';
  expect((await world.rest()).status).toBe('succeeded');
  expect((await world.core.schedules.get('weekly', ADMIN)).nextRun).toBe('2027-01-09T22:00:00.000Z');
});

describe('a fault in the decision of a campaign', () => {
  async function faulty() {
    const { world } = await canaryUnderWay(patching(wave('canary', ['staging'], { soak: '1h' })));
    await world.waitsFor('SOAK');
    const errors = loggedErrors(world);
    const [provider] = world.core.clusters.providers;
    provider.observe = () => Promise.reject(new TypeError('a bug'));
    await world.runFor('2h');
    return { world, errors, mend: () => delete provider.observe };
  }

  it('halts it, is logged once, and can be retried', async () => {
    const { world, errors, mend } = await faulty();
    expect(await world.campaign()).toMatchObject({
      status: 'halted',
      problem: { code: 'INTERNAL_ERROR', message: expect.stringContaining('a bug') },
    });
    expect(errors).toEqual(['a bug']);
    mend();
    await world.steer('retry');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('does not keep an abort from ending it', async () => {
    const { world } = await faulty();
    await world.steer('abort');
    expect((await world.rest()).status).toBe('aborted');
  });
});

describe('a schedule', () => {
  async function scheduled(waveTerms) {
    const world = new CampaignWorld();
    await world.window();
    await world.schedule(patching(wave('all', ['staging'], waveTerms)));
    await world.runFor('1m');
    return world;
  }
  const problemOf = async ({ core }) => (await core.schedules.get('weekly', ADMIN)).problem;

  it('shows a fault of its own, and gives the opening up', async () => {
    const world = await scheduled();
    const errors = loggedErrors(world);
    world.core.campaigns.submit = () => Promise.reject(new TypeError('a bug'));
    await world.skipTo('2027-01-10T01:00:00Z');
    expect(await problemOf(world)).toMatchObject({ code: 'INTERNAL_ERROR' });
    await world.skipTo('2027-01-10T07:00:00Z');
    expect({ runs: await world.runs(), errors }).toEqual({ runs: ['INTERNAL_ERROR'], errors: ['a bug'] });
  });

  it('starts no campaign while its last one cannot be read', async () => {
    const world = await scheduled({ approval: 'required' });
    await world.skipTo('2027-01-16T21:00:00Z');
    damage(world, `campaign:${FIRST_RUN}`, 'NEWER_EVENT');
    await world.skipTo('2027-01-17T07:00:00Z');
    expect(await world.runs()).toEqual([FIRST_RUN, 'NEWER_EVENT']);
  });

  it('lists the opening that an unreadable freeze cost it', async () => {
    const world = await scheduled();
    await world.core.calendar.putFreeze('other', { clusters: ['prod-a'], reason: 'Audit' }, ADMIN);
    const mend = damage(world, 'freeze:other');
    await world.skipTo('2027-01-10T07:00:00Z');
    expect(await problemOf(world)).toMatchObject({ code: 'STREAM_UNREADABLE' });
    mend();
    await world.runFor('1h');
    expect(await world.runs()).toEqual(['STREAM_UNREADABLE']);
  });

  it('drops a problem that was mended before the opening', async () => {
    const world = await scheduled();
    await world.core.calendar.putFreeze('other', { clusters: ['prod-a'], reason: 'Audit' }, ADMIN);
    const mend = damage(world, 'freeze:other');
    await world.runFor('1h');
    expect(await problemOf(world)).toMatchObject({ code: 'STREAM_UNREADABLE' });
    mend();
    await world.runFor('1h');
    expect(await problemOf(world)).toBeNull();
  });
});

describe('an unreadable stream', () => {
  const USERS = {
    upgrade: (world) => world.submit({ cluster: 'staging', change: PATCH, window: 'weekend' }),
    campaign: (world) => world.launch({ ...TWO_WAVES, intent: { change: PATCH, window: 'weekend' } }),
    schedule: (world) => world.schedule(TWO_WAVES),
  };

  it.each(Object.keys(USERS))('of kind %s keeps its window from being deleted', async (kind) => {
    const world = new CampaignWorld();
    await world.window();
    await USERS[kind](world);
    const [{ id }] = await world.store.find({ kind });
    damage(world, id, 'NEWER_EVENT');
    await expect(world.core.calendar.deleteWindow('weekend', ADMIN)).rejects.toMatchObject({ code: 'NEWER_EVENT' });
  });

  it('is named when its intent is submitted again', async () => {
    const world = new CampaignWorld();
    const intent = { cluster: 'staging', change: PATCH };
    damage(world, await world.submit(intent), 'NEWER_EVENT');
    world.store.append = () => Promise.reject(new Error('A second upgrade was attempted.'));
    await expect(world.submit(intent)).rejects.toMatchObject({ code: 'NEWER_EVENT' });
  });

  it('is not overtaken in the line for its cluster', async () => {
    const world = new CampaignWorld();
    const first = await world.submit({ cluster: 'staging', change: PATCH });
    const second = await world.submit({ cluster: 'staging', change: PATCH, ticket: 'CHG-2' });
    damage(world, first, 'NEWER_EVENT');
    expect(await world.settle(second)).toMatchObject({ status: 'halted', problem: { code: 'NEWER_EVENT' } });
    expect(world.touched).toEqual([]);
  });

  it('hides no other campaign from the list', async () => {
    const world = new CampaignWorld();
    for (const name of ['a', 'b', 'c']) await world.launch(TWO_WAVES, ADMIN, name);
    damage(world, 'campaign:b', 'NEWER_EVENT');
    const first = await world.core.campaigns.list({ limit: 1 }, ADMIN);
    const second = await world.core.campaigns.list({ limit: 1, cursor: first.next ?? '0' }, ADMIN);
    expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(['c', 'a']);
  });
});

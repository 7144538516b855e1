import { describe, expect, it } from '@jest/globals';
import { ADMIN, brokenPromises, PATCH, START, version, World } from '../../support/world.js';
import { at, DAY, finding, HOUR, iso, MINUTE, OPERATOR, putFreeze, putWindow } from '../../support/calendar.js';

// The world begins on Monday 2027-01-04 at 09:00 UTC.
const EDGE = { cluster: 'iks-vpc', change: PATCH, pools: ['edge'] };
const NIGHTLY = { start: '22:00', end: '23:00' };

function busyWorld() {
  const world = new World();
  world.lagMs = 5000;
  return world;
}
const waitOf = async (world, id) => (await world.get(id)).waitingOn;
const cordonTimes = (world) => world.record.disruptions.map(({ cordonedAt }) => iso(cordonedAt).slice(0, 13));

describe('windows', () => {
  it('sleeps until the window opens, asking the provider nothing', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', NIGHTLY);
    const id = await world.submit({ ...EDGE, window: 'nightly' });
    let requests = 0;
    world.sim.fault = (_request, serve) => ((requests += 1), serve());
    await world.runFor('12h');
    expect({ waitingOn: await waitOf(world, id), requests }).toEqual({
      waitingOn: {
        reason: 'WINDOW',
        message: expect.stringContaining('window nightly'),
        until: '2027-01-04T22:00:00.000Z',
      },
      requests: 0,
    });
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(cordonTimes(world)).toEqual(['2027-01-04T22', '2027-01-04T22']);
  });

  it('finishes the node in flight when the window closes, and leaves the next uncordoned', async () => {
    const world = busyWorld();
    await putWindow(world, 'morning', { start: '8:00', end: '12:00' });
    const id = await world.submit({ ...EDGE, window: 'morning' });
    await world.runUntil(() => world.record.disruptions.length === 1);
    await putWindow(world, 'morning', { start: '8:00', end: '9:00' });
    await world.runFor('2h');
    expect(await world.get(id)).toMatchObject({
      status: 'waiting',
      progress: { done: 1 },
      waitingOn: { until: '2027-01-05T08:00:00.000Z' },
    });
    const cluster = await world.core.clusters.resolve('iks-vpc', ADMIN);
    const { view } = await world.core.clusters.providerOf(cluster).observe(cluster, { purpose: 'plan' });
    expect(view.nodes.map(({ health, kube }) => ({ health, cordoned: kube.spec.unschedulable ?? false }))).toEqual(
      Array(5).fill({ health: 'ready', cordoned: false }),
    );
    await world.settle(id);
    expect({ cordonTimes: cordonTimes(world), brokenPromises: brokenPromises(world.record) }).toEqual({
      cordonTimes: ['2027-01-04T09', '2027-01-05T08'],
      brokenPromises: [],
    });
  });

  it('does not start a node that would end after the window closes, or a freeze begins', async () => {
    const world = busyWorld();
    await putWindow(world, 'closing', { start: '8:00', end: '9:10' });
    await putFreeze(world, 'soon', { from: '2027-01-04T09:10:00Z', to: '2027-01-04T15:00:00Z', clusters: ['iks-vpc'] });
    const [frozen, late] = [
      await world.submit(EDGE),
      await world.submit({ ...EDGE, window: 'closing', accept: ['FROZEN'] }),
    ];
    await world.runFor('5m');
    expect({
      frozen: await waitOf(world, frozen),
      late: await waitOf(world, late),
      writes: world.record.writes,
    }).toMatchObject({
      frozen: { reason: 'FREEZE', until: '2027-01-04T15:00:00.000Z' },
      late: {
        reason: 'WINDOW',
        message: expect.stringContaining('it should take 15m'),
        until: '2027-01-05T08:00:00.000Z',
      },
      writes: [],
    });
  });

  it("obeys the intent's window and one of those that list the cluster", async () => {
    const world = busyWorld();
    await putWindow(world, 'monday', { days: ['mon'], start: '10:00', end: '12:00', clusters: ['iks-*'] });
    await putWindow(world, 'friday', { days: ['fri'], start: '0:00', end: '0:00', clusters: ['iks-*'] });
    await putWindow(world, 'others', { start: '0:00', end: '0:00', clusters: ['*', '!iks-vpc'] });
    await putWindow(world, 'nightly', NIGHTLY);
    const startOf = async (window) => (await world.plan({ ...EDGE, window })).estimate.start;
    expect({ byDefault: await startOf(), nightly: await startOf('nightly') }).toEqual({
      byDefault: '2027-01-04T10:00:00.000Z',
      nightly: '2027-01-08T22:00:00.000Z',
    });
  });

  it('takes a change at once, though the process that saved it died', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', NIGHTLY);
    const id = await world.submit({ ...EDGE, window: 'nightly' });
    await world.runFor('1m');
    await putWindow(world, 'nightly', { start: '9:00', end: '23:00' });
    world.restart();
    expect((await world.settle(id, '1h')).status).toBe('succeeded');
  });

  it('blocks a window that is too short, and two that never overlap', async () => {
    const world = busyWorld();
    await putWindow(world, 'half-hour', { start: '22:00', end: '22:30' });
    await expect(
      world.submit({ cluster: 'iks-vpc', change: version('1.34'), window: 'half-hour' }),
    ).rejects.toMatchObject({
      code: 'PLAN_BLOCKED',
      message: expect.stringMatching(/window half-hour .* should take 45m/),
    });
    await putWindow(world, 'noon', { start: '12:00', end: '14:00', clusters: ['iks-vpc'] });
    expect(finding(await world.plan({ ...EDGE, window: 'half-hour' }), 'WINDOWS_NEVER_OVERLAP').severity).toBe(
      'blocker',
    );
  });

  it('halts when a changed window no longer holds a step, and goes on once it does', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', NIGHTLY);
    const id = await world.submit({ ...EDGE, window: 'nightly' });
    await putWindow(world, 'nightly', { start: '22:00', end: '22:15' });
    expect((await world.settle(id)).problem).toMatchObject({
      code: 'WINDOW_TOO_SHORT',
      hint: expect.stringContaining('at least 16m'),
    });
    await putWindow(world, 'nightly', { start: '22:00', end: '22:16' });
    await world.command(id, 'retry');
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it('cannot be deleted while in use, and records each change with its actor', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', NIGHTLY);
    await putWindow(world, 'nightly', NIGHTLY);
    await putWindow(world, 'listing', { ...NIGHTLY, clusters: ['iks-vpc'] });
    const id = await world.submit({ ...EDGE, window: 'nightly' });
    for (const name of ['nightly', 'listing'])
      await expect(world.core.calendar.deleteWindow(name, ADMIN)).rejects.toMatchObject({
        code: 'WINDOW_IN_USE',
        message: expect.stringContaining(id),
      });
    await world.command(id, 'abort');
    await world.settle(id);
    await world.core.calendar.deleteWindow('nightly', ADMIN);
    await expect(world.plan({ ...EDGE, window: 'nightly' })).rejects.toMatchObject({
      kind: 'invalid',
      code: 'UNKNOWN_WINDOW',
    });
    await putWindow(world, 'nightly', NIGHTLY);
    expect((await world.store.events('window:nightly')).map(({ type, actor }) => `${type} ${actor.name}`)).toEqual([
      'WindowSaved admin',
      'WindowDeleted admin',
      'WindowSaved admin',
    ]);
  });

  it('needs no opening when there is nothing to do', async () => {
    const world = busyWorld();
    await putWindow(world, 'blink', { start: '22:00', end: '22:01' });
    expect(
      (
        await world.roll(
          { cluster: 'iks-vpc', change: { ...version('1.33'), scope: 'control-plane' }, window: 'blink' },
          '1m',
        )
      ).status,
    ).toBe('succeeded');
  });
});

describe('freezes', () => {
  it('holds ten days of a daily window, names itself and spends no retry', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', NIGHTLY);
    await putFreeze(world, 'audit', { to: '2027-01-14T09:00:00Z' });
    const id = await world.submit({ ...EDGE, window: 'nightly', rollout: { retries: 0 } });
    await world.runFor('10d');
    expect({ waitingOn: await waitOf(world, id), writes: world.record.writes }).toEqual({
      waitingOn: {
        reason: 'FREEZE',
        message: expect.stringContaining('freeze audit (Incident)'),
        until: '2027-01-14T22:00:00.000Z',
      },
      writes: [],
    });
    expect(await world.eventTypes(id)).toEqual(['UpgradeSubmitted', 'WaitChanged']);
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it('stops a roll after the node in flight, until it is deleted', async () => {
    const world = busyWorld();
    const id = await world.submit(EDGE);
    await world.runUntil(() => world.record.disruptions.length === 1);
    await putFreeze(world, 'stop', {}, OPERATOR);
    await world.runFor('3h');
    expect(await world.get(id)).toMatchObject({
      progress: { done: 1 },
      waitingOn: { reason: 'FREEZE', until: null },
      estimate: { start: null, end: null },
    });
    await world.core.calendar.deleteFreeze('stop', ADMIN);
    await world.runFor('15s');
    expect((await world.get(id)).status).toBe('running');
  });

  it('lets an admin override windows and earlier freezes, on record, but not a later freeze', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', { ...NIGHTLY, clusters: ['*'] });
    await putFreeze(world, 'old');
    const intent = { ...EDGE, accept: ['OUTSIDE_WINDOW', 'FROZEN'] };
    for (const code of intent.accept)
      await expect(world.submit({ ...EDGE, accept: [code] }, OPERATOR)).rejects.toMatchObject({ kind: 'forbidden' });
    const id = await world.submit(intent);
    await world.runUntil(() => world.record.disruptions.length === 1, '10m');
    await putFreeze(world, 'new');
    await world.runFor('1h');
    expect({ message: (await waitOf(world, id)).message, disruptions: world.record.disruptions.length }).toEqual({
      message: expect.stringMatching(/^Blocked by freeze new /),
      disruptions: 1,
    });
    const [{ data }] = await world.store.events(id);
    expect({ outsideWindow: finding(data, 'OUTSIDE_WINDOW').message, frozen: finding(data, 'FROZEN').message }).toEqual(
      {
        outsideWindow: 'This upgrade overrides window nightly.',
        frozen: expect.stringContaining('overrides freeze old'),
      },
    );
  });

  it('does not take a freeze that cannot be read as lifted', async () => {
    const world = busyWorld();
    const id = await world.submit(EDGE);
    await putFreeze(world, 'stop');
    const find = world.store.find.bind(world.store);
    world.store.find = async (query) =>
      (await find(query)).map((stream) => (stream.kind === 'freeze' ? { ...stream, schemaVersion: 99 } : stream));
    expect({ code: (await world.settle(id)).problem.code, writes: world.record.writes }).toEqual({
      code: 'NEWER_EVENT',
      writes: [],
    });
  });

  it('takes the year 9999 as no end', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', NIGHTLY);
    await putFreeze(world, 'stop', { to: '9999-12-31T23:59:59Z' });
    const id = await world.submit({ ...EDGE, window: 'nightly' });
    await world.runFor('1m');
    expect(await waitOf(world, id)).toMatchObject({ reason: 'FREEZE', until: null });
  });

  it('keeps its beginning when applied again, and warns of a pattern that matches nothing', async () => {
    const world = busyWorld();
    const freeze = { clusters: ['iks-*', 'prdo-*'], to: iso(START + DAY) };
    await putFreeze(world, 'stop', freeze);
    world.now += HOUR;
    expect(await putFreeze(world, 'stop', freeze, OPERATOR)).toMatchObject({
      from: iso(START),
      findings: [{ code: 'NO_MATCHING_CLUSTER', message: expect.stringContaining('"prdo-*"') }],
    });
    expect(await world.eventTypes('freeze:stop')).toEqual(['FreezeSaved']);
    await expect(putFreeze(world, 'stop', { to: iso(START + 2 * HOUR) }, OPERATOR)).rejects.toMatchObject({
      kind: 'forbidden',
    });
    await expect(putFreeze(world, 'past', { to: iso(START) })).rejects.toThrow('has already passed');
  });

  it("keeps a token that is limited to some clusters away from the others' calendar", async () => {
    const world = busyWorld();
    const limited = { ...ADMIN, clusters: ['iks-*'] };
    await putFreeze(world, 'all');
    await putFreeze(world, 'theirs', { clusters: ['roks-*'] });
    await putFreeze(world, 'ours', { clusters: ['iks-vpc'] }, limited);
    for (const attempt of [
      () => putFreeze(world, 'wide', {}, limited),
      () => putFreeze(world, 'wide', { clusters: ['*s-vpc'] }, limited),
      () => putFreeze(world, 'all', { clusters: ['iks-*'] }, limited),
      () => putWindow(world, 'shared', NIGHTLY, limited),
      () => world.core.calendar.deleteFreeze('all', limited),
    ])
      await expect(attempt()).rejects.toMatchObject({ kind: 'forbidden' });
    expect((await world.core.calendar.listFreezes(limited)).map(({ name }) => name)).toEqual(['all', 'ours']);
  });

  it.each([
    { limit: ['iks-*'], given: ['iks-vpc', 'rke2-vsphere'], shown: ['iks-vpc'] },
    { limit: ['iks-*'], given: ['iks-*', 'roks-*'], shown: ['iks-*'] },
    { limit: ['iks-*'], given: ['*', '!roks-vpc'], shown: ['*'] },
    { limit: ['iks-*'], given: ['!roks-vpc'], shown: ['iks-classic', 'iks-vpc'] },
    { limit: ['iks-*'], given: ['{iks,roks}-vpc'], shown: ['iks-vpc'] },
    { limit: ['iks-*'], given: ['iks-to-come'], shown: ['iks-to-come'] },
    { limit: ['!rancher:*'], given: ['iks-vpc', 'rke2-vsphere'], shown: ['iks-vpc'] },
  ])('shows $given to a token for $limit as $shown', async ({ limit, given, shown }) => {
    const world = busyWorld();
    const { calendar } = world.core;
    const limited = { ...OPERATOR, clusters: limit };
    await putFreeze(world, 'shared', { clusters: given });
    await putWindow(world, 'shared', { ...NIGHTLY, clusters: given });
    const answers = [
      ...(await calendar.listFreezes(limited)),
      ...(await calendar.listWindows(limited)),
      await calendar.getFreeze('shared', limited),
      await calendar.getWindow('shared', limited),
    ];
    expect(answers.map(({ clusters }) => clusters.toSorted())).toEqual(Array(4).fill(shown));
  });

  it('lets a token of nothing but exclusions freeze its clusters, and says who may lift that', async () => {
    const world = busyWorld();
    const limited = { ...ADMIN, clusters: ['!rke2-*'] };
    await putFreeze(world, 'all');
    await putFreeze(world, 'ours', { clusters: ['!rke2-*'] }, limited);
    await expect(putFreeze(world, 'wide', { clusters: ['!k3s-*'] }, limited)).rejects.toThrow(
      'covers more than the clusters',
    );
    const refusals = async (caller) => (await world.core.calendar.listFreezes(caller)).map((one) => one.deleteRefusal);
    expect(await refusals(limited)).toEqual([expect.stringContaining('covers more than the clusters'), undefined]);
    expect(await refusals(OPERATOR)).toEqual(Array(2).fill(expect.stringContaining('needs the role admin')));
  });

  it.each([
    ['stands now', {}],
    ['begins before the step would end', { from: iso(START + MINUTE) }],
  ])('names only the freeze that %s, and none that is months ahead', async (_title, freeze) => {
    const world = busyWorld();
    await putFreeze(world, 'stop', freeze);
    await putFreeze(world, 'summer', { from: iso(START + 150 * DAY), to: iso(START + 160 * DAY) });
    const id = await world.submit(EDGE);
    await world.runFor('10s');
    expect((await waitOf(world, id)).message).toMatch(
      /^Blocked by freeze stop [^)]*\), from \S+ until it is deleted\.$/,
    );
  });
});

describe('forecasts', () => {
  it('counts windows by the default, and leaves the soak out of what has to fit', async () => {
    const world = busyWorld();
    await putWindow(world, 'nightly', { start: '22:00', end: '22:40' });
    const intent = { cluster: 'iks-vpc', change: PATCH, window: 'nightly' };
    expect((await world.plan(intent)).estimate).toEqual({
      seconds: 4500,
      start: '2027-01-04T22:00:00.000Z',
      end: '2027-01-06T22:15:00.000Z',
      windows: 3,
    });
    const soaked = await world.plan({ ...intent, rollout: { soak: '2h' }, notAfter: '2027-01-07T00:00:00Z' });
    expect({ windows: soaked.estimate.windows, severity: finding(soaked, 'NOT_AFTER_TOO_SOON').severity }).toEqual({
      windows: 5,
      severity: 'warning',
    });
  });

  it('learns how long nodes take, and then foresees the end', async () => {
    const world = busyWorld();
    await putWindow(world, 'short', { start: '22:00', end: '22:14' });
    const rest = { ...EDGE, pools: ['default'], window: 'short' };
    expect(finding(await world.plan(rest), 'WINDOW_TOO_SHORT').message).toContain('no history');
    await world.roll(EDGE);
    world.restart();
    const { estimate } = await world.plan(rest);
    const { status, endedAt } = await world.roll(rest, '5d');
    expect({ status, windows: estimate.windows }).toEqual({
      status: 'succeeded',
      windows: new Set(cordonTimes(world).slice(2)).size,
    });
    expect(Math.abs(at(endedAt) - at(estimate.end))).toBeLessThan(3 * MINUTE);
  });

  it('does not learn from a step that stood halted', async () => {
    const world = busyWorld();
    const id = await world.submit({ ...EDGE, rollout: { nodeTimeout: '1m' } });
    while ((await world.settle(id)).status === 'halted') {
      await world.runFor('1d');
      await world.command(id, 'retry');
    }
    expect((await world.plan({ ...EDGE, pools: ['default'] })).estimate.seconds).toBe(3 * 15 * 60);
  });

  it('starts after the upgrade that has to come first', async () => {
    const world = busyWorld();
    const after = await world.submit({ ...EDGE, notBefore: '2027-01-05T00:00:00Z' });
    const next = await world.submit({ ...EDGE, pools: ['default'], after });
    expect((await world.get(next)).estimate.start).toBe('2027-01-05T00:30:00.000Z');
    await world.command(after, 'pause');
    expect((await world.get(next)).estimate).toMatchObject({ seconds: 2700, start: null, end: null });
  });
});

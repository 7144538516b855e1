import { describe, expect, it } from '@jest/globals';
import { brokenPromises, PATCH, version, World } from '../../support/world.js';

const cluster = 'iks-vpc';
const zones = ['z1', 'z2', 'z3'];
const versionsOf = (iks) => [...new Set(iks.liveWorkers.map(({ actual }) => actual))];
const replaces = (world) => world.record.calls('replaceWorker').length;
const blockersOf = async (world, intent) =>
  (await world.plan(intent)).findings.filter(({ severity }) => severity === 'blocker').map(({ code }) => code);

describe('a version intent', () => {
  it('moves every worker twice in a row, also after a master update by hand, and then writes nothing', async () => {
    const world = new World({ lagMs: 5000 });
    const iks = world.sim.ibm.cluster(cluster);

    expect(await world.roll({ cluster, change: version('1.34') })).toMatchObject({
      status: 'succeeded',
      progress: { done: 6, total: 6 },
    });
    expect({ masterVersion: iks.master.version, workerVersions: versionsOf(iks) }).toEqual({
      masterVersion: '1.34.9_1544',
      workerVersions: ['1.34.8_1542'],
    });

    iks.updateMaster('1.35.9_1530');
    await world.runFor('1h');
    expect((await world.roll({ cluster, change: version('1.35') })).status).toBe('succeeded');
    expect(versionsOf(iks)).toEqual(['1.35.9_1533']);
    expect({ masterUpdates: world.record.calls('updateMaster').length, replaces: replaces(world) }).toEqual({
      masterUpdates: 1,
      replaces: 10,
    });

    const writes = world.record.writes.length;
    expect((await world.roll({ cluster, change: version('v1.35') })).status).toBe('succeeded');
    expect(world.record.writes).toHaveLength(writes);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each([
    ['1.35', ['1.34', '1.35'], 5],
    ['1.36', ['1.34', '1.35', '1.36'], 10],
  ])('reaches %s with as few replacements as the skew rule allows', async (target, minors, count) => {
    const world = new World({ lagMs: 5000 });
    expect((await world.plan({ cluster, change: version(target) })).steps).toHaveLength(minors.length + count);
    expect((await world.roll({ cluster, change: version(target) })).status).toBe('succeeded');
    expect(world.record.calls('updateMaster').map((call) => call.target)).toEqual(minors);
    expect(replaces(world)).toBe(count);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('does nine workers and no master call across a restart, when the master is there already', async () => {
    const world = new World({ fleet: false, lagMs: 5000 });
    const iks = world.sim.ibm.add({
      name: 'nine',
      master: '1.34.9_1544',
      workers: '1.33.11_1558',
      pools: [{ name: 'default', zones, perZone: 3 }],
    });
    const id = await world.submit({ cluster: 'nine', change: version('1.34') });
    await world.runUntil(() => replaces(world) === 4);
    world.restart();
    expect((await world.settle(id)).status).toBe('succeeded');
    expect({
      masterUpdates: world.record.calls('updateMaster'),
      replaces: replaces(world),
      workerVersions: versionsOf(iks),
    }).toEqual({ masterUpdates: [], replaces: 9, workerVersions: ['1.34.8_1542'] });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each(['A (pending)', 'A --> B', 'A --> B (pending)'])(
    'touches no worker while the master reads %s',
    async (form) => {
      const world = new World({ lagMs: 5000 });
      const iks = Object.assign(world.sim.ibm.cluster(cluster), { pendingForm: form });
      const id = await world.submit({ cluster, change: version('1.34') });
      await world.runUntil(() => world.record.calls('cordon').length > 0);
      expect(iks.master).toMatchObject({ version: '1.34.9_1544', status: 'Ready' });
      expect((await world.settle(id)).status).toBe('succeeded');
    },
  );

  it.each(['update_failed', 'update_cancelled', 'rolled_back'])(
    'halts when the master ends as %s, and asks again on retry',
    async (fate) => {
      const world = new World({ lagMs: 5000 });
      world.sim.ibm.cluster(cluster).masterFates.push(fate);
      const { id, problem } = await world.roll({ cluster, change: version('1.34') });
      expect({ code: problem.code, replaces: replaces(world) }).toEqual({ code: 'CONTROL_PLANE_FAILED', replaces: 0 });
      await world.command(id, 'retry');
      expect((await world.settle(id)).status).toBe('succeeded');
      expect(world.record.calls('updateMaster')).toHaveLength(2);
    },
  );

  it('is blocked by an unknown version, a downgrade, too much skew and auto-rebalance off', async () => {
    const world = new World({ lagMs: 5000 });
    expect(await blockersOf(world, { cluster, change: version('1.40') })).toEqual(['UNKNOWN_VERSION']);
    expect(await blockersOf(world, { cluster, change: version('1.32') })).toEqual(['VERSION_DOWNGRADE']);
    expect(await blockersOf(world, { cluster, change: version('1.36'), pools: ['edge'] })).toEqual(['VERSION_SKEW']);
    world.sim.ibm.cluster(cluster).pools[1].autobalance = false;
    await expect(world.submit({ cluster, change: PATCH })).rejects.toMatchObject({
      code: 'PLAN_BLOCKED',
      details: { findings: [{ code: 'AUTOBALANCE_OFF' }] },
    });
    expect({ stored: await world.store.find({}), writes: world.record.writes }).toEqual({ stored: [], writes: [] });
  });
});

describe('a patch intent', () => {
  it.each([false, true])('recognises each replacement under its new id (overlap: %s)', async (overlap) => {
    const world = new World({ lagMs: 5000 });
    const iks = Object.assign(world.sim.ibm.cluster(cluster), { overlap });
    const { status, nodes } = await world.roll({ cluster, change: PATCH, pools: ['default'] });
    expect({ status, replaces: replaces(world) }).toEqual({ status: 'succeeded', replaces: 3 });
    expect(nodes.map(({ replacedBy }) => replacedBy)).toEqual(
      iks.liveWorkers.filter(({ pool }) => pool.name === 'default').map(({ id }) => id),
    );
    expect(iks.liveWorkers.filter(({ pool }) => pool.name === 'edge').map(({ actual }) => actual)).toEqual([
      '1.33.11_1558',
      '1.33.11_1558',
    ]);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('finishes workers that end ahead of the master', async () => {
    const world = new World({ fleet: false, lagMs: 5000 });
    world.sim.ibm.releases.set('1.18', { master: '1.18.14_1537', worker: '1.18.15_1538' });
    const iks = world.sim.ibm.add({
      name: 'old',
      master: '1.18.14_1537',
      workers: '1.18.13_1535',
      pools: [{ name: 'default', zones }],
    });
    expect((await world.roll({ cluster: 'old', change: PATCH })).status).toBe('succeeded');
    expect(versionsOf(iks)).toEqual(['1.18.15_1538']);
  });

  it('does not go round again when a fix pack is published in mid-rollout', async () => {
    const world = new World({ lagMs: 5000 });
    const id = await world.submit({ cluster, change: PATCH });
    await world.runUntil(() => replaces(world) === 3);
    world.sim.ibm.releases.get('1.33').worker = '1.33.13_1570';
    expect({ status: (await world.settle(id)).status, replaces: replaces(world) }).toEqual({
      status: 'succeeded',
      replaces: 5,
    });
  });

  it('refuses an unknown pool or cluster, and offers the nearest', async () => {
    const world = new World({ lagMs: 5000 });
    await expect(world.submit({ cluster, change: PATCH, pools: ['egde'] })).rejects.toThrow(
      'no pool "egde". Did you mean "edge"?',
    );
    await expect(world.submit({ cluster: 'iks-vcp', change: PATCH })).rejects.toThrow('Did you mean "iks-vpc"?');
    expect(await world.store.find({})).toEqual([]);
  });

  it('names the connection when its key is wrong, and not the key', async () => {
    const world = new World({ env: { IBMCLOUD_API_KEY: 'not-the-right-key' } });
    const error = await world.plan({ cluster, change: PATCH }).catch((thrown) => thrown);
    expect(error.message).toMatch(/^Connection "ibm".*BXNIM0415E.*Check IBMCLOUD_API_KEY/);
    expect(error.message).not.toContain('not-the-right-key');
  });
});

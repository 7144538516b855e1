import { describe, expect, it, jest } from '@jest/globals';
import { metadata, SERVER, Shop } from '../../support/in-place.js';
import { EXCLUDED, excluded, leftBehind, tainted } from '../../support/left-behind.js';
import { addCluster, ADMIN, brokenPromises, crashAtEveryPoint, PATCH, World } from '../../support/world.js';

const intent = { cluster: 'shop', change: PATCH };
const THEIRS = { key: 'example.com/gpu', value: 'true', effect: 'PreferNoSchedule' };

function makeWorld(zones = ['a', 'b', 'c'], perZone = 1) {
  const world = new World({ fleet: false, lagMs: 20_000 });
  const { kube } = addCluster(world.sim, 'shop', zones, perZone);
  return Object.assign(world, { kube, names: [...kube.nodes.keys()] });
}

/** Submits the patch, and runs until its first node is cordoned. */
async function begin(world, extra = {}) {
  const id = await world.submit({ ...intent, ...extra });
  await world.runUntil(() => world.record.calls('cordon').length > 0);
  return id;
}

const block = ({ kube }, name) => kube.deploy({ name: 'ledger', replicas: 1, budget: { minAvailable: 1 }, on: [name] });

describe('the taint of outdated nodes', () => {
  it('is on the nodes still to be rolled before a pod is evicted, with two events in all', async () => {
    const world = makeWorld();
    const id = await begin(world);
    expect(tainted(world.kube)).toEqual(world.names.slice(1));
    expect(world.record.writes.slice(0, 3).map(({ call }) => call)).toEqual(['taint', 'taint', 'cordon']);

    expect((await world.settle(id)).status).toBe('succeeded');
    const types = await world.eventTypes(id);
    expect(types.filter((type) => type.startsWith('Taints'))).toEqual(['TaintsPlaced', 'TaintsLifted']);
    expect(types.at(-1)).toBe('UpgradeEnded');
  });

  it("keeps another writer's taint that arrives between the read and the patch", async () => {
    const world = makeWorld();
    const node = world.kube.nodes.get(world.names[2]);
    world.crashAt = (point) => {
      if (point.startsWith('before PATCH') && !node.spec.taints)
        world.kube.change(world.names[2], { spec: { ...node.spec, taints: [THEIRS] } });
      return false;
    };
    const id = await begin(world);
    await world.runUntil(() => tainted(world.kube).includes(world.names[2]));
    await world.command(id, 'abort');
    await world.settle(id);
    expect(node.spec.taints).toEqual([THEIRS]);
  });

  it('is gone when the upgrade shows as paused, and is back when it resumes', async () => {
    const world = makeWorld();
    const id = await begin(world);
    await world.command(id, 'pause');
    expect((await world.settle(id)).status).toBe('paused');
    expect(leftBehind(world.kube)).toEqual([]);
    expect(world.kube.nodes.get(world.names[2]).spec.taints).toBeUndefined();

    await world.command(id, 'resume');
    await world.runUntil(() => world.record.calls('cordon').length === 2);
    expect(tainted(world.kube)).toEqual([world.names[2]]);
  });

  it('is gone before the pause is recorded, so a crash at that moment leaves none', async () => {
    const world = makeWorld();
    const id = await begin(world);
    await world.command(id, 'pause');
    world.crashAt = () => world.store.rows.get(id).stream.status === 'paused';
    const { status } = await world.settle(id);
    expect({ status, crashes: world.crashes, left: leftBehind(world.kube) }).toEqual({
      status: 'paused',
      crashes: 1,
      left: [],
    });
  });

  it('comes off for a freeze, after which the upgrade sleeps', async () => {
    const world = makeWorld();
    const id = await begin(world);
    await world.core.calendar.putFreeze('stop', { reason: 'Stop' }, ADMIN);
    await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'FREEZE');
    expect(leftBehind(world.kube)).toEqual([]);
    await world.runFor('5m');
    expect((await world.store.load(id)).state.taints).toBeUndefined();
  });

  it('comes off at a halt, also if the cluster is out of reach at first', async () => {
    const world = makeWorld();
    const id = await begin(world);
    world.kube.reachable = false;
    expect((await world.settle(id)).status).toBe('halted');
    expect(tainted(world.kube)).toHaveLength(2);
    world.kube.reachable = true;
    await world.runFor('5m');
    expect(leftBehind(world.kube)).toEqual([]);
  });

  it('passes to the next upgrade if it could not be lifted', async () => {
    const world = makeWorld();
    block(world, world.names[0]);
    const first = await begin(world);
    world.kube.denied.add('patch nodes');
    await world.command(first, 'abort');
    expect((await world.settle(first)).status).toBe('aborted');
    world.kube.denied.clear();
    world.kube.workloads.at(-1).budget.minAvailable = 0;
    // The first upgrade does not get to look again before the second has the cluster.
    world.store.rows.get(first).stream.wakeAt = world.now + 10 * 60_000;

    const { id, status } = await world.roll(intent);
    const taken = (await world.store.events(id)).find(({ type }) => type === 'ClusterTaken');
    expect({ status, inherited: taken.data.tainted, left: leftBehind(world.kube) }).toEqual({
      status: 'succeeded',
      inherited: true,
      left: [],
    });
    expect((await world.store.load(first)).wakeAt).toBeNull();
  });

  it('is placed on a large cluster a hundred nodes at a time', async () => {
    const world = makeWorld(['a'], 130);
    await begin(world);
    expect(tainted(world.kube)).toHaveLength(100);
    await world.step();
    expect(tainted(world.kube)).toHaveLength(129);
  });

  it('is not placed by a roll that drains nothing', async () => {
    const shop = new Shop({
      pools: [
        { name: 'control', roles: SERVER },
        { name: 'work', size: 2 },
      ],
    });
    await shop.make(metadata({ labels: { set: { tier: 'web' } } }), { pools: ['work'], rollout: { drain: 'none' } });
    expect(shop.record.calls('taint')).toEqual([]);
  });

  it('stays while the connection is read-only, and comes off afterwards', async () => {
    const world = makeWorld();
    const id = await begin(world);
    await world.runUntil(() => world.record.disruptions.length > 0);
    const readOnly = jest.replaceProperty(
      world.core.clusters.providerOf((await world.store.load(id)).state.cluster),
      'readOnly',
      true,
    );
    const writes = world.record.writes.length;
    expect((await world.settle(id)).status).toBe('halted');
    expect(world.record.writes.slice(writes)).toEqual([]);
    readOnly.restore();
    await world.runFor('5m');
    expect(leftBehind(world.kube)).toEqual([]);
  });

  it('leaves nothing after an abort, with a crash at any point', async () => {
    await crashAtEveryPoint(makeWorld, async (world) => {
      block(world, world.names[0]);
      const id = await begin(world);
      await world.command(id, 'abort');
      await world.settle(id);
      expect({ left: leftBehind(world.kube), excluded: excluded(world.kube) }).toEqual({ left: [], excluded: [] });
      expect(brokenPromises(world.record)).toEqual([]);
    });
  });
});

describe('the label that takes a node out of load balancers', () => {
  const label = ({ kube }, name) => {
    const { metadata } = kube.nodes.get(name);
    kube.change(name, { metadata: { ...metadata, labels: { ...metadata.labels, [EXCLUDED]: '' } } });
  };

  it('comes with the cordon', async () => {
    const world = makeWorld();
    await begin(world);
    expect(excluded(world.kube)).toEqual([world.names[0]]);
  });

  it('is not placed on the last node without it', async () => {
    const world = makeWorld();
    for (const name of world.names.slice(1)) label(world, name);
    await begin(world);
    expect(excluded(world.kube)).toEqual(world.names.slice(1));
  });

  it("stays if it is somebody else's", async () => {
    const world = makeWorld();
    label(world, world.names[0]);
    block(world, world.names[0]);
    const id = await begin(world);
    await world.command(id, 'abort');
    await world.settle(id);
    expect(world.kube.nodes.get(world.names[0])).toMatchObject({ metadata: { labels: { [EXCLUDED]: '' } } });
    expect(world.record.calls('uncordon')).toHaveLength(1);
  });
});

import { describe, expect, it } from '@jest/globals';
import { PATCH } from '../../support/world.js';
import { flags, metadata, SERVER, Shop } from '../../support/in-place.js';

const LABEL = metadata({ labels: { set: { tier: 'web' } } });
const SHORT = { rollout: { nodeTimeout: '10m' } };

describe('a dead node', () => {
  const pools = [{ name: 'control', roles: SERVER }, { name: 'work', size: 2 }, { name: 'spare' }];

  it.each([LABEL, flags(['v=2'])])('can be skipped, and then $type ends with nothing left in place', async (change) => {
    const shop = new Shop({ pools, apps: false });
    const [dead] = shop.names('spare');
    shop.cluster.kube.change(dead, { ready: false });
    await shop.runFor('1m');
    const { id, problem } = await shop.settle(await shop.start(change, { ...SHORT, pools: ['work'] }));
    expect(problem).toMatchObject({ code: 'NODE_OUT', message: expect.stringContaining(dead) });
    await shop.command(id, 'skip');
    expect(await shop.settle(id)).toMatchObject({ problem: null, holds: [] });
    expect(shop.restarted().toSorted()).toEqual(shop.names('work').toSorted());
    expect(JSON.stringify([shop.cluster.object, shop.cluster.controlPlane.spec])).not.toContain('drover');
  });

  it('restarts as soon as it is back, still cordoned, and no other node is taken meanwhile', async () => {
    const shop = new Shop({ pools, apps: false });
    const [first, second] = shop.names('work').toSorted();
    for (const dead of [first, second]) shop.cluster.kube.change(dead, { ready: false });
    await shop.runFor('1m');
    await shop.start(LABEL, { pools: ['work'] });
    await shop.runFor('10m');
    shop.cluster.kube.change(first, { ready: true });
    await shop.runFor('1s');
    expect(shop.record.disruptions).toMatchObject([{ node: first, cordonedWhileDown: true, orderedWhileDown: true }]);
  });

  it("does not make Drover's finished snapshot look like one that is still to come", async () => {
    const shop = new Shop({ pools: [...pools.slice(0, 2), { name: 'zzz' }], apps: false });
    const [dead] = shop.names('zzz');
    shop.cluster.kube.change(dead, { ready: false });
    await shop.runFor('1m');
    const { id } = await shop.settle(await shop.start(PATCH, SHORT));
    await shop.command(id, 'skip');
    expect(await shop.settle(id)).toMatchObject({ status: 'partial' });
    expect(shop.restarted()).toEqual([...shop.names('control'), ...shop.names('work').toSorted()]);
  });
});

describe.each([PATCH, LABEL])('a new machine during a change of $type', (change) => {
  const pools = [
    { name: 'control', size: 3, roles: SERVER },
    { name: 'work', size: 2 },
  ];
  const addWorker = (shop) => shop.cluster.edit(() => (shop.cluster.pool('work').quantity = 3));

  it('waits for the servers without counting as out, and joins with the change', async () => {
    const shop = new Shop({ pools });
    const before = shop.names();
    const id = await shop.start(change, SHORT);
    await shop.runUntil(() => shop.restarted().length > 0);
    addWorker(shop);
    await shop.finish(id);
    expect(shop.restarted().toSorted()).toEqual(before.toSorted());
    expect(shop.nodes('work').map(({ ready }) => ready)).toEqual([true, true, true]);
    expect(shop.broken()).toEqual([]);
  });

  it('does not lift the pause while servers are due, which would only cordon one', async () => {
    const shop = new Shop({ pools });
    const id = await shop.start(change, SHORT);
    await shop.atFirstNode(id, 'pause');
    addWorker(shop);
    await shop.runFor('1h');
    expect(shop.cordoned()).toEqual([]);
    await shop.command(id, 'resume');
    await shop.finish(id);
  });

  it('lets a new etcd member join before the next server goes out', async () => {
    const shop = new Shop({ pools });
    const id = await shop.start(change, SHORT);
    await shop.atFirstNode(id, 'pause');
    shop.cluster.edit(() => (shop.cluster.pool('control').quantity = 4));
    await shop.runFor('10s');
    await shop.command(id, 'resume');
    await shop.runUntil(() => shop.restarted().length === 2);
    expect(shop.nodes('control').filter(Boolean)).toHaveLength(4);
    await shop.finish(id);
  });
});

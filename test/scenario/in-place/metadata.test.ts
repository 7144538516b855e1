import { expect, it } from '@jest/globals';
import { entry, metadata, SERVER, Shop } from '../../support/in-place.js';

const OLD = { key: 'old', value: 'yes', effect: 'PreferNoSchedule' };
const NEW = { key: 'new', effect: 'PreferNoSchedule' };
const autoscaled = (size) => ({ 'cluster.provisioning.cattle.io/autoscaler-max-size': size });
const POOLS = [
  { name: 'control', roles: SERVER },
  { name: 'first' },
  {
    name: 'second',
    size: 2,
    labels: { keep: 'a', drop: 'b' },
    fields: { taints: [OLD], machineDeploymentAnnotations: autoscaled('5') },
  },
  { name: 'third' },
];
const CHANGE = metadata({
  labels: { set: { tier: 'web' }, remove: ['drop'] },
  taints: { set: ['new:PreferNoSchedule'], remove: ['old:PreferNoSchedule'] },
});

const marksOf = ({ metadata: { labels }, spec }) => ({
  keep: labels.keep,
  drop: labels.drop,
  tier: labels.tier,
  taints: spec.taints,
});

it('reaches the pool and its existing nodes, removals included, also when an earlier pool is removed meanwhile', async () => {
  const shop = new Shop({ pools: POOLS });
  const third = structuredClone(shop.cluster.pool('third'));
  shop.sim.fault = (request, serve) => {
    const removes = request.body?.includes('/machinePools/') && shop.cluster.pools.length === 4;
    if (removes) shop.cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.splice(1, 1));
    return serve();
  };
  await shop.make(CHANGE, { pools: ['second'] });
  expect(shop.cluster.pool('second')).toMatchObject({ taints: [NEW], machineDeploymentAnnotations: autoscaled('5') });
  expect({ secondLabels: shop.cluster.pool('second').labels, third: shop.cluster.pool('third') }).toEqual({
    secondLabels: { keep: 'a', tier: 'web' },
    third,
  });
  expect(shop.nodes('second').map(marksOf)).toEqual(
    Array(2).fill({ keep: 'a', drop: undefined, tier: 'web', taints: [NEW] }),
  );
  expect(shop.restarted().filter((name) => !name.includes('first'))).toEqual(shop.names('second').toSorted());

  shop.cluster.edit(() => (shop.cluster.pool('second').quantity = 3));
  await shop.runFor('10m');
  expect(marksOf(shop.nodes('second')[2])).toEqual({ keep: 'a', drop: undefined, tier: 'web', taints: [NEW] });
});

it('finishes when one of its pools is removed in mid-roll', async () => {
  const shop = new Shop({ pools: POOLS });
  const id = await shop.start(CHANGE, { pools: ['first', 'second'] });
  await shop.runUntil(() => shop.restarted().length === 1);
  shop.cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.splice(1, 1));
  await shop.finish(id);
  expect(shop.nodes('second').map(marksOf)).toEqual(
    Array(2).fill({ keep: 'a', drop: undefined, tier: 'web', taints: [NEW] }),
  );
  expect(shop.nodes('third').map(marksOf)).toEqual([
    { keep: undefined, drop: undefined, tier: undefined, taints: undefined },
  ]);
});

it("only patches the Nodes where the pool already matches, keeps others' taints, and drains for NoExecute", async () => {
  const shop = new Shop({ pools: POOLS });
  const evicting = { key: 'gpu', effect: 'NoExecute' };
  shop.cluster.edit(() => (shop.cluster.pool('third').taints = [evicting]));
  await shop.runFor('5m');
  const [node] = shop.nodes('third');
  shop.cluster.kube.change(node.metadata.name, { spec: { ...node.spec, taints: [OLD] } });
  const restarts = shop.restarted().length;
  await shop.make(metadata({ taints: { set: ['gpu:NoExecute'] } }), { pools: ['third'] });
  expect({ taints: node.spec.taints, restarted: shop.restarted().length }).toEqual({
    taints: [OLD, evicting],
    restarted: restarts,
  });
  expect([...new Set(shop.record.writes.map(({ call }) => call))]).toEqual([
    'cordon',
    'evict',
    'patchNode',
    'uncordon',
  ]);
});

it("reverts to each node's own former values, with the pool's taints in their old order", async () => {
  const pools = [POOLS[0], { name: 'second', size: 2, fields: { taints: [OLD, { ...OLD, key: 'later' }] } }];
  const shop = new Shop({ pools });
  const [own] = shop.nodes('second').toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  own.metadata.labels.tier = 'its-own';
  const id = await shop.start(CHANGE, { pools: ['second'] });
  await shop.atFirstNode(id, 'pause');
  expect(own.metadata.labels.tier).toBe('web');
  await shop.finish(await shop.revert(id));
  expect({ tier: own.metadata.labels.tier, spec: shop.cluster.object.spec }).toEqual({
    tier: 'its-own',
    spec: shop.before,
  });
  expect(shop.restarted()).toEqual([own.metadata.name, own.metadata.name]);
});

it('is reverted from a node that halted it in mid-handshake', async () => {
  const shop = new Shop({ rkeConfig: { machineSelectorConfig: [entry(['no-such-flag'], { tier: 'web' })] } });
  const more = { pools: ['work'], rollout: { nodeTimeout: '5m' } };
  const { id, status, findings } = await shop.settle(await shop.start(CHANGE, more));
  expect({ status, findings: findings.map(({ code }) => code) }).toEqual({
    status: 'halted',
    findings: expect.arrayContaining(['LABEL_CHANGES_FLAGS']),
  });
  await shop.finish(await shop.revert(id));
  expect({
    spec: shop.cluster.object.spec,
    restartedNodes: new Set(shop.restarted()).size,
    brokenPromises: shop.broken({ twice: true }),
  }).toEqual({ spec: shop.before, restartedNodes: 1, brokenPromises: [] });
});

it('writes a pool that has no machine', async () => {
  const shop = new Shop({ pools: [POOLS[0], { name: 'idle', size: 0 }] });
  await shop.make(CHANGE, { pools: ['idle'] });
  expect({ labels: shop.cluster.pool('idle').labels, restarted: shop.restarted() }).toEqual({
    labels: { tier: 'web' },
    restarted: [],
  });
});

it('refuses a custom cluster, which has no pools', async () => {
  await expect(new Shop({ driver: 'custom' }).start(CHANGE)).rejects.toThrow('kubectl label');
});

import { describe, expect, it } from '@jest/globals';
import { badGateway, lostAnswer } from '../../../src/simulator/simulator.js';
import { ADMIN, crashAtEveryPoint, version } from '../../support/world.js';
import { flags, metadata, SERVER, Shop } from '../../support/in-place.js';

const KINDS = [
  {
    kind: 'kubelet flags',
    change: flags(['max-pods=200']),
    has: (shop, node) => shop.planner.kubeletArgs(node.metadata.name).includes('max-pods=200'),
    reverts: true,
  },
  {
    kind: 'a version',
    change: version('1.34'),
    has: (_shop, node) => node.nodeInfo.kubeletVersion === 'v1.34.8+rke2r1',
  },
  {
    kind: 'labels and taints',
    change: metadata({ labels: { set: { tier: 'web' } }, taints: { set: ['slow=yes:PreferNoSchedule'] } }),
    has: (_shop, node) => node.metadata.labels.tier === 'web' && !!node.spec.taints?.some(({ key }) => key === 'slow'),
    reverts: true,
  },
];

const RANCHER_DRAINS = {
  upgradeStrategy: {
    workerConcurrency: '0',
    controlPlaneDrainOptions: { enabled: true },
    workerDrainOptions: { enabled: true, timeout: 120 },
  },
};

describe.each(KINDS)('$kind', ({ change, has, reverts }) => {
  const changed = (shop) => shop.nodes().filter((node) => has(shop, node)).length;
  const expectAllChanged = (shop) =>
    expect({ changed: changed(shop), brokenPromises: shop.broken() }).toEqual({
      changed: shop.names().length,
      brokenPromises: [],
    });

  it('reaches each node in the planned order, one at a time and drained, and then writes nothing more', async () => {
    const pools = [
      { name: 'etcd', size: 3, roles: ['etcd'] },
      { name: 'api', roles: ['control-plane'] },
      { name: 'work', size: 3 },
    ];
    const shop = new Shop({ pools, rkeConfig: RANCHER_DRAINS });
    const { steps } = await shop.preview(change);
    expect(shop.record.writes).toEqual([]);
    await shop.make(change);
    expectAllChanged(shop);
    expect(shop.restarted()).toEqual(steps.map(({ name }) => name));
    expect(shop.settings.upgradeStrategy).toEqual(RANCHER_DRAINS.upgradeStrategy);
    const writes = shop.record.writes.length;
    await shop.make(change);
    expect(shop.record.writes).toHaveLength(writes);
  });

  it('stays paused for a week with no node cordoned', async () => {
    const shop = new Shop();
    const id = await shop.start(change);
    expect((await shop.atFirstNode(id, 'pause')).status).toBe('paused');
    shop.lagMs = 6 * 3_600_000;
    for (let day = 0; day < 7; day += 1) {
      await shop.runFor('1d');
      expect({ cordoned: shop.cordoned(), changed: changed(shop), restarted: shop.restarted().length }).toEqual({
        cordoned: [],
        changed: 1,
        restarted: 1,
      });
    }
    shop.lagMs = 10_000;
    await shop.command(id, 'resume');
    await shop.finish(id);
    expectAllChanged(shop);
  });

  it.each(['running', 'paused'])('covers a machine that joins while it is %s', async (status) => {
    const shop = new Shop();
    const id = await shop.start(change);
    await shop.runUntil(() => shop.restarted().length > 0);
    if (status === 'paused') await shop.atFirstNode(id, 'pause');
    shop.cluster.edit(() => (shop.cluster.pool('work').quantity = 3));
    await shop.runUntil(() => shop.nodes().filter((node) => node?.ready).length === 4, '30m');
    if (status === 'paused') await shop.command(id, 'resume');
    await shop.finish(id);
    expectAllChanged(shop);
  });

  it('keeps its hold after an abort, and a new intent carries on', async () => {
    const shop = new Shop();
    const id = await shop.start(change);
    expect((await shop.atFirstNode(id, 'abort')).status).toBe('aborted');
    await shop.runFor('30m');
    expect({ changed: changed(shop), cordoned: shop.cordoned(), holds: (await shop.holds(id)).length }).toEqual({
      changed: 1,
      cordoned: [],
      holds: 1,
    });
    const other = await shop.blockers(reverts ? version('1.34') : flags(['v=2']));
    expect(other.map(({ code }) => code)).toContain('CLUSTER_HELD');
    await shop.make(change);
    expectAllChanged(shop);
  });

  it('lets Rancher finish once it is handed back', async () => {
    const shop = new Shop();
    await shop.atFirstNode(await shop.start(change), 'abort');
    const { id } = (await shop.core.submissions.handBack('shop', ADMIN)).state;
    expect((await shop.settle(id)).status).toBe('succeeded');
    await shop.runFor('10m');
    await shop.expectLetGo(id);
    expect(shop.restarted().toSorted()).toEqual(shop.names().toSorted());
  });

  it('leaves no trace when it is aborted before any node was touched', async () => {
    const shop = new Shop();
    const id = await shop.start(change);
    const written = () => shop.record.calls('patch Cluster').length;
    await shop.runUntil(
      () => written() === { 'kubelet-args': 1, 'node-metadata': 2, 'kubernetes-version': 3 }[change.type],
    );
    await shop.command(id, 'abort');
    expect((await shop.settle(id)).status).toBe('aborted');
    await shop.expectLetGo(id);
    expect({ ...shop.cluster.object.spec, rkeConfig: { ...shop.settings, etcdSnapshotCreate: undefined } }).toEqual(
      shop.before,
    );
    expect(shop.restarted()).toEqual([]);
  });

  if (reverts) {
    it.each([
      ['an abort', 2],
      ['success', 6],
    ])('is reverted after %s, on the changed nodes alone', async (after, restarts) => {
      const shop = new Shop();
      const id = await shop.start(change);
      await (after === 'success' ? shop.finish(id) : shop.atFirstNode(id, 'abort'));
      await shop.finish(await shop.revert(id));
      expect(shop.cluster.object.spec).toEqual(shop.before);
      expect({
        changed: changed(shop),
        restarted: shop.restarted().length,
        brokenPromises: shop.broken({ twice: true }),
      }).toEqual({ changed: 0, restarted: restarts, brokenPromises: [] });
    });
  }

  it("puts back a person's cordon that Rancher lifts, also across a restart", async () => {
    const shop = new Shop({
      pools: [{ name: 'all', size: 3, roles: [...SERVER, 'worker'] }],
      rkeConfig: RANCHER_DRAINS,
    });
    const [, parked] = shop.names();
    shop.cluster.kube.cordonByHand(parked);
    const id = await shop.start(change);
    await shop.runUntil(() => shop.restarted().includes(parked));
    shop.restart();
    await shop.finish(id);
    expect(shop.cordoned()).toEqual([parked]);
    expectAllChanged(shop);
  });

  it('halts on a node that reports success but keeps its old values', async () => {
    const shop = new Shop();
    for (const name of shop.names()) shop.planner.keepOldValues.add(name);
    const { status, problem } = await shop.settle(await shop.start(change, { rollout: { nodeTimeout: '5m' } }));
    expect({ status, code: problem.code, restarted: shop.restarted().length }).toEqual({
      status: 'halted',
      code: 'NODE_TIMEOUT',
      restarted: 1,
    });
  });

  it('does not drain a cluster of one node, and says so', async () => {
    const shop = new Shop({ pools: [{ name: 'all', roles: [...SERVER, 'worker'] }] });
    expect((await shop.preview(change)).findings.map(({ code }) => code)).toContain('SINGLE_NODE_CLUSTER');
    await shop.make(change);
    expect({ changed: changed(shop), evictions: shop.record.calls('evict') }).toEqual({ changed: 1, evictions: [] });
  });

  it('keeps the promises whichever commit or call it crashes at', async () => {
    // A version and a label use the same code to move from one node to the next, so testing one covers both.
    const pools = [{ name: 'all', size: reverts ? 2 : 1, roles: [...SERVER, 'worker'] }];
    const quick = () => {
      const shop = new Shop({ pools });
      Object.assign(shop.planner, { staleReadyMs: 2000, restartMs: 4000, tunnelDropMs: 0, versionLagMs: 0 });
      shop.lagMs = 30_000;
      return shop;
    };
    const points = await crashAtEveryPoint(quick, async (shop) => {
      await shop.make(change, { rollout: { drain: 'evict' } });
      expectAllChanged(shop);
    });
    expect(points).toBeGreaterThan(40);
  });

  it.each([1, 2])('keeps the promises under lost answers, 5xx and crashes (seed %i)', async (seed) => {
    const shop = new Shop({ seed, rkeConfig: RANCHER_DRAINS });
    shop.crashAt = () => shop.random() < 0.03;
    const lose = (serve) => {
      serve();
      throw lostAnswer();
    };
    const faults = [() => badGateway(), (serve) => (serve(), badGateway()), lose];
    shop.sim.fault = ({ method }, serve) =>
      shop.inPass && shop.random() < (method === 'GET' ? 0.03 : 0.3)
        ? faults[Math.floor(shop.random() * 3)](serve)
        : serve();
    await shop.make(change);
    expectAllChanged(shop);
  });
});

import { expect, it } from '@jest/globals';
import { PATCH } from '../../support/world.js';
import { SERVER, Shop } from '../../support/in-place.js';

function shopOn(rancher, enabled = true) {
  const shop = new Shop({
    pools: [{ name: 'all', size: 3, roles: [...SERVER, 'worker'] }],
    rkeConfig: { upgradeStrategy: { controlPlaneDrainOptions: { enabled } } },
  });
  shop.sim.rancher.version = rancher;
  return shop;
}
const isAsked = (shop) => shop.settings.etcdSnapshotCreate !== undefined;

it.each([
  { rancher: 'v2.11.3', enabled: true, drains: true },
  { rancher: 'dev', enabled: true, drains: true },
  { rancher: 'v2.11.3', enabled: false, drains: false },
  { rancher: 'v2.12.0', enabled: true, drains: false },
])(
  'warns that the snapshot drains on $rancher with its drain $enabled: $drains',
  async ({ rancher, enabled, drains }) => {
    const { findings, steps } = await shopOn(rancher, enabled).preview(PATCH);
    expect(findings.some(({ code }) => code === 'SNAPSHOT_DRAINS')).toBe(drains);
    expect(steps[0].action).toBe(drains ? 'snapshot' : 'upgrade');
  },
);

it("drains the init node before an older Rancher's snapshot does", async () => {
  const shop = shopOn('v2.11.3');
  const [init] = shop.names();
  const id = await shop.start(PATCH);
  await shop.runUntil(() => isAsked(shop));
  const pods = shop.cluster.kube.pods.filter(({ node, workload }) => node === init && workload.owner !== 'DaemonSet');
  expect({ cordoned: shop.cordoned(), pods }).toEqual({ cordoned: [init], pods: [] });
  await shop.finish(id);
  expect(shop.versions()).toEqual(Array(3).fill('v1.33.12+rke2r1'));
  expect(shop.broken()).toEqual([]);
});

it('takes no such snapshot while another node is out', async () => {
  const shop = shopOn('v2.11.3');
  shop.cluster.kube.change(shop.names()[1], { ready: false });
  const { problem } = await shop.settle(await shop.start(PATCH, { rollout: { nodeTimeout: '5m' } }));
  expect({ code: problem.code, asked: isAsked(shop) }).toEqual({ code: 'NODE_OUT', asked: false });
});

it("puts back a person's cordon that the snapshot lifts", async () => {
  const shop = shopOn('v2.11.3');
  const [init] = shop.names();
  shop.cluster.kube.cordonByHand(init);
  await shop.finish(await shop.start(PATCH));
  expect(shop.cordoned()).toEqual([init]);
});

it('gives the init node back when the snapshot fails and the upgrade is aborted', async () => {
  const shop = shopOn('v2.11.3');
  shop.planner.snapshots.failNext = true;
  const { id, problem } = await shop.settle(await shop.start(PATCH));
  expect(problem.code).toBe('SNAPSHOT_FAILED');
  await shop.command(id, 'abort');
  await shop.settle(id);
  await shop.expectLetGo(id);
  await shop.make(PATCH);
});

it('does not take the drain for the snapshot for a loss of local volumes', async () => {
  const shop = shopOn('v2.11.3');
  shop.cluster.kube.deploy({ name: 'db', replicas: 3, volume: 'local' });
  expect((await shop.settle(await shop.start(PATCH))).status).toBe('succeeded');
});

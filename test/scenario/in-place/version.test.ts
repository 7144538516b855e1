import { expect, it } from '@jest/globals';
import { ADMIN, PATCH, version } from '../../support/world.js';
import { entry, SERVER, Shop } from '../../support/in-place.js';

const ALONE = [{ name: 'all', roles: [...SERVER, 'worker'] }];
const SHORT = { rollout: { nodeTimeout: '5m', drainTimeout: '1m', retries: 0 } };

it('takes a snapshot first, keeps the release that was newest at submission, and cannot be reverted', async () => {
  const shop = new Shop();
  const id = await shop.start(version('1.34'), { notBefore: new Date(shop.now + 3_600_000).toISOString() });
  shop.sim.rancher.inPlace.releases.push('v1.34.9+rke2r1');
  const { sourceChanges } = await shop.finish(id);
  expect(shop.versions()).toEqual(Array(3).fill('v1.34.8+rke2r1'));
  expect(shop.planner.snapshots.taken.map((at) => at < shop.record.disruptions[0].cordonedAt)).toEqual([true]);
  expect(sourceChanges).toMatchObject([
    { attribute: 'kubernetes_version', from: 'v1.33.11+rke2r1', to: 'v1.34.8+rke2r1' },
  ]);
  await expect(shop.revert(id)).rejects.toThrow('no way back');
});

it('patches a custom K3s cluster', async () => {
  const shop = new Shop({ driver: 'custom', version: 'v1.33.11+k3s1' });
  await shop.make(PATCH);
  expect({ versions: shop.versions(), brokenPromises: shop.broken() }).toEqual({
    versions: Array(3).fill('v1.33.12+k3s1'),
    brokenPromises: [],
  });
});

it('uses the release that an earlier wave fixed, and adds its own', async () => {
  const shop = new Shop();
  shop.sim.rancher.inPlace.releases.push('v1.33.13+rke2r1');
  const pinnedAfter = async (versions, reason) => {
    const id = await shop.submit({ cluster: 'shop', change: PATCH, reason }, ADMIN, { pinned: { versions } });
    const { pinned, remaining } = (await shop.store.load(id)).state;
    return [pinned.versions, remaining.at(-1).to];
  };
  const [same, other] = [{ 'rke2 1.33': 'v1.33.12+rke2r1' }, { 'k3s 1.33': 'v1.33.12+k3s1' }];
  expect(await pinnedAfter(same, 'one')).toEqual([same, 'v1.33.12+rke2r1']);
  expect(await pinnedAfter(other, 'two')).toEqual([{ ...other, 'rke2 1.33': 'v1.33.13+rke2r1' }, 'v1.33.13+rke2r1']);
});

it('halts on a failed snapshot with the version untouched, and a retry takes a new one', async () => {
  const shop = new Shop({ pools: ALONE });
  shop.planner.snapshots.failNext = true;
  const { id, problem } = await shop.settle(await shop.start(PATCH));
  expect({ code: problem.code, kubernetesVersion: shop.cluster.object.spec.kubernetesVersion }).toEqual({
    code: 'SNAPSHOT_FAILED',
    kubernetesVersion: 'v1.33.11+rke2r1',
  });
  await shop.command(id, 'retry');
  await shop.finish(id);
  expect(shop.planner.snapshots.taken).toHaveLength(1);
});

it.each([
  [
    'HOOKS_LOST',
    (spec, before) => (spec.rkeConfig.upgradeStrategy = structuredClone(before.rkeConfig.upgradeStrategy)),
  ],
  ['CHANGE_UNDONE', (spec, before) => (spec.kubernetesVersion = before.kubernetesVersion)],
])('pauses the planner and halts with %s when the Cluster is rewritten; a retry mends it', async (code, rewrite) => {
  const shop = new Shop();
  const id = await shop.start(version('1.34'));
  await shop.runUntil(() => shop.restarted().length === 2);
  shop.cluster.edit((spec) => rewrite(spec, shop.before));
  expect((await shop.settle(id)).problem.code).toBe(code);
  await shop.runFor('20m');
  expect(shop.restarted()).toHaveLength(2);
  await shop.command(id, 'retry');
  await shop.finish(id);
  expect(shop.versions()).toEqual(Array(3).fill('v1.34.8+rke2r1'));
  expect(shop.record.disruptions.map(({ podsLeft, othersOut }) => podsLeft + othersOut)).toEqual([0, 0, 0]);
});

it('does not let Rancher cordon a node that cannot be drained, and cannot pass over it', async () => {
  const shop = new Shop();
  const [stuck] = shop.names('work').toSorted();
  shop.cluster.kube.deploy({ name: 'db', replicas: 1, on: [stuck], budget: { minAvailable: 1 } });
  const { id, problem } = await shop.settle(await shop.start(PATCH, SHORT));
  expect({ code: problem.code, cordoned: shop.cordoned(), restarted: shop.restarted().length }).toEqual({
    code: 'DRAIN_BLOCKED',
    cordoned: [],
    restarted: 1,
  });
  await shop.command(id, 'skip');
  expect({ code: (await shop.settle(id)).problem.code, cordoned: shop.cordoned() }).toEqual({
    code: 'CANNOT_SKIP',
    cordoned: [],
  });
});

it('goes on past a skipped node that has restarted, and keeps its hold', async () => {
  const shop = new Shop();
  shop.planner.keepOldValues.add(shop.names('work').toSorted()[0]);
  const { id } = await shop.settle(await shop.start(PATCH, SHORT));
  await shop.command(id, 'skip');
  expect((await shop.settle(id)).status).toBe('partial');
  expect({
    restarted: shop.restarted().length,
    cordoned: shop.cordoned(),
    holds: (await shop.holds(id)).length,
    brokenPromises: shop.broken(),
  }).toEqual({ restarted: 3, cordoned: [], holds: 1, brokenPromises: [] });
});

it('halts at once when Rancher cannot apply the release', async () => {
  const shop = new Shop();
  const id = await shop.start(PATCH);
  await shop.runUntil(() => shop.cluster.object.spec.kubernetesVersion === 'v1.33.12+rke2r1');
  shop.sim.rancher.inPlace.releases.length = 0;
  expect({ code: (await shop.settle(id, '10m')).problem.code, restarted: shop.restarted() }).toEqual({
    code: 'NODE_FAILED',
    restarted: [],
  });
});

it.each([
  { code: 'SKIPS_A_MINOR', change: version('1.35'), words: 'Upgrade to 1.34 first' },
  { code: 'DOWNGRADE', change: version('1.33'), words: 'etcd snapshot', spec: { version: 'v1.34.7+rke2r1' } },
  { code: 'VERSION_UNAVAILABLE', change: version('1.34.99'), words: 'v1.34.8+rke2r1' },
  { code: 'VERSION_UNAVAILABLE', change: version('1.34.8+k3s1'), words: 'no rke2 release' },
  { code: 'PATCH_UNAVAILABLE', change: { ...PATCH, atLeast: '1.33.20' }, words: 'v1.33.12+rke2r1' },
  { code: 'VERSION_IS_CLUSTER_WIDE', change: PATCH, words: 'Leave pools out', more: { pools: ['work'] } },
  {
    code: 'KUBELET_FLAG_REMOVED',
    change: version('1.34'),
    words: 'remove: [cloud-config]',
    spec: { rkeConfig: { machineSelectorConfig: [entry(['--cloud-config=/x'])] } },
  },
  {
    code: 'WINDOWS_WORKERS',
    change: PATCH,
    words: "without waiting for Drover's drain",
    spec: { pools: [...ALONE, { name: 'win', fields: { machineOS: 'windows' } }] },
  },
  {
    code: 'MISSING_RIGHTS',
    change: PATCH,
    words: 'list and patch on secrets',
    setUp: ({ sim }) => sim.rancher.denied.add('list secrets'),
  },
  {
    code: 'PLANNER_HELD',
    change: PATCH,
    words: 'paused',
    setUp: ({ cluster }) => cluster.store.annotate(cluster.controlPlane, { 'cluster.x-k8s.io/paused': '' }),
  },
])('refuses with $code before any write: $words', async ({ code, change, words, spec, more, setUp }) => {
  const shop = new Shop(spec);
  setUp?.(shop);
  expect((await shop.blockers(change, more)).map((finding) => finding.code)).toEqual([code]);
  await expect(shop.start(change, more)).rejects.toThrow(words);
  expect(shop.record.writes).toEqual([]);
});

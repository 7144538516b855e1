import { expect, it } from '@jest/globals';
import { World } from '../../support/world.js';
import { entry, flags, SERVER, Shop } from '../../support/in-place.js';

const TIERS = [
  { name: 'control', roles: SERVER },
  { name: 'web', labels: { tier: 'web' } },
  { name: 'batch', size: 2, labels: { tier: 'batch' } },
];
const BATCH = { machineSelector: { tier: 'batch' } };
const removal = (remove, more) => ({ type: 'kubelet-args', remove, ...more });
const global = (list) => ({ machineGlobalConfig: { cni: 'calico', 'kubelet-arg': list } });

it("adds, changes and removes flags, always as a list where Rancher's UI shows it", async () => {
  const shop = new Shop({ rkeConfig: { machineSelectorConfig: [{ config: { selinux: true } }] } });
  const three = ['cloud-provider=external', 'protect-kernel-defaults=true', 'max-pods=255'];
  const added = await shop.make(flags(three));
  expect(shop.settings.machineSelectorConfig).toEqual([entry(three, undefined, { selinux: true })]);
  expect(shop.running()).toEqual([three, three, three]);
  expect(added.findings.map(({ code }) => code)).toContain('MAX_PODS_EXCEEDS_CIDR');
  expect(added.sourceChanges).toEqual([expect.objectContaining({ from: null, to: three })]);

  const eviction = 'memory.available<200Mi,nodefs.available<5%';
  await shop.make(flags({ 'max-pods': 200, 'eviction-hard': eviction }, { remove: ['cloud-provider'] }));
  const after = ['protect-kernel-defaults=true', 'max-pods=200', `eviction-hard=${eviction}`];
  expect(shop.running()).toEqual([after, after, after]);
  expect({
    machineGlobalConfig: shop.settings.machineGlobalConfig,
    brokenPromises: shop.broken({ twice: true }),
  }).toEqual({ machineGlobalConfig: { cni: 'calico' }, brokenPromises: [] });
});

it('gives selected machines the global flags too, and restarts no other', async () => {
  const shop = new Shop({ pools: TIERS, rkeConfig: global(['max-pods=57']) });
  const { steps } = await shop.preview(flags(['v=2'], BATCH));
  expect(steps.map(({ from, to }) => ({ from, to }))).toEqual(
    Array(2).fill({ from: 'max-pods=57', to: 'max-pods=57 v=2' }),
  );
  await shop.make(flags(['v=2'], BATCH));
  expect(shop.restarted().toSorted()).toEqual(shop.names('batch').toSorted());
  expect(shop.running('batch')).toEqual(Array(2).fill(['max-pods=57', 'v=2']));
  expect(shop.settings).toEqual({
    ...shop.before.rkeConfig,
    machineSelectorConfig: [entry(['max-pods=57', 'v=2'], { tier: 'batch' })],
  });

  await shop.make(removal(['max-pods'], BATCH));
  expect(shop.settings.machineSelectorConfig).toEqual([entry(['v=2'], { tier: 'batch' })]);
});

it('edits the list in force under each selector, reads a string as one flag, and copies no sibling into an event', async () => {
  const secret = { 'cloud-provider-config': 'password=hunter2' };
  const machineSelectorConfig = [
    entry('kube-reserved=cpu=1,memory=1Gi', undefined, secret),
    entry(['--max-pods=200'], { tier: 'web' }),
    entry([], { tier: 'batch' }),
  ];
  const shop = new Shop({ pools: TIERS, rkeConfig: { ...global(['v=9']), machineSelectorConfig } });
  const { id } = await shop.make(flags(['max-pods=200']));
  expect(shop.settings.machineSelectorConfig).toEqual([
    entry(['kube-reserved=cpu=1,memory=1Gi', 'max-pods=200'], undefined, secret),
    machineSelectorConfig[1],
    entry(['max-pods=200'], { tier: 'batch' }),
  ]);
  expect(shop.restarted()).not.toContain(shop.names('web')[0]);
  expect(shop.settings.machineGlobalConfig['kubelet-arg']).toEqual(['v=9']);
  expect(JSON.stringify(await shop.store.events(id))).not.toContain('hunter2');
  expect([...shop.sim.rancher.rightsUsed].filter((right) => right.includes('secrets'))).toEqual([]);
});

const BROKEN = [flags(['no-such-flag=1']), { accept: ['UNKNOWN_KUBELET_FLAG'], rollout: { nodeTimeout: '5m' } }];

it.each([
  ['revert', (shop, id) => shop.revert(id), ['max-pods=57']],
  ['a corrected intent', (shop, id) => shop.start(flags(['v=2']), { supersedes: id }), ['max-pods=57', 'v=2']],
])(
  'halts at the first node whose kubelet stops, with both lists on record, and %s brings it back',
  async (_way, mend, list) => {
    const shop = new Shop({ rkeConfig: global(['max-pods=57']) });
    const { id, status, problem } = await shop.settle(await shop.start(...BROKEN));
    expect({ status, restarted: shop.restarted() }).toEqual({
      status: 'halted',
      restarted: [shop.names('work').toSorted()[0]],
    });
    expect(problem.message).toContain('max-pods=57 no-such-flag=1 in place of max-pods=57');
    await shop.finish(await mend(shop, id));
    expect({ running: shop.running(), brokenPromises: shop.broken({ twice: true }) }).toEqual({
      running: [list, list, list],
      brokenPromises: [],
    });
  },
);

it('takes workers two at a time when asked, and a server always alone', async () => {
  const pools = [
    { name: 'control', size: 2, roles: SERVER },
    { name: 'work', size: 4 },
  ];
  const shop = new Shop({ pools, apps: false });
  await shop.make(flags(['v=2']), { rollout: { maxUnavailable: 2 } });
  const servers = shop.record.disruptions.filter(({ node }) => shop.names('control').includes(node));
  expect({
    peakOut: shop.record.peakOut.get('shop'),
    othersOutBesideServers: servers.map(({ othersOut }) => othersOut),
  }).toEqual({ peakOut: 2, othersOutBesideServers: [0, 0] });
});

it('restarts a custom K3s cluster without a drain when told to', async () => {
  const shop = new Shop({ driver: 'custom', version: 'v1.33.11+k3s1' });
  const machineSelector = { 'rke.cattle.io/worker-role': 'true' };
  await shop.make(flags(['v=2'], { machineSelector }), { rollout: { drain: 'none' } });
  expect({
    running: shop.running(),
    evictions: shop.record.calls('evict'),
    peakOut: shop.record.peakOut.get('shop'),
  }).toEqual({ running: [[], ['v=2'], ['v=2']], evictions: [], peakOut: 1 });
});

it('halts when someone rewrites the lists in mid-roll, and restarts nothing more', async () => {
  const shop = new Shop();
  const id = await shop.start(flags(['v=2']));
  await shop.atFirstNode(id, 'pause');
  shop.cluster.edit(({ rkeConfig }) => delete rkeConfig.machineSelectorConfig);
  await shop.runFor('5m');
  await shop.command(id, 'resume');
  expect((await shop.settle(id)).problem.code).toBe('CHANGE_UNDONE');
  await shop.command(id, 'abort');
  await shop.settle(id);
  await shop.make(flags(['v=2']));
  expect({ running: shop.running().flat(), peakOut: shop.record.peakOut.get('shop') }).toEqual({
    running: ['v=2', 'v=2', 'v=2'],
    peakOut: 1,
  });
});

it('refuses to revert a list that someone has changed since', async () => {
  const shop = new Shop({ rkeConfig: global(['v=1']), pools: [{ name: 'all', roles: [...SERVER, 'worker'] }] });
  const { id } = await shop.make(flags(['v=2']));
  shop.cluster.edit(({ rkeConfig }) => rkeConfig.machineGlobalConfig['kubelet-arg'].push('max-pods=99'));
  await expect(shop.revert(id)).rejects.toThrow('has been changed since');
});

it.each([
  ['NOT_A_KUBELET_FLAG', flags(['cloud-provider-name=external']), 'cloud-provider=external'],
  ['UNKNOWN_KUBELET_FLAG', flags({ maxPods: 200 }), 'Did you mean "max-pods"?'],
  ['UNKNOWN_KUBELET_FLAG', flags(['keep-terminated-pod-volumes']), 'Kubernetes 1.33'],
  ['BAD_KUBELET_VALUE', flags(['max-pods=many']), 'a whole number'],
  ['BAD_KUBELET_VALUE', flags(['fail-swap-on=no']), 'true or false'],
  ['BAD_KUBELET_VALUE', flags(['sync-frequency=60']), 'a duration'],
  ['NO_MACHINE_MATCHES', flags(['v=2'], { machineSelector: { tier: 'bacth' } }), 'Did you mean "tier=batch"?'],
  ['BROKEN_KUBELET_ARGS', flags(['v=2']), '["max-pods=9"]', global([...'max-pods=9'])],
])('refuses with %s before any write: %j', async (code, change, words, rkeConfig = {}) => {
  const shop = new Shop({ pools: TIERS, rkeConfig });
  expect((await shop.blockers(change)).map((finding) => finding.code)).toEqual([code]);
  await expect(shop.start(change)).rejects.toThrow(words);
  expect(shop.record.writes).toEqual([]);
});

it('checks a minor that has no table against the newest, with a warning', async () => {
  const { findings } = await new Shop({ version: 'v1.36.1+rke2r1' }).preview(flags(['v=2']));
  expect(findings).toContainEqual(expect.objectContaining({ code: 'KUBELET_FLAGS_UNVERIFIED', severity: 'warning' }));
});

it.each(['iks-vpc', 'eks-managed'])('refuses flags for %s, and says what would work', async (cluster) => {
  const world = new World();
  await expect(world.submit({ cluster, change: flags(['v=2']) })).rejects.toThrow('Use kubernetes-version');
  expect(world.record.writes).toEqual([]);
});

it('refuses to remove a flag that no kubelet has and no list sets, and offers the one that is set', async () => {
  const shop = new Shop({ rkeConfig: global(['max-pods=57']) });
  expect(await shop.blockers(removal(['max-pod']))).toMatchObject([
    { code: 'UNKNOWN_KUBELET_FLAG', hint: expect.stringContaining('Did you mean "max-pods"?') },
  ]);
});

it.each([
  ['that is not set', 'max-pods'],
  ['that only an older kubelet has', 'keep-terminated-pod-volumes'],
  ['that is unknown, but set', 'vendor-flag'],
])('lets a flag be removed %s', async (_what, name) => {
  const shop = new Shop({ rkeConfig: global(['vendor-flag=1']) });
  expect(await shop.blockers(removal([name]))).toEqual([]);
});

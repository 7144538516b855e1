import { expect, it } from '@jest/globals';
import { entry, SERVER, Shop } from '../../support/in-place.js';

const HOOKS = { enabled: false, preDrainHooks: [{ annotation: 'x/pre' }], postDrainHooks: [{ annotation: 'x/post' }] };
const HOOKED = { upgradeStrategy: { controlPlaneDrainOptions: HOOKS, workerDrainOptions: HOOKS } };

async function edit(shop, change) {
  shop.cluster.edit(change);
  await shop.runFor('10m');
}
const setFlags = (value) => (spec) => (spec.rkeConfig.machineSelectorConfig = [entry(value)]);

it('rolls by itself, tier after tier, with "0" as no limit and no drain', async () => {
  const shop = new Shop({ rkeConfig: { upgradeStrategy: { workerConcurrency: '0' } } });
  await edit(shop, setFlags('eviction-hard=a<1,b<2'));
  expect(shop.restarted()).toEqual([...shop.names('control'), ...shop.names('work').toSorted()]);
  expect({ peakOut: shop.record.peakOut.get('shop'), undrained: shop.record.undrained.length }).toEqual({
    peakOut: 2,
    undrained: 2,
  });
  expect(shop.running('control')).toEqual([['eviction-hard=a<1,b<2']]);
});

it('drops a key that it does not know, and so restarts nothing', async () => {
  const shop = new Shop();
  await edit(shop, ({ rkeConfig }) => (rkeConfig.machineGlobalConfig['kubelet-arg+'] = ['v=2']));
  expect(shop.restarted()).toEqual([]);
});

it('cordons first, ignores a wrong answer, and keeps asking when hooks and change are taken out', async () => {
  const shop = new Shop({ rkeConfig: HOOKED });
  const secret = shop.cluster.planSecret(shop.cluster.machines('control')[0]);
  const answer = (key, value) => (shop.cluster.store.annotate(secret, { [key]: value }), shop.runFor('5m'));
  await edit(shop, setFlags(['v=2']));
  const options = secret.metadata.annotations['rke.cattle.io/pre-drain'];
  await answer('x/pre', 'true');
  await edit(shop, (spec) => Object.assign(spec.rkeConfig, { upgradeStrategy: {}, machineSelectorConfig: [] }));
  await answer('x/pre', options);
  expect({ cordoned: shop.cordoned(), postDrain: secret.metadata.annotations['rke.cattle.io/post-drain'] }).toEqual({
    cordoned: shop.names('control'),
    postDrain: options,
  });
  await answer('x/post', options);
  expect({
    cordoned: shop.cordoned(),
    restarted: shop.restarted(),
    preDrainHook: secret.metadata.annotations['x/pre'],
  }).toEqual({ cordoned: [], restarted: [], preDrainHook: undefined });
});

it('skips the hooks for Windows workers, and for etcd nodes during a snapshot', async () => {
  const pools = [
    { name: 'control', roles: SERVER },
    { name: 'win', fields: { machineOS: 'windows' } },
  ];
  const shop = new Shop({ pools, rkeConfig: HOOKED });
  await edit(shop, () => (shop.cluster.pool('win').labels = { a: 'b' }));
  await edit(shop, setFlags(['v=2']));
  expect(shop.restarted()).toEqual(shop.names('win'));
  await edit(shop, ({ rkeConfig }) => (rkeConfig.etcdSnapshotCreate = { generation: 1 }));
  expect(shop.running('control')).toEqual([['v=2']]);
});

it('adds labels to an existing Node, removes none, and brings it no taint', async () => {
  const shop = new Shop({ pools: [{ name: 'all', roles: [...SERVER, 'worker'], labels: { old: 'a' } }] });
  await edit(shop, () =>
    Object.assign(shop.cluster.pool('all'), { labels: { new: 'b' }, taints: [{ key: 't', effect: 'NoSchedule' }] }),
  );
  const [{ metadata, spec }] = shop.nodes();
  expect({ oldLabel: metadata.labels.old, newLabel: metadata.labels.new, taints: spec.taints }).toEqual({
    oldLabel: 'a',
    newLabel: 'b',
    taints: undefined,
  });
});

it.each([
  { begins: 'non-ready worker machine(s)', restarts: 1 },
  { begins: 'failing worker machine(s)', restarts: 1, among: 'failing' },
  { begins: 'configuring', restarts: 0, among: 'failingProbes' },
])('says "$begins" of a node that is down, and leaves appliedSpec behind', async ({ begins, restarts, among }) => {
  const shop = new Shop({ pools: [{ name: 'control', roles: SERVER }, { name: 'work' }, { name: 'spare' }] });
  const [dead] = shop.names('spare');
  shop.planner[among]?.add(dead);
  shop.cluster.kube.change(dead, { ready: false });
  const work = entry(['v=2'], { 'rke.cattle.io/rke-machine-pool-name': 'work' });
  await edit(shop, ({ rkeConfig }) => (rkeConfig.machineSelectorConfig = [work]));
  const { conditions, appliedSpec } = shop.cluster.controlPlane.status;
  expect(conditions.find(({ type }) => type === 'Ready')).toMatchObject({
    status: 'Unknown',
    message: expect.stringContaining(`${begins} ${dead}`),
  });
  expect(appliedSpec.machineSelectorConfig ?? []).not.toContainEqual(work);
  expect(shop.restarted()).toHaveLength(restarts);
});

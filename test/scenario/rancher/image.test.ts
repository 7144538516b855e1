import { describe, expect, it } from '@jest/globals';
import { brokenPromises, crashAtEveryPoint, World } from '../../support/world.js';
import { holdsOf, image, leftovers, namesIn, NEW, OLD, SERVER, shop, WORK } from '../../support/rke2.js';

const [AMI_A, AMI_B] = ['ami-0aaaaaaaaaaaaaaaa', 'ami-0bbbbbbbbbbbbbbbb'];

describe('swapping an image', () => {
  it('replaces servers before agents, one drained node at a time, and leaves nothing behind', async () => {
    const world = new World();
    world.lagMs = 5000;
    const cluster = world.sim.rancher.cluster('rke2-vsphere');
    const [spec, order] = [
      structuredClone(cluster.object.spec),
      [...namesIn(cluster, 'control'), ...namesIn(cluster, 'workers')],
    ];
    const upgrade = await world.roll({ cluster: 'rke2-vsphere', change: image() });

    expect(upgrade).toMatchObject({ status: 'succeeded', progress: { done: 6, total: 6 } });
    expect(cluster.bootedImages()).toEqual(Array(6).fill(NEW));
    expect(world.record.disruptions.map(({ node }) => node.includes('control'))).toEqual(
      order.map((name) => name.includes('control')),
    );
    expect(brokenPromises(world.record)).toEqual([]);
    expect(Object.fromEntries(cluster.lifecycle.peak)).toEqual({ control: 4, workers: 4 });
    expect(cluster.object.spec).toEqual(spec);
    expect({ leftovers: leftovers(cluster), holds: await holdsOf(world, upgrade.id) }).toEqual({
      leftovers: [],
      holds: [],
    });
    expect(JSON.stringify(await world.store.events(upgrade.id))).not.toMatch(/simulated-/);

    const writes = world.record.writes.length;
    expect((await world.roll({ cluster: 'rke2-vsphere', change: image() })).status).toBe('succeeded');
    expect(world.record.writes).toHaveLength(writes);
  });

  it('never has two nodes out, also with a second intent waiting', async () => {
    const { world, cluster, record } = shop();
    const ids = [await world.submit(WORK), await world.submit({ ...WORK, pools: ['control'] })];
    for (const id of ids) expect((await world.settle(id)).status).toBe('succeeded');
    expect(cluster.bootedImages()).toEqual([NEW, NEW, NEW]);
    expect(brokenPromises(record)).toEqual([]);
  });

  it('stores the name exactly, though the old template no longer exists', async () => {
    const pools = [{ name: 'all', roles: [...SERVER, 'worker'], image: '/dc1/vm/base (3)' }];
    const { world, cluster, record } = shop({ pools, images: ['/dc1/vm/base (4)'] });
    cluster.images.delete('/dc1/vm/base (3)');
    expect((await world.roll({ cluster: 'shop', change: image('/dc1/vm/base (4)') })).status).toBe('succeeded');
    expect(cluster.config('all').cloneFrom).toBe('/dc1/vm/base (4)');
    expect(brokenPromises(record)).toEqual([]);
  });

  it('surges by one whatever the pool says, and puts rollingUpdate back', async () => {
    const rollingUpdate = { maxSurge: '50%', maxUnavailable: 2 };
    const { world, cluster, record } = shop({
      pools: [
        { name: 'control', roles: SERVER },
        { name: 'work', size: 3, fields: { rollingUpdate } },
      ],
    });
    expect((await world.roll(WORK)).status).toBe('succeeded');
    expect(cluster.lifecycle.peak.get('work')).toBe(4);
    expect(cluster.pool('work').rollingUpdate).toEqual(rollingUpdate);
    expect(brokenPromises(record)).toEqual([]);
  });

  it.each([null, {}, { maxSurge: null, maxUnavailable: 0 }])(
    "takes rollingUpdate %j for the defaults that Rancher's copy spells out",
    async (rollingUpdate) => {
      const { world, cluster, record } = shop({
        pools: [{ name: 'work', roles: [...SERVER, 'worker'], fields: { rollingUpdate } }],
      });
      expect((await world.roll(WORK)).status).toBe('succeeded');
      expect(cluster.pool('work').rollingUpdate).toEqual(rollingUpdate);
      expect(record.calls('patch Cluster')).toEqual([]);
    },
  );

  it.each([
    ['Azure', 'image', 'canonical:ubuntu:24_04:latest'],
    ['Digitalocean', 'image', 'ubuntu-24-04-x64'],
    ['Linode', 'image', 'linode/ubuntu24.04'],
    ['Google', 'machineImage', 'ubuntu-os-cloud/global/images/ubuntu-2404'],
    ['Nutanix', 'vmImage', 'ubuntu-24.04'],
    ['Openstack', 'imageName', 'ubuntu-24.04'],
    ['Harvester', 'diskInfo', 'default/ubuntu-24.04'],
  ])('changes nothing on %s but %s', async (driver, field, name) => {
    const { world, cluster } = shop({ driver, pools: [{ name: 'work', roles: [...SERVER, 'worker'] }] });
    const [before, [old]] = [structuredClone(cluster.config('work')), cluster.bootedImages()];
    expect((await world.roll({ ...WORK, change: image(name) })).status).toBe('succeeded');
    expect(cluster.bootedImages()).toEqual([name]);
    expect(cluster.config('work')).toEqual({
      ...before,
      metadata: expect.anything(),
      [field]: before[field].replace(old, name),
    });
  });

  it.each([
    ['vm', 'golden-vm'],
    ['library', 'ubuntu-24.04'],
  ])('works with the vSphere creation type %s', async (creationType, name) => {
    const { world, cluster } = shop({
      pools: [{ name: 'work', roles: [...SERVER, 'worker'], configFields: { creationType } }],
    });
    expect((await world.roll({ ...WORK, change: image(name) })).status).toBe('succeeded');
    expect(cluster.bootedImages()).toEqual([name]);
  });

  it('works with v1beta1, with no Paused condition and with emptied MachineSets kept', async () => {
    const { world, cluster, site, record } = shop();
    site.capiVersion = 'v1beta1';
    Object.assign(cluster, { reportsPaused: false, keepsEmptySets: true });
    for (const deployment of cluster.deployments()) delete deployment.status.conditions;
    expect((await world.roll(WORK)).status).toBe('succeeded');
    expect(cluster.bootedImages('work')).toEqual([NEW, NEW]);
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  it('keeps its promises when it looks too seldom to park before the new node is Ready', async () => {
    const { world, cluster, record } = shop();
    world.lagMs = 300_000;
    expect((await world.roll({ cluster: 'shop', change: image() })).status).toBe('succeeded');
    expect(cluster.lifecycle.built).toBe(3);
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  it('takes a node that is down first', async () => {
    const { world, cluster, record } = shop();
    const sick = namesIn(cluster, 'work')[1];
    cluster.kube.change(sick, { ready: false });
    expect((await world.roll({ cluster: 'shop', change: image() })).status).toBe('succeeded');
    expect(record.disruptions[0].node).toBe(sick);
    expect(brokenPromises(record)).toEqual([]);
  });

  it('gives a pool with no machines the image too', async () => {
    const { world, cluster } = shop({
      pools: [
        { name: 'control', roles: [...SERVER, 'worker'] },
        { name: 'work', size: 0 },
      ],
    });
    expect((await world.roll(WORK)).status).toBe('succeeded');
    expect({ work: cluster.config('work').cloneFrom, control: cluster.config('control').cloneFrom }).toEqual({
      work: NEW,
      control: OLD,
    });
    expect(leftovers(cluster)).toEqual([]);
  });

  it('marks no Machine that a budget would keep from being drained', async () => {
    const { world, cluster } = shop();
    const [protectedNode] = namesIn(cluster, 'work');
    cluster.kube.deploy({ name: 'ledger', replicas: 1, on: [protectedNode], budget: { minAvailable: 1 } });
    const upgrade = await world.roll({ ...WORK, rollout: { drainTimeout: '1m', retries: 0 } });
    expect(upgrade.problem).toMatchObject({
      code: 'DRAIN_BLOCKED',
      message: expect.stringContaining('default/ledger'),
    });
    // The other machine went first. The third is the successor of the protected one, and stays while the pool is parked.
    expect(cluster.bootedImages('work')).toEqual([OLD, NEW, NEW]);
    expect(cluster.machines('work').map(({ status }) => status.phase)).toEqual(['Running', 'Running', 'Running']);
    expect(namesIn(cluster, 'work')).toContain(protectedNode);

    await world.command(upgrade.id, 'skip', { node: protectedNode });
    expect((await world.settle(upgrade.id)).status).toBe('partial');
    await world.runFor('20m');
    expect(cluster.bootedImages('work')).toEqual([OLD, NEW, NEW]);
  });
});

describe('crashing during an image swap', () => {
  function splitting(size) {
    const pools = [
      { name: 'control', roles: [...SERVER, 'worker'], config: 'shared' },
      { name: 'work', size, config: 'shared', fields: { rollingUpdate: { maxSurge: 2 } } },
    ];
    return Object.assign(shop({ pools }).world, { lagMs: 120_000 });
  }

  async function swap(world) {
    const cluster = world.sim.rancher.cluster('shop');
    const size = cluster.pool('work').quantity;
    expect((await world.roll({ ...WORK, accept: ['SPLITS_SHARED_CONFIG'] })).status).toBe('succeeded');
    expect({ bootedImages: cluster.bootedImages(), built: cluster.lifecycle.built }).toEqual({
      bootedImages: [OLD, ...Array(size).fill(NEW)],
      built: size,
    });
    expect(cluster.pool('work').rollingUpdate).toEqual({ maxSurge: 2 });
    expect(cluster.store.list('vmwarevsphereconfigs.rke-machine-config.cattle.io')).toHaveLength(2);
    expect({ brokenPromises: brokenPromises(world.record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  }

  it('loses nothing at any point of one machine', async () => {
    expect(await crashAtEveryPoint(() => splitting(1), swap)).toBeGreaterThan(50);
  });

  it.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])(
    'loses nothing at every eleventh point of two machines, from %d',
    async (first) => {
      const world = Object.assign(splitting(2), { lagMs: 30_000, crashAt: (_name, index) => index % 11 === first });
      await swap(world);
      expect(world.crashes).toBeGreaterThan(10);
    },
  );
});

describe('pools that share a machine config', () => {
  it('edits it once when all are meant, and still takes one node at a time', async () => {
    const world = new World();
    world.lagMs = 20_000;
    const cluster = world.sim.rancher.cluster('rke2-ec2');
    const upgrade = await world.roll({ cluster: 'rke2-ec2', change: image(AMI_B) });
    expect(upgrade.status).toBe('succeeded');
    expect(cluster.bootedImages()).toEqual(Array(7).fill(AMI_B));
    expect(world.record.calls('patch Amazonec2Config')).toHaveLength(2);
    expect(upgrade.sourceChanges).toEqual(
      ['pool1', 'pool3'].map((pool) => ({
        resource: `rancher2_machine_config_v2 (${cluster.config(pool).metadata.name})`,
        attribute: 'amazonec2_config.ami',
        from: AMI_A,
        to: AMI_B,
      })),
    );
    expect({ brokenPromises: brokenPromises(world.record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  it('says so when one is left out, and once that is accepted leaves it alone', async () => {
    const world = new World();
    world.lagMs = 20_000;
    const cluster = world.sim.rancher.cluster('rke2-ec2');
    const [intent, servers] = [
      { cluster: 'rke2-ec2', change: image(AMI_B), pools: ['pool2'] },
      namesIn(cluster, 'pool1'),
    ];
    await expect(world.submit(intent)).rejects.toThrow(/pool2 and also pool1/);
    expect(world.record.writes).toEqual([]);

    const upgrade = await world.roll({ ...intent, accept: ['SPLITS_SHARED_CONFIG'] });
    expect(upgrade.status).toBe('succeeded');
    expect({ servers: namesIn(cluster, 'pool1'), workerImages: cluster.bootedImages('pool2') }).toEqual({
      servers,
      workerImages: [AMI_B, AMI_B],
    });
    expect(cluster.config('pool2')).toEqual({ ...cluster.config('pool1'), ami: AMI_B, metadata: expect.anything() });
    expect(upgrade.sourceChanges.map(({ attribute }) => attribute)).toEqual([
      'amazonec2_config.ami',
      'rke_config.machine_pools["pool2"].machine_config.name',
    ]);
    expect(JSON.stringify(await world.store.events(upgrade.id))).not.toContain('simulated-cloud-init');
  });
});

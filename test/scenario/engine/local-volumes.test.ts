import { describe, expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';
import { PATCH, version, World } from '../../support/world.js';

const CODE = 'LOCAL_VOLUMES_LOST';
const IMAGE = '/dc1/vm/ubuntu-24.04';

const ibm = (name) => (sim) => ({ cluster: name, kube: sim.ibm.cluster(name).kube });
function rke2(sim) {
  const pools = [
    { name: 'control', roles: ['etcd', 'control-plane'] },
    { name: 'work', size: 3 },
  ];
  return { cluster: 'shop', kube: sim.rancher.add({ name: 'shop', pools, images: [IMAGE] }).kube };
}
const hosted = (provider) => (sim) => {
  const groups = [{ name: 'work', kind: 'stock-ami', size: 3 }];
  return { cluster: 'shop', kube: sim.rancher.hosted.add({ name: 'shop', provider, groups }).cloud.kube };
};

function setUp(build = ibm('iks-vpc'), change = PATCH) {
  const world = new World({ lagMs: 10_000 });
  const { cluster, kube } = build(world.sim);
  const intent = { cluster, change };
  const finding = async (fields) =>
    (await world.plan({ ...intent, ...fields })).findings.find(({ code }) => code === CODE);
  return { world, kube, intent, finding };
}

describe('local volumes', () => {
  it.each([
    ['a VPC worker is replaced', ibm('iks-vpc'), PATCH],
    ['a classic worker is reimaged', ibm('iks-classic'), PATCH],
    ['an RKE2 machine gets a new image', rke2, { type: 'image', image: IMAGE }],
    ['an EKS group rolls', hosted('eks'), version('1.34')],
    ['an AKS pool rolls', hosted('aks'), version('1.34')],
    ['a GKE pool rolls', hosted('gke'), version('1.34')],
  ])('block the plan by name when %s', async (_case, build, change) => {
    const { world, kube, intent, finding } = setUp(build, change);
    kube.deploy({ name: 'db', replicas: 3, volume: 'local' });
    const { severity, message } = await finding();
    expect(severity).toBe('blocker');
    for (const { claim, node } of kube.volumes) expect(message).toContain(`default/${claim} (on ${node})`);
    await expect(world.submit(intent)).rejects.toMatchObject({
      details: { findings: expect.arrayContaining([expect.objectContaining({ code: CODE })]) },
    });
    expect(await finding({ accept: [CODE] })).toMatchObject({ severity: 'warning' });
  });

  it.each([
    version('1.34'),
    { type: 'kubelet-args', set: ['max-pods=200'] },
    { type: 'node-metadata', labels: { set: { tier: 'web' } } },
  ])('do not stand in the way of $type, which is changed in place', async (change) => {
    const { world, kube, intent, finding } = setUp(rke2, change);
    kube.deploy({ name: 'db', replicas: 3, volume: 'local' });
    expect(await finding()).toBeUndefined();
    expect((await world.roll(intent)).status).toBe('succeeded');
  });

  it.each(['local', 'local-path', 'hostPath'])('of the kind %s count only on the chosen nodes', async (volume) => {
    const { world, kube, finding } = setUp();
    kube.deploy({ name: 'db', volume, on: [world.sim.ibm.cluster('iks-vpc').workers[0].ip] });
    expect(await finding({ pools: ['default'] })).toMatchObject({ severity: 'blocker' });
    expect(await finding({ pools: ['edge'] })).toBeUndefined();
  });

  it.each(['local', 'hostPath'])('of the kind %s count while no pod mounts them', async (volume) => {
    const { kube, finding } = setUp();
    kube.deploy({ name: 'db', replicas: 1, volume });
    kube.pods.pop();
    expect((await finding()).message).toContain('default/data-db-0');
  });

  it('leave out network volumes, and those that hold nothing to keep', async () => {
    const { world, finding } = setUp();
    const volume = (name, phase, spec) => ({
      metadata: { name },
      spec: { claimRef: { namespace: 'default', name }, ...spec },
      status: { phase },
    });
    const items = [
      volume('network', 'Bound', { csi: {} }),
      volume('unused', 'Available', { hostPath: {} }),
      volume('discarded', 'Released', { hostPath: {}, persistentVolumeReclaimPolicy: 'Delete' }),
      volume('retained', 'Released', { hostPath: {}, persistentVolumeReclaimPolicy: 'Retain' }),
    ];
    world.sim.fault = ({ path }, serve) => (path.endsWith('/persistentvolumes') ? json(200, { items }) : serve());
    expect((await finding()).message.match(/default\/\w+/g)).toEqual(['default/retained']);
  });

  it('halt the upgrade before their node when they appear later, until the risk is accepted', async () => {
    const { world, kube, intent } = setUp();
    const last = world.sim.ibm.cluster('iks-vpc').workers.at(-1);
    const id = await world.submit(intent);
    await world.runUntil(() => world.record.disruptions.length === 1);
    kube.deploy({ name: 'db', volume: 'local', on: [last.ip] });

    expect((await world.settle(id)).problem).toMatchObject({
      code: CODE,
      message: expect.stringContaining('default/data-db-0'),
    });
    const writes = world.record.writes.filter(({ target }) => target === last.ip || target === last.id);
    expect(writes.map(({ call }) => call)).toEqual(['taint', 'untaint']);
    expect((await world.roll({ ...intent, supersedes: id, accept: [CODE] })).status).toBe('succeeded');
  });

  it('halt the upgrade before a hosted group when they appear later', async () => {
    const { world, kube, intent } = setUp(hosted('eks'), version('1.34'));
    const id = await world.submit({ ...intent, accept: ['UNMANAGED_NODE_GROUPS'] });
    kube.deploy({ name: 'db', replicas: 1, volume: 'local' });
    expect((await world.settle(id)).problem.code).toBe(CODE);
    expect(world.record.disruptions).toEqual([]);
  });

  it('hold the next node back while they cannot be read', async () => {
    const { world, intent } = setUp();
    world.sim.fault = ({ path }, serve) => (path.endsWith('/persistentvolumes') ? badGateway() : serve());
    const id = await world.submit(intent);
    await world.runFor('10m');
    expect((await world.get(id)).waitingOn.reason).toBe('KUBERNETES_UNREACHABLE');
    expect(world.record.writes).toEqual([]);
  });

  it('give a warning that names the right, where Drover may not list them', async () => {
    const { world, kube, intent } = setUp();
    kube.denied.add('list persistentvolumes');
    expect((await world.plan(intent)).findings).toMatchObject([
      { severity: 'warning', code: 'CHECK_SKIPPED', message: expect.stringContaining('list persistentvolumes') },
    ]);
    expect((await world.roll(intent)).status).toBe('succeeded');
  });
});

it('warns of the pods of a hosted group, which its cloud drains', async () => {
  const { world, kube, intent } = setUp(hosted('eks'), version('1.34'));
  kube.deploy({ name: 'debug', owner: 'none', replicas: 1 });
  expect((await world.plan(intent)).findings).toContainEqual(
    expect.objectContaining({ severity: 'warning', code: 'UNMANAGED_PODS' }),
  );
});

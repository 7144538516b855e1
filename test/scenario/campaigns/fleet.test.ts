import { expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { ADMIN, PATCH, World } from '../../support/world.js';
import { CampaignWorld, fleetOf, NEW, operator, WEEKEND } from '../../support/campaigns.js';

const named = ({ items }, name) => items.find((item) => item.name === name);
const codes = ({ attention }) => attention.map(({ code }) => code);
const ibmDown = (request, serve) => (request.path.startsWith('/global') ? badGateway() : serve());

it('shows a cluster behind, then on mixed versions, then level', async () => {
  const world = new CampaignWorld(['staging']);
  const fleet = fleetOf(world);
  const staging = async () => named(await fleet.page(), 'staging');
  expect((await staging()).attention).toEqual([
    { code: 'BEHIND', message: `2 of 2 nodes lack the newest patch, ${NEW}.` },
  ]);
  const id = await world.submit({ cluster: 'staging', change: PATCH, rollout: { soak: '1h' } });
  await world.runFor('30m');
  expect({ codes: codes(await staging()), upgrade: (await staging()).upgrade.id }).toEqual({
    codes: ['BEHIND', 'MIXED_VERSIONS'],
    upgrade: id,
  });
  await world.settle(id);
  expect(await staging()).toMatchObject({ attention: [], upgrade: null });
});

it.each([
  ['2027-12-01', undefined],
  ['2027-02-01', 'Support for 1.33 ends on 2027-02-01.'],
  ['2026-12-01', 'Support for 1.33 ended on 2026-12-01.'],
])('says of support until %s: %s', async (endOfService, message) => {
  const world = new CampaignWorld(['staging']);
  world.sim.ibm.releases.get('1.33').endOfService = endOfService;
  const { attention } = await fleetOf(world).get('staging', ADMIN);
  expect(attention.find(({ code }) => code === 'END_OF_SUPPORT')?.message).toBe(message);
});

it('shows a hosted cluster behind where its cloud offers a patch', async () => {
  const page = await fleetOf(new World()).page();
  expect(named(page, 'aks-managed').attention).toEqual([
    { code: 'BEHIND', message: expect.stringContaining('1.33.3') },
  ]);
  expect(named(page, 'eks-managed').attention).toEqual([]);
});

it('says which settings apply to each kind of change', async () => {
  const page = await fleetOf(new World()).page();
  expect(named(page, 'iks-vpc').traits.patch).toEqual({
    drain: 'required',
    parallel: true,
    takesLaunchTemplate: false,
  });
  expect(named(page, 'eks-managed').traits.image).toEqual({
    drain: 'cloud',
    parallel: false,
    takesLaunchTemplate: true,
  });
  expect(named(page, 'rke2-vsphere').traits).toMatchObject({
    image: { drain: 'required', parallel: false },
    'kubelet-args': { drain: 'optional', parallel: true },
  });
});

it('says of each EKS node group just the fields that a plan lets it take', async () => {
  const world = new World();
  const page = await fleetOf(world).page();
  const changes = {
    version: { type: 'kubernetes-version', version: '1.34' },
    image: { type: 'image', image: 'ami-0123456789abcdef0' },
    launchTemplateVersion: { type: 'image', launchTemplateVersion: 9 },
  };
  for (const cluster of ['eks-imported', 'eks-managed'])
    for (const { name, takes } of named(page, cluster).pools) {
      const planned = [];
      for (const [field, change] of Object.entries(changes)) {
        const { findings } = await world.plan({ cluster, change, pools: [name], accept: ['UNMANAGED_NODE_GROUPS'] });
        if (findings.every(({ severity }) => severity !== 'blocker')) planned.push(field);
      }
      expect({ cluster, name, takes }).toEqual({ cluster, name, takes: planned });
    }
});

it('shows the holds that an aborted roll left', async () => {
  const world = new World();
  const id = await world.submit({
    cluster: 'rke2-vsphere',
    pools: ['workers'],
    change: { type: 'image', image: '/dc1/vm/ubuntu-24.04' },
  });
  await world.runUntil(() => world.record.disruptions.length > 0);
  await world.command(id, 'abort');
  await world.settle(id);
  const cluster = named(await fleetOf(world).page(), 'rke2-vsphere');
  expect({ codes: codes(cluster), heldBy: cluster.holds[0].upgrade }).toEqual({
    codes: expect.arrayContaining(['HELD']),
    heldBy: id,
  });
});

it('shows the next window that no freeze covers', async () => {
  const world = new CampaignWorld();
  await world.window({ ...WEEKEND, clusters: ['prod-*'] });
  await world.core.calendar.putFreeze('launch', { clusters: ['prod-b'], to: '2027-01-12T00:00:00Z' }, ADMIN);
  expect((await fleetOf(world).page()).items.map(({ nextWindow }) => nextWindow)).toEqual([
    { start: '2027-01-09T22:00:00.000Z', end: '2027-01-10T06:00:00.000Z' },
    { start: '2027-01-16T22:00:00.000Z', end: '2027-01-17T06:00:00.000Z' },
    null,
  ]);
});

it('answers from the last reading while a provider is down, also after a restart', async () => {
  const world = new World();
  const rows = new Map();
  const before = named(await fleetOf(world, rows).page(), 'iks-vpc');
  await world.runFor('2h');
  world.sim.fault = ibmDown;
  world.restart();
  const fleet = fleetOf(world, rows);
  const page = await fleet.page();
  expect(page.problems.map(({ connection }) => connection)).toEqual(['ibm']);
  for (const cluster of [named(page, 'iks-vpc'), await fleet.get('iks-vpc', ADMIN)]) {
    const nodes = before.nodes.map((node) => ({ ...node, ageSeconds: expect.closeTo(7200, -2) }));
    expect(cluster).toMatchObject({ nodes, reading: { problem: expect.stringContaining('"ibm"') } });
    expect(cluster.reading.ageSeconds).toBeGreaterThanOrEqual(7200);
  }
  expect(named(page, 'rke2-vsphere').reading.problem).toBeNull();
  world.sim.fault = undefined;
  await world.runFor('1m');
  expect(named(await fleet.page(), 'iks-vpc').reading).toMatchObject({ ageSeconds: 0, problem: null });
});

it('shows the other connections while one never answers', async () => {
  const world = new World();
  world.core.clusters.providerOf({ connection: 'ibm' }).list = () => {
    world.now += 5000;
    return new Promise(() => {});
  };
  const page = await fleetOf(world).page();
  expect(named(page, 'rke2-vsphere').nodes).toHaveLength(6);
  expect(page.problems).toMatchObject([{ connection: 'ibm', code: 'PROVIDER_UNREACHABLE' }]);
});

it('names the connection when its key is wrong and there is nothing to show', async () => {
  const world = new World({
    env: { IBMCLOUD_API_KEY: 'wrong-key-0123456789', RANCHER_URL: '', RANCHER_TOKEN_KEY: '' },
  });
  await expect(fleetOf(world).page()).rejects.toThrow('Connection "ibm"');
});

it('keeps a limited token to its clusters, also in old readings', async () => {
  const world = new CampaignWorld();
  const fleet = fleetOf(world);
  const limited = operator('team', ['staging']);
  expect((await fleet.page(limited)).items.map(({ name }) => name)).toEqual(['staging']);
  world.sim.fault = ibmDown;
  await expect(fleet.get('prod-a', limited)).rejects.toThrow('Connection "ibm"');
  expect((await fleet.page(limited)).items).toHaveLength(1);
});

it("reads a large fleet in the background, on a small share of IBM's rate limit", async () => {
  const world = new CampaignWorld(
    Array.from({ length: 80 }, (_, index) => `c${index}`),
    { workers: 1 },
  );
  const fleet = fleetOf(world);
  const detailed = async () => (await fleet.page()).items.filter(({ reading }) => reading.detailed).length;
  const settle = () => new Promise((resolve) => setImmediate(resolve));
  expect(await detailed()).toBeLessThanOrEqual(15);
  await settle();
  for (let round = 0; round < 14; round += 1) {
    const before = world.sim.ibm.requests;
    await world.runFor('10s');
    await fleet.renew();
    for (let asked = 0; asked < 3; asked += 1) await fleet.page();
    await settle();
    expect(world.sim.ibm.requests - before).toBeLessThanOrEqual(30);
  }
  expect({ detailed: await detailed(), throttled: world.sim.ibm.throttled }).toEqual({ detailed: 80, throttled: 0 });
});

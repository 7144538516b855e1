import { describe, expect, it } from '@jest/globals';
import { brokenPromises, PATCH, version, World } from '../../support/world.js';

const quickWorld = (options) => Object.assign(new World(options), { lagMs: 30_000 });
const found = async (world, intent) =>
  (await world.plan(intent)).findings.map(({ severity, code }) => `${severity} ${code}`);
const targets = (world, call) => world.record.calls(call).map(({ target }) => target);
const image = (name) => ({ type: 'image', image: name });
const pools = [{ name: 'default', zones: ['z1', 'z2'] }];

describe('OpenShift', () => {
  it('moves its workers at every minor, since they may lag by only one', async () => {
    const world = quickWorld();
    const upgrade = await world.roll({ cluster: 'roks-vpc', change: version('4.22') });
    expect({ status: upgrade.status, masterUpdates: targets(world, 'updateMaster') }).toEqual({
      status: 'succeeded',
      masterUpdates: ['4.21', '4.22'],
    });
    expect(targets(world, 'replaceWorker')).toHaveLength(6);
    expect(upgrade.sourceChanges).toMatchObject([{ from: '4.20_openshift', to: '4.22_openshift' }]);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each(['4.21', '4.21_openshift'])('sees no difference between %s and the version it runs', async (wanted) => {
    const world = new World({ fleet: false });
    world.sim.ibm.add({ name: 'r', master: '4.21.35_1537_openshift', workers: '4.21.35_1537_openshift', pools });
    const { status, sourceChanges } = await world.roll({ cluster: 'r', change: version(wanted) });
    expect({ status, sourceChanges, writes: world.record.writes }).toEqual({
      status: 'succeeded',
      sourceChanges: [],
      writes: [],
    });
  });

  it('refuses a Kubernetes version, and offers its own', async () => {
    const { findings } = await new World().plan({ cluster: 'roks-vpc', change: version('1.34') });
    expect(findings).toMatchObject([{ code: 'UNKNOWN_VERSION', hint: 'Choose one of 4.20, 4.21, 4.22.' }]);
  });
});

describe('a version', () => {
  const cluster = 'iks-vpc';

  it('touches no worker with scope: control-plane, and keeps the skew rule', async () => {
    const world = quickWorld();
    const only = (wanted) => ({ cluster, change: { ...version(wanted), scope: 'control-plane' } });
    expect(await found(world, only('1.36'))).toEqual(['blocker VERSION_SKEW']);
    expect((await world.roll(only('1.35'))).status).toBe('succeeded');
    expect(world.record.writes.map(({ target }) => target)).toEqual(['1.34', '1.35']);
  });

  it('counts E0120 as done', async () => {
    const world = quickWorld();
    const { master } = world.sim.ibm.cluster(cluster);
    world.sim.fault = ({ method }, serve) => {
      if (method === 'PUT') master.version = '1.34.9_1544';
      return serve();
    };
    const { status } = await world.roll({ cluster, change: { ...version('1.34'), scope: 'control-plane' } });
    expect({ status, masterUpdates: targets(world, 'updateMaster') }).toEqual({
      status: 'succeeded',
      masterUpdates: ['1.34'],
    });
  });

  it.each([
    ['update_cancelled', []],
    ['rolled_back', []],
    ['update_failed', ['warning CONTROL_PLANE_BUSY']],
  ])('after a master update that ended as %s, finds %j in a patch', async (fate, expected) => {
    const world = new World();
    const iks = world.sim.ibm.cluster(cluster);
    iks.masterFates.push(fate);
    iks.updateMaster('1.34.9_1544');
    await world.runFor('1h');
    expect(await found(world, { cluster, change: PATCH })).toEqual(expected);
  });

  it('waits for a master patch that IBM starts unasked', async () => {
    const world = quickWorld();
    world.sim.ibm.cluster(cluster).updateMaster('1.33.13_1570');
    await world.runFor('1m');
    const startedAt = world.now;
    expect((await world.roll({ cluster, change: PATCH, pools: ['edge'] })).status).toBe('succeeded');
    expect(world.record.writes[0].at - startedAt).toBeGreaterThan(39 * 60_000);
  });

  it.each([
    ['1.34.3', 'blocker PATCH_NOT_AVAILABLE', '1.34.9'],
    ['1.34.10', 'blocker PATCH_NOT_AVAILABLE', '1.34.9'],
    ['1.33.11', 'blocker PATCH_NOT_AVAILABLE', '1.33.12_1563'],
    ['1.33.12_1500', 'blocker PATCH_NOT_AVAILABLE', '1.33.12_1563'],
    ['1.34.9', 'warning PATCH_NOT_PINNED', 'separate fix packs'],
  ])('explains what becomes of the patch in %s', async (wanted, verdict, text) => {
    const { findings } = await new World().plan({ cluster, change: version(wanted) });
    expect(findings.map(({ severity, code, message }) => ({ verdict: `${severity} ${code}`, message }))).toEqual([
      { verdict, message: expect.stringContaining(text) },
    ]);
  });

  it("patches workers that are below a named patch of the master's own minor", async () => {
    const { steps } = await new World().plan({ cluster, change: version('1.33.12') });
    expect(steps.map(({ to }) => to)).toEqual(Array(5).fill('1.33.12_1563'));
  });

  it.each([
    ['1.33.12_1563', []],
    ['1.33.5', []],
    ['1.33.12_1564', ['blocker PATCH_NOT_AVAILABLE']],
    ['1.34.1', ['blocker PATCH_NOT_AVAILABLE']],
  ])('checks atLeast %s against what IBM has', async (atLeast, expected) => {
    expect(await found(new World(), { cluster, change: { ...PATCH, atLeast } })).toEqual(expected);
  });

  it('halts when a worker on an older minor comes back below atLeast', async () => {
    const world = quickWorld({ fleet: false });
    world.sim.ibm.add({ name: 'old', master: '1.34.9_1544', workers: '1.33.11_1558', pools });
    const { problem } = await world.roll({ cluster: 'old', change: { ...PATCH, atLeast: '1.33.12_1570' } });
    expect({ code: problem.code, replaces: targets(world, 'replaceWorker').length }).toEqual({
      code: 'NODE_UNCHANGED',
      replaces: 1,
    });
  });
});

describe('an operating system', () => {
  it.each(['iks-vpc', 'iks-classic'])('reaches the pool and then each worker of %s, once', async (cluster) => {
    const world = quickWorld();
    const intent = { cluster, change: image('UBUNTU_22_64'), pools: ['default'] };
    const upgrade = await world.roll(intent);
    expect(upgrade).toMatchObject({
      status: 'succeeded',
      sourceChanges: [{ attribute: 'operating_system', from: 'UBUNTU_24_64', to: 'UBUNTU_22_64' }],
    });
    for (const { pool, operatingSystem } of world.sim.ibm.cluster(cluster).liveWorkers)
      expect(operatingSystem).toBe(pool.name === 'default' ? 'UBUNTU_22_64' : 'UBUNTU_24_64');
    expect({ poolsSet: targets(world, 'setOperatingSystem'), disruptions: world.record.disruptions.length }).toEqual({
      poolsSet: ['default'],
      disruptions: 3,
    });
    expect({ steps: (await world.plan(intent)).steps, brokenPromises: brokenPromises(world.record) }).toEqual({
      steps: [],
      brokenPromises: [],
    });
  });

  it('is refused when IBM does not offer it', async () => {
    const { findings } = await new World().plan({ cluster: 'iks-vpc', change: image('UBUNTU_24') });
    expect(findings).toMatchObject([{ code: 'UNKNOWN_IMAGE', hint: 'Did you mean "UBUNTU_24_64"?' }]);
  });

  it('takes no more workers once someone has set the pool back in mid-drain', async () => {
    const world = new World();
    const id = await world.submit({ cluster: 'iks-vpc', change: image('UBUNTU_22_64'), pools: ['edge'] });
    await world.runUntil(() => targets(world, 'cordon').length > 0);
    world.sim.ibm.cluster('iks-vpc').pools[1].operatingSystem = 'UBUNTU_24_64';
    expect({ code: (await world.settle(id)).problem.code, disruptions: world.record.disruptions }).toEqual({
      code: 'POOL_CHANGED',
      disruptions: [],
    });
  });
});

it('follows an autoscaler that adds and removes workers in mid-rollout', async () => {
  const world = quickWorld();
  const iks = world.sim.ibm.cluster('iks-vpc');
  const pool = Object.assign(iks.pools[0], { autoscale: true });
  const id = await world.submit({ cluster: 'iks-vpc', change: PATCH, pools: ['default'] });
  await world.runUntil(() => targets(world, 'replaceWorker').length === 1);
  iks.addWorker(pool, 'eu-de-2');
  iks.removeWorker(iks.workers[2]);
  expect({ status: (await world.settle(id)).status, replaces: targets(world, 'replaceWorker').length }).toEqual({
    status: 'succeeded',
    replaces: 2,
  });
  expect(world.record.disruptions.map(({ othersOut }) => othersOut)).toEqual([0, 0]);
});

it('lists a Satellite cluster, and refuses to upgrade it', async () => {
  const world = new World({ fleet: false });
  world.sim.ibm.add({ name: 'sat', provider: 'satellite', master: '4.20.23_1551_openshift', workers: '4.20.1', pools });
  expect((await world.core.clusters.discover()).clusters).toMatchObject([{ name: 'sat', provider: 'satellite' }]);
  await expect(world.submit({ cluster: 'sat', change: PATCH })).rejects.toMatchObject({
    details: { findings: [{ code: 'UNSUPPORTED_CLUSTER', message: expect.stringContaining('Satellite') }] },
  });
});

import { brokenPromises, version } from '../../support/world.js';
import {
  ACCEPT,
  blockers,
  codes,
  configWrites,
  hostedWorld,
  inMidRoll,
  kubelets,
  rolls,
} from '../../support/hosted.js';

const MINUTE = 60_000;
const VERSIONS = {
  eks: { from: '1.33', to: '1.34' },
  aks: { from: '1.33.2', to: '1.34.1', later: '1.34.2' },
  gke: { from: '1.33.2-gke.1100', to: '1.34.1-gke.1100', later: '1.34.2-gke.1100' },
};

/** The control plane is ahead, so that `world.rollWeb()` rolls one pool and nothing else. */
function poolsBehind(provider, rest = {}) {
  const { from, to } = VERSIONS[provider];
  const groups = ['web', 'jobs'].map((name) => ({ name, version: from }));
  const world = hostedWorld({ provider, version: to, groups, ...rest });
  const intent = world.intent(version(to), { pools: ['web'], accept: ACCEPT });
  return Object.assign(world, { rollWeb: () => world.roll(intent) });
}
const stepsOf = ({ steps }) => steps.map(({ name, from, to }) => ({ name, from, to }));

describe('an AKS cluster that shows only its minor', () => {
  const minorOnly = (running, pool = running) =>
    hostedWorld({ provider: 'aks', minorOnly: true, version: running, groups: [{ name: 'web', version: pool }] });

  test('has nothing to do for the patch that it runs', async () => {
    const world = minorOnly('1.33.3');
    expect(stepsOf(await world.plan(world.intent(version('1.33.3'))))).toEqual([]);
  });

  test('is not sent an older patch', async () => {
    const world = minorOnly('1.33.3');
    expect(codes(blockers(await world.plan(world.intent(version('1.33.2')))))).toEqual(['DOWNGRADE']);
  });

  test("brings a pool to the control plane's patch, as the minor would stand for a newer one", async () => {
    const world = minorOnly('1.34.1', '1.33.2');

    expect(await world.roll(world.intent(version('1.34')))).toMatchObject({ status: 'succeeded', problem: null });
    expect(kubelets(world)).toEqual(['v1.34.1']);
  });

  test('is planned from what it runs, and moves to a newer patch', async () => {
    const world = minorOnly('1.33.2');
    const intent = world.intent(version('1.33.3'));

    expect(stepsOf(await world.plan(intent))).toEqual([
      { name: 'control plane', from: '1.33.2', to: '1.33.3' },
      { name: 'web', from: '1.33.2', to: '1.33.3' },
    ]);
    expect((await world.roll(intent)).status).toBe('succeeded');
    expect(kubelets(world)).toEqual(['v1.33.3']);
  });

  test('gets its minor back when a change is refused', async () => {
    const world = minorOnly('1.34.1', '1.33.2');
    world.cloud.offered.splice(0);

    expect((await world.roll(world.intent(version('1.34')))).problem.code).toBe('CHANGE_REFUSED');
    expect(world.cluster.list).toMatchObject([{ orchestratorVersion: '1.33' }]);
  });
});

test('an AKS pool that has autoscaled to nothing is upgraded, although Rancher shows its first count', async () => {
  const world = hostedWorld('aks-managed');
  world.cloud.group('general').resize(0);

  expect(await world.roll(world.intent(version('1.34')))).toMatchObject({ status: 'succeeded', problem: null });
  expect(world.cluster.upstream.nodePools[1]).toMatchObject({ count: 3, orchestratorVersion: '1.34.2' });
});

describe('the control plane of an AKS cluster', () => {
  const aks = (rest) => hostedWorld({ provider: 'aks', groups: [{ name: 'web', size: 1 }], ...rest });
  const controlPlane = (world) => world.intent({ ...version('1.34'), scope: 'control-plane' });

  test.each([
    ['tags', { owner: 'platform' }],
    ['networkPlugin', 'azure'],
    ['outboundType', 'managedNATGateway'],
  ])('is left alone while its update would reset %s', async (key, value) => {
    const world = aks({ settings: { [key]: value } });
    world.cluster.edit((config) => (config[key] = null));

    expect(blockers(await world.plan(controlPlane(world)))).toMatchObject([
      { code: 'UNSAFE_CONFIG', hint: expect.stringContaining(`aksConfig.${key}`) },
    ]);
  });

  test('is left alone when only the refresh before the write shows such a setting', async () => {
    const world = aks({ settings: { tags: {} } });
    world.cluster.edit((config) => (config.tags = null));
    await world.runFor('30s');
    world.cloud.settings.tags = { costCentre: '42' };

    expect((await world.roll(controlPlane(world))).problem?.code).toBe('UNSAFE_CONFIG');
    expect(world.cloud.settings.tags).toEqual({ costCentre: '42' });
  });

  test('keeps the settings of an imported cluster, which are all null', async () => {
    const world = aks({ imported: true });

    expect((await world.roll(controlPlane(world))).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test.each([
    ['networkPolicy', 'cilium'],
    ['networkPlugin', 'none'],
  ])("gets a warning for the %s %s, which Rancher's operator refuses", async (key, value) => {
    const world = aks({ imported: true, settings: { [key]: value } });
    const { findings } = await world.plan(controlPlane(world));

    expect(findings).toContainEqual(
      expect.objectContaining({ code: 'NETWORK_UNSUPPORTED', message: expect.stringContaining(value) }),
    );
    expect((await world.roll(controlPlane(world))).problem.code).toBe('CHANGE_REFUSED');
    expect(world.cluster.config.kubernetesVersion ?? null).toBeNull();
  });
});

describe.each(['aks', 'gke'])('a failed refresh, whose error Rancher erases on %s,', (provider) => {
  test('is no ground for a list, which would lack a new pool', async () => {
    const world = poolsBehind(provider);
    world.cloud.create({ name: 'late', size: 0 });
    world.cluster.refreshesToFail = 2;

    expect((await world.rollWeb()).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test('halts the upgrade before any change when it goes on failing', async () => {
    const world = poolsBehind(provider);
    world.cluster.refreshFails = true;

    expect((await world.rollWeb()).problem).toMatchObject({
      code: 'NO_FRESH_READING',
      hint: expect.stringMatching(/cloud credential/),
    });
    expect(configWrites(world)).toEqual([]);
  });

  test('is no proof that a change was ignored', async () => {
    const world = poolsBehind(provider);
    inMidRoll(world, 0, () => {
      world.cluster.refreshFails = true;
      world.sim.timeline.after(20 * MINUTE, () => (world.cluster.refreshFails = false));
    });

    expect(await world.rollWeb()).toMatchObject({ status: 'succeeded', problem: null });
  });
});

describe('what changes in the cloud while a pool rolls is not undone:', () => {
  test.each(['aks', 'gke'])('a patch of the %s control plane', async (provider) => {
    const world = poolsBehind(provider, { groups: [{ name: 'web', size: 6, version: VERSIONS[provider].from }] });
    world.cloud.zonal = false;
    inMidRoll(world, MINUTE, () => world.cloud.upgradeControlPlane(VERSIONS[provider].later));

    expect(await world.rollWeb()).toMatchObject({ status: 'succeeded', problem: null });
    expect(world.cloud.version).toBe(VERSIONS[provider].later);
  });

  test.each([
    ['aks', { authorizedIpRanges: ['198.51.100.0/24'], tags: { costCentre: '42' } }],
    ['gke', { labels: {} }],
    ['eks', { publicAccessSources: ['198.51.100.0/24'] }],
  ])('on %s, the settings %j', async (provider, settings) => {
    const world = poolsBehind(provider);
    inMidRoll(world, MINUTE, () => Object.assign(world.cloud.settings, structuredClone(settings)));

    expect((await world.rollWeb()).status).toBe('succeeded');
    expect(world.cloud.settings).toEqual(expect.objectContaining(settings));
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test('nor is a setting that a person then changes through Rancher', async () => {
    const world = poolsBehind('aks');
    inMidRoll(world, MINUTE, () => {
      world.cloud.settings.tags = { by: 'policy' };
      world.sim.timeline.after(3 * MINUTE, () => world.cluster.edit((config) => (config.tags = { by: 'person' })));
    });

    expect((await world.rollWeb()).status).toBe('succeeded');
    expect(world.cloud.settings.tags).toEqual({ by: 'person' });
  });

  test('the size of a GKE pool, even in the last second, and the config gets its sizes back', async () => {
    const world = poolsBehind('gke');
    const web = world.cloud.group('web');
    const { changed } = world.cloud;
    world.cloud.changed = () => {
      changed();
      if (web.rolls === 0 || web.roll) return;
      world.cloud.changed = changed;
      world.cloud.group('jobs').resize(5);
    };

    expect((await world.rollWeb()).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
    expect(world.cluster.list).toMatchObject([{ initialNodeCount: 2 }, { initialNodeCount: 5 }]);
  });
});

describe('a GKE cluster', () => {
  test('on Autopilot has its control plane upgraded, as Rancher ignores its empty list of pools', async () => {
    const settings = { autopilotConfig: { enabled: true } };
    const world = hostedWorld({ provider: 'gke', settings, groups: [{ name: 'pool-1' }] });
    world.cluster.edit((config) => (config.nodePools = []));
    const intent = world.intent({ ...version('1.34'), scope: 'control-plane' });

    expect(codes(blockers(await world.plan(world.intent(version('1.34')))))).toEqual(['AUTOPILOT']);
    expect((await world.roll(intent)).status).toBe('succeeded');
    expect(configWrites(world)).toEqual([{ kubernetesVersion: '1.34.2-gke.1100' }]);
    expect(rolls(world)).toEqual([]);
  });

  test('that makes pools by itself gets a warning', async () => {
    const world = hostedWorld({ provider: 'gke', groups: [{ name: 'web' }, { name: 'nap-e2-standard-2-1x2y3z' }] });
    const { findings } = await world.plan(world.intent(version('1.34'), { pools: ['web'] }));

    expect(codes(findings)).toContain('AUTO_PROVISIONING');
  });
});

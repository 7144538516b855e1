import { probeProviders } from '../../../src/diagnostics/provider-probes.js';
import { fleetOf } from '../../support/campaigns.js';
import { ADMIN, version, World } from '../../support/world.js';
import { blockers, codes, hostedWorld, kubelets } from '../../support/hosted.js';

describe.each([
  ['get on the cluster local', (rancher) => (rancher.hosted.getsLocalCluster = false)],
  ['list on clusters', (rancher) => rancher.denied.add('list clusters.management.cattle.io')],
])('a token without %s', (_name, deny) => {
  const RIGHTS = /EKS, AKS and GKE.*get and list on clusters\.management\.cattle\.io.*"local"/;
  function deniedWorld() {
    const world = new World({ fleet: false });
    world.sim.rancher.add({ name: 'dc', pools: [{ name: 'all', roles: ['etcd', 'control-plane', 'worker'] }] });
    world.sim.rancher.hosted.add({ name: 'shop', provider: 'aks', groups: [{ name: 'web' }] });
    deny(world.sim.rancher);
    return world;
  }

  test('lists the RKE2 clusters, and names the right until it is given', async () => {
    const world = deniedWorld();
    const fleet = fleetOf(world);
    expect(await fleet.page()).toMatchObject({
      items: [{ name: 'dc', reading: { detailed: true, problem: null } }],
      problems: [{ connection: 'rancher', code: 'PROVIDER_DENIED', message: expect.stringMatching(RIGHTS) }],
    });

    world.sim.rancher.hosted.getsLocalCluster = true;
    world.sim.rancher.denied.clear();
    await world.runFor('1m');
    expect(await fleet.page()).toMatchObject({ items: [{ name: 'dc' }, { name: 'shop' }], problems: [] });
  });

  test('gets a warning from the doctor, which still checks the RKE2 clusters', async () => {
    const checks = await probeProviders(deniedWorld().core.clusters, ADMIN);
    const connection = checks.find(({ name }) => name === 'connection rancher');

    expect(connection).toMatchObject({ status: 'warning', message: expect.stringMatching(/^It lists 1 cluster\. /) });
    expect(`${connection.message} ${connection.hint}`).toMatch(RIGHTS);
    expect(checks).toContainEqual(expect.objectContaining({ name: 'cluster rancher:dc', status: 'ok' }));
  });

  test('is warned that a campaign over a pattern may leave clusters out', async () => {
    const document = { intent: { change: version('1.34') }, waves: [{ name: 'all', clusters: ['*'] }] };
    const { findings } = await deniedWorld().core.campaigns.preview(document, ADMIN);
    expect(findings).toContainEqual(
      expect.objectContaining({ severity: 'warning', message: expect.stringMatching(RIGHTS) }),
    );
  });

  test('is told why a hosted cluster is not found', async () => {
    await expect(deniedWorld().core.clusters.resolve('shop', ADMIN)).rejects.toMatchObject({
      code: 'UNKNOWN_CLUSTER',
      message: expect.stringMatching(RIGHTS),
    });
  });
});

describe.each([
  { provider: 'aks', newest: '1.34.2', unlisted: '1.34.101', unknown: '1.34.9', far: '1.43.2' },
  {
    provider: 'gke',
    newest: '1.34.2-gke.1100',
    unlisted: '1.34.3-gke.200',
    unknown: '1.34.9-gke.1',
    far: '1.43.2-gke.1',
  },
])("Rancher's list of $provider versions", ({ provider, newest, unlisted, unknown, far }) => {
  const worldOf = () => hostedWorld({ provider, unlistedVersions: [unlisted], groups: [{ name: 'web', size: 1 }] });

  test('is read with update on the cluster, and no right to its cloud credential', async () => {
    const world = worldOf();
    const plan = await world.plan(world.intent(version('1.34')));

    expect(blockers(plan)).toEqual([]);
    expect(plan.steps[0]).toMatchObject({ name: 'control plane', to: newest });
  });

  test('is out of reach without that verb, and the plan names it', async () => {
    const world = worldOf();
    world.sim.rancher.denied.add('update clusters.management.cattle.io');

    expect(blockers(await world.plan(world.intent(version('1.34'))))).toMatchObject([
      { code: 'EXACT_VERSION_NEEDED', hint: expect.stringMatching(/update on clusters\.management\.cattle\.io/) },
    ]);
  });

  test('need not hold an exact version, which passes with a warning', async () => {
    const world = worldOf();
    const { findings } = await world.plan(world.intent(version(unlisted)));

    expect(findings).toContainEqual(expect.objectContaining({ code: 'VERSION_UNLISTED', severity: 'warning' }));
    expect((await world.roll(world.intent(version(unlisted)))).status).toBe('succeeded');
    expect(kubelets(world)).toEqual([`v${unlisted}`]);
  });

  test('leaves it to the cloud to refuse a version that does not exist, which is taken back', async () => {
    const world = worldOf();
    const before = world.cloud.version;

    expect((await world.roll(world.intent(version(unknown)))).problem.code).toBe('CHANGE_REFUSED');
    expect(world.cluster.config.kubernetesVersion).toBe(before);
  });

  test('has to hold each minor on the way', async () => {
    const world = worldOf();
    expect(codes(blockers(await world.plan(world.intent(version(far)))))).toEqual(['VERSION_UNAVAILABLE']);
  });
});

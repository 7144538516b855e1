import { describe, expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { CampaignWorld, wave } from '../../support/campaigns.js';
import { blockers, codes, hostedWorld } from '../../support/hosted.js';
import { oneCluster, ROKS } from '../../support/ibm.js';
import { SERVER, Shop } from '../../support/in-place.js';
import { publishIbmMinors, publishRancherMinor, publishRke2Patches } from '../../support/releases.js';
import { PATCH, version, World } from '../../support/world.js';

const BEHIND = version('latest-1');
const NEWEST_IKS = { master: '1.36.5_1537', workers: '1.36.4_1530' };
const controlPlanes = ({ steps }) => steps.flatMap(({ kind, to }) => (kind === 'control-plane' ? to : []));

describe('one upgrade', () => {
  it.each([
    { kind: 'IKS', plan: () => oneCluster().plan(BEHIND), hops: ['1.34', '1.35'] },
    { kind: 'OpenShift', plan: () => oneCluster(ROKS).plan(BEHIND), hops: ['4.21'] },
    { kind: 'EKS', cluster: 'eks-managed', hops: ['1.34', '1.35'] },
    { kind: 'AKS', cluster: 'aks-managed', hops: ['1.34.2', '1.35.2'] },
    { kind: 'GKE', cluster: 'gke-managed', hops: ['1.34.2-gke.1100', '1.35.2-gke.1100'] },
  ])('takes $kind through $hops', async ({ plan, cluster, hops }) => {
    const planned = await (plan?.() ?? hostedWorld(cluster).plan({ cluster, change: BEHIND, pools: ['general'] }));
    expect({ hops: controlPlanes(planned), blockers: blockers(planned) }).toEqual({ hops, blockers: [] });
  });

  it('keeps the minor of its submission, and is found again by the same words', async () => {
    const { world, iks, submit } = oneCluster({ master: '1.34.9_1544', workers: '1.34.8_1542' });
    const id = await submit(BEHIND);
    publishIbmMinors(world.sim);
    const again = await submit(BEHIND);
    const { status, intent } = await world.settle(id);
    expect({ again, status, change: intent.change, master: iks.master.version }).toEqual({
      again: id,
      status: 'succeeded',
      change: version('1.35'),
      master: '1.35.9_1530',
    });
  });

  it('takes RKE2 one minor on, and says that more are left', async () => {
    const shop = new Shop({ pools: [{ name: 'control', roles: SERVER }, { name: 'work' }] });
    const { status, findings } = await shop.roll({ cluster: 'shop', change: BEHIND });
    expect({ status, nodes: shop.versions() }).toEqual({
      status: 'partial',
      nodes: ['v1.34.8+rke2r1', 'v1.34.8+rke2r1'],
    });
    expect(findings).toContainEqual(
      expect.objectContaining({
        code: 'MINORS_LEFT',
        message: 'latest-1 is 1.35, and one upgrade takes shop only as far as 1.34.',
      }),
    );
  });

  it.each([
    { kind: 'IKS', add: ({ ibm }) => ibm.add({ name: 'one', ...NEWEST_IKS, pools: [{ name: 'a', zones: ['z'] }] }) },
    {
      kind: 'RKE2',
      add: ({ rancher }) =>
        rancher.add({ name: 'one', version: 'v1.36.1+rke2r1', pools: [{ name: 'all', roles: [...SERVER, 'worker'] }] }),
    },
    {
      kind: 'EKS',
      add: ({ rancher }) =>
        rancher.hosted.add({ name: 'one', provider: 'eks', version: '1.36', groups: [{ name: 'a', version: '1.35' }] }),
    },
  ])('leaves a cluster of $kind alone that is past the target', async ({ add }) => {
    const world = new World({ fleet: false });
    add(world.sim);
    publishRke2Patches(world.sim);
    const { status, findings } = await world.roll({ cluster: 'one', change: BEHIND });
    expect({ status, writes: world.record.writes }).toEqual({ status: 'succeeded', writes: [] });
    expect(codes(findings)).toContain('PAST_VERSION');
  });

  it('still makes the other parts of a change on such a cluster', async () => {
    const { steps } = await oneCluster(NEWEST_IKS).plan({ type: 'combined', changes: [BEHIND, PATCH] });
    expect(steps.map(({ to }) => to)).toEqual(['1.36.5_1540', '1.36.5_1540']);
  });

  it('is blocked where the provider lists no versions', async () => {
    const world = hostedWorld('aks-managed');
    world.sim.fault = (request, serve) => (request.path.includes('aksVersions') ? badGateway() : serve());
    expect(blockers(await world.plan(world.intent(BEHIND)))).toMatchObject([
      { code: 'VERSION_UNAVAILABLE', message: expect.stringContaining('does not say which versions it offers') },
    ]);
  });
});

describe('a campaign', () => {
  const pools = [{ name: 'control', roles: SERVER }, { name: 'work' }];
  const document = { intent: { change: BEHIND }, waves: [wave('staging', ['staging*']), wave('prod', ['*'])] };
  const upgradesOf = async ({ store }) =>
    (await store.find({ kind: 'upgrade' })).map(({ state }) => `${state.cluster.name} ${state.intent.change.version}`);

  function rke2World(versions, iks = []) {
    const world = new CampaignWorld(iks);
    world.lagMs = 60_000;
    const clusters = Object.entries(versions).map(([name, one]) =>
      world.sim.rancher.add({ name, version: one, pools }),
    );
    return { world, running: () => clusters.map(({ object }) => object.spec.kubernetesVersion) };
  }

  it('goes through each minor, and gives every wave the release of the first, whatever appears meanwhile', async () => {
    const { world, running } = rke2World({ staging: 'v1.33.11+rke2r1', prod: 'v1.33.12+rke2r1' }, ['prod-iks']);
    const { findings } = await world.launch(document);
    await world.runUntil(async () => (await upgradesOf(world)).length === 2);
    publishRke2Patches(world.sim);
    publishRancherMinor(world.sim);
    publishIbmMinors(world.sim);
    const { status, sourceChanges } = await world.rest();
    expect({
      status,
      upgrades: await upgradesOf(world),
      running: running(),
      edits: sourceChanges.map(({ cluster, from, to }) => `${cluster} ${from} ${to}`),
      findings: findings.map(({ code, message }) => `${code}: ${message}`),
    }).toEqual({
      status: 'succeeded',
      upgrades: ['staging 1.34', 'staging 1.35', 'prod 1.34', 'prod 1.35', 'prod-iks 1.35'],
      running: ['v1.35.5+rke2r1', 'v1.35.5+rke2r1'],
      edits: ['staging v1.33.11+rke2r1 v1.35.5+rke2r1', 'prod v1.33.12+rke2r1 v1.35.5+rke2r1', 'prod-iks 1.33 1.35'],
      findings: [
        'KIND_UNTESTED: No wave before prod has a cluster of kind iks, so prod is the first to run their version.',
      ],
    });
  });

  it('gives that release also to a cluster that could not be read at the submission', async () => {
    const { world, running } = rke2World({ staging: 'v1.34.8+rke2r1', prod: 'v1.34.8+rke2r1' });
    let reads = 0;
    world.sim.fault = (request, serve) => (request.path.includes('/releases') && reads++ > 0 ? badGateway() : serve());
    const { sourceChanges } = await world.launch(document);
    world.sim.fault = undefined;
    publishRke2Patches(world.sim);
    publishRancherMinor(world.sim);
    expect({
      planned: sourceChanges.map(({ cluster }) => cluster),
      status: (await world.rest()).status,
      running: running(),
    }).toEqual({ planned: ['staging'], status: 'succeeded', running: ['v1.35.5+rke2r1', 'v1.35.5+rke2r1'] });
  });

  it('makes only the other parts on a cluster that is past the target', async () => {
    const { world, running } = rke2World({ staging: 'v1.35.5+rke2r1', prod: 'v1.36.1+rke2r1' });
    const change = { type: 'combined', changes: [BEHIND, { type: 'recycle', olderThan: '30d' }] };
    await world.launch({ ...document, intent: { change } });
    expect({ status: (await world.rest()).status, running: running(), writes: world.record.writes }).toEqual({
      status: 'succeeded',
      running: ['v1.35.5+rke2r1', 'v1.36.1+rke2r1'],
      writes: [],
    });
  });

  it('starts one upgrade for each minor, although its process dies after every third commit', async () => {
    const { world } = rke2World({ staging: 'v1.33.11+rke2r1' });
    await world.launch({ ...document, waves: [wave('all', ['*'])] });
    let commits = 0;
    world.crashAt = (point) => point === 'after commit' && world.record.writes.length > 0 && ++commits % 3 === 0;
    expect({ status: (await world.rest()).status, upgrades: await upgradesOf(world) }).toEqual({
      status: 'succeeded',
      upgrades: ['staging 1.34', 'staging 1.35'],
    });
  });
});

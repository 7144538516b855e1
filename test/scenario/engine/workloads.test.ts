import { describe, expect, it } from '@jest/globals';
import { hostedWorld } from '../../support/hosted.js';
import { addCluster, brokenPromises, PATCH, version, World } from '../../support/world.js';

/** An IKS cluster with one worker in each zone. */
function setUp(zones = ['a', 'b', 'c'], perZone = 1) {
  const world = new World({ fleet: false, lagMs: 15_000 });
  const { kube } = addCluster(world.sim, 'shop', zones, perZone);
  const old = [...kube.nodes.keys()];
  const deploy = (workload) => (kube.deploy(workload), workload);
  const submit = (rollout, rest) => world.submit({ cluster: 'shop', change: PATCH, rollout, ...rest });
  return {
    world,
    kube,
    old,
    deploy,
    submit,
    roll: async (rollout, rest) => world.settle(await submit(rollout, rest)),
    replaced: () => world.record.calls('replaceWorker').length,
    evictions: (app) => world.record.calls('evict').filter(({ target }) => target.startsWith(`${app}-`)),
    failOnNewNodes: (app) =>
      (kube.startFailure = ({ name }, node) =>
        (app ?? name) === name && !old.includes(node) ? 'CreateContainerError' : undefined),
  };
}

const outcome = ({ status, problem }) => ({ status, code: problem?.code });
const SUCCEEDED = { status: 'succeeded', code: undefined };
const UNHEALTHY = { status: 'halted', code: 'WORKLOADS_UNHEALTHY' };
const mostAtOnce = (calls) => Math.max(...calls.map(({ at }) => calls.filter((other) => other.at === at).length));

describe('the pace of evictions', () => {
  it.each([
    { replicas: 2, most: 1 },
    { replicas: 8, most: 2 },
  ])('takes $most at a time of $replicas replicas on one node', async ({ replicas, most }) => {
    const { world, old, deploy, roll, evictions } = setUp(['a', 'b']);
    deploy({ name: 'api', replicas, on: [old[0]] });
    expect(outcome(await roll())).toEqual(SUCCEEDED);
    expect({ most: mostAtOnce(evictions('api')), outages: world.record.outages }).toEqual({ most, outages: [] });
  });

  it('keeps the last Ready pod under a budget that would let all go', async () => {
    const { world, old, deploy, roll, evictions } = setUp(['a', 'b']);
    deploy({ name: 'api', replicas: 4, on: [old[0]], budget: { minAvailable: 0 } });
    expect(outcome(await roll())).toEqual(SUCCEEDED);
    expect({ most: mostAtOnce(evictions('api')), outages: world.record.outages }).toEqual({ most: 3, outages: [] });
  });

  it('neither paces nor waits with a workloadTimeout of 0s', async () => {
    const { world, old, deploy, roll, failOnNewNodes } = setUp(['a', 'b']);
    deploy({ name: 'api', replicas: 2, on: [old[0]] });
    failOnNewNodes('api');
    const upgrade = await roll({ workloadTimeout: '0s' });
    expect(outcome(upgrade)).toEqual(SUCCEEDED);
    expect(world.record.outages[0]).toMatchObject({ workload: 'api', cause: 'eviction' });
    expect(await world.eventTypes(upgrade.id)).not.toContain('WorkloadsRecorded');
  });

  it.each([
    { name: 'anti-affinity', app: { replicas: 3, antiAffinity: true } },
    { name: 'a full cluster', app: { replicas: 9 }, podsPerNode: 4 },
  ])('lets pods wait for the new node with $name', async ({ app, podsPerNode = Infinity }) => {
    const { world, kube, deploy, roll } = setUp();
    deploy({ name: 'api', ...app });
    kube.podsPerNode = podsPerNode;
    expect(outcome(await roll())).toEqual(SUCCEEDED);
    expect({ outages: world.record.outages, broken: brokenPromises(world.record) }).toEqual({
      outages: [],
      broken: [],
    });
  });

  it('names the last Ready pod when there is no room for its replacement', async () => {
    const { world, kube, old, deploy, roll } = setUp(['a', 'b']);
    deploy({ name: 'api', replicas: 2, on: [old[0]], volume: 'local' });
    const { status, problem } = await roll({ retries: 0, drainTimeout: '2m' }, { accept: ['LOCAL_VOLUMES_LOST'] });
    expect({ status, code: problem.code }).toEqual({ status: 'halted', code: 'DRAIN_BLOCKED' });
    expect(problem.message).toMatch(
      /last Ready pod, since Deployment default\/api has 1 of 2 .* has no node \(Unsched/,
    );
    expect({ outages: world.record.outages, stillThere: kube.nodes.has(old[0]) }).toEqual({
      outages: [],
      stillThere: true,
    });
  });

  it("lets what can run only on a pool's one node go down with it", async () => {
    const { kube, deploy, roll } = setUp(['a']);
    kube.undeploy(kube.workloads.find(({ name }) => name === 'web'));
    deploy({ name: 'dns', replicas: 2 });
    expect(outcome(await roll(undefined, { accept: ['SINGLE_NODE_POOL'] }))).toEqual(SUCCEEDED);
  });

  it("never lists the whole cluster's pods once the plan is made", async () => {
    const { world, submit } = setUp(['a', 'b']);
    const id = await submit();
    const lists = [];
    world.sim.fault = (request, serve) => {
      const { path, query } = request;
      if (path.endsWith('/pods')) lists.push(query.get('fieldSelector') ?? query.get('labelSelector'));
      return serve();
    };
    await world.settle(id);
    expect(lists).toContain('app=web');
    expect(lists).not.toContain(null);
  });
});

describe('the wait for workloads', () => {
  it('halts a bad image by the second node, with no app dark, and goes on after a retry once it is mended', async () => {
    const { world, kube, old, deploy, roll, replaced, failOnNewNodes } = setUp(['a', 'b', 'c'], 2);
    kube.undeploy(kube.workloads.find(({ name }) => name === 'log-agent'));
    for (const replicas of [2, 3, 4]) deploy({ name: `app${replicas}`, replicas });
    failOnNewNodes();

    const { id, status, problem } = await roll();

    expect(outcome({ status, problem })).toEqual(UNHEALTHY);
    const { name, node, workload } = kube.pods.find(({ failure }) => failure);
    expect(old).not.toContain(node);
    expect(problem.message).toContain(`Deployment default/${workload.name} has`);
    expect(problem.message).toContain(`pod ${name} on ${node} is not Ready (CreateContainerError)`);
    expect({ replaced: replaced() <= 2, outages: world.record.outages }).toEqual({ replaced: true, outages: [] });

    const retriedAt = world.now;
    await world.command(id, 'retry');
    expect(outcome(await world.settle(id))).toEqual(UNHEALTHY);
    expect(world.now - retriedAt).toBeGreaterThanOrEqual(600_000);
    kube.mendStarts();
    await world.command(id, 'retry');
    expect(outcome(await world.settle(id))).toEqual(SUCCEEDED);
  });

  it.each([
    { when: 'in mid-drain', rollout: {} },
    { when: 'after a drain that was given up', rollout: { drainTimeout: '2m' } },
  ])('halts $when if replacements fail, and gives the node back', async ({ rollout }) => {
    const { world, kube, old, deploy, roll, replaced } = setUp();
    deploy({ name: 'api', replicas: 2, on: [old[0]] });
    kube.startFailure = ({ name }) => (name === 'api' ? 'ImagePullBackOff' : undefined);
    expect(outcome(await roll(rollout))).toEqual(UNHEALTHY);
    await world.runFor('1m');
    expect({ replaced: replaced(), out: kube.countOut(), outages: world.record.outages }).toEqual({
      replaced: 0,
      out: 0,
      outages: [],
    });
  });

  it('replaces a node that is down meanwhile, and then goes on waiting for a drain that was given up', async () => {
    const { world, kube, old, deploy, submit } = setUp();
    deploy({ name: 'api', replicas: 3, on: [old[0]] });
    kube.startFailure = ({ name }) => (name === 'api' ? 'ImagePullBackOff' : undefined);
    const id = await submit();
    await world.runFor('2m');
    kube.change(old[2], { ready: false });
    expect(outcome(await world.settle(id))).toEqual(UNHEALTHY);
    expect({
      disrupted: world.record.disruptions.map(({ wasDown }) => wasDown),
      moved: world.record.moves.filter(({ workload }) => workload === 'api').length,
    }).toEqual({ disrupted: [true], moved: 1 });
  });

  it('halts after the first node for a DaemonSet, and counts that node as done after a skip', async () => {
    const { world, kube, submit, replaced, failOnNewNodes } = setUp(['a', 'b']);
    failOnNewNodes('log-agent');
    const id = await submit();
    await world.runUntil(async () => (await world.get(id)).waitingOn?.reason === 'WORKLOADS');
    expect((await world.get(id)).waitingOn).toMatchObject({
      message: expect.stringContaining('DaemonSet kube-system/log-agent'),
      until: expect.any(String),
    });
    const halted = await world.settle(id);
    expect({ ...outcome(halted), replaced: replaced() }).toEqual({ ...UNHEALTHY, replaced: 1 });
    expect(halted.problem.message).toContain('DaemonSet kube-system/log-agent: pod log-agent-');

    kube.startFailure = () => undefined;
    await world.command(id, 'skip');
    const { status, progress } = await world.settle(id);
    expect({ status, progress }).toEqual({ status: 'succeeded', progress: { done: 2, total: 2 } });
  });

  it('starts no further node beside one whose workloads are not back', async () => {
    const { roll, replaced, failOnNewNodes } = setUp(['a'], 5);
    failOnNewNodes('log-agent');
    expect(outcome(await roll({ maxUnavailable: 2 }))).toEqual(UNHEALTHY);
    expect(replaced()).toBe(2);
  });

  it.each([
    { what: 'scaled down', act: (kube, app) => kube.scale(app, 2) },
    { what: 'deleted', act: (kube, app) => kube.undeploy(app) },
    { what: 'redeployed', act: (_kube, app) => (app.image = 'api:2') },
  ])('does not halt for an app that is $what in mid-roll', async ({ act }) => {
    const { world, kube, deploy, submit } = setUp();
    const app = deploy({ name: 'api', replicas: 3 });
    kube.startFailure = ({ name }) => (name === 'api' ? 'ImagePullBackOff' : undefined);
    const id = await submit();
    await world.runUntil(async () => (await world.get(id)).waitingOn?.reason === 'WORKLOADS');
    kube.startFailure = () => undefined;
    act(kube, app);
    expect(outcome(await world.settle(id))).toEqual(SUCCEEDED);
  });

  it('warns of an app that was broken before, and waits neither for it nor for a Job', async () => {
    const { kube, deploy, roll } = setUp(['a', 'b']);
    deploy({ name: 'legacy', replicas: 2, crashing: true });
    deploy({ name: 'report', replicas: 2, owner: 'Job' });
    kube.startFailure = ({ name }) => (name === 'report' ? 'ImagePullBackOff' : undefined);
    const upgrade = await roll();
    expect(outcome(upgrade)).toEqual(SUCCEEDED);
    expect(upgrade.findings.find(({ code }) => code === 'WORKLOADS_ALREADY_UNHEALTHY')).toMatchObject({
      severity: 'warning',
      message: 'These workloads are not healthy now: Deployment default/legacy (0 of 2 pods Ready; CrashLoopBackOff).',
    });
  });

  it('halts between the groups of a hosted cluster', async () => {
    const groups = ['first', 'second'].map((name) => ({ name, kind: 'stock-ami', size: 1 }));
    const world = hostedWorld({ provider: 'eks', groups });
    const { kube } = world.cloud;
    kube.deploy({ name: 'api', replicas: 2 });
    kube.startFailure = ({ name }) => (name === 'api' ? 'ImagePullBackOff' : undefined);
    const upgrade = await world.roll(world.intent(version('1.34'), { accept: ['UNMANAGED_NODE_GROUPS'] }));
    expect({ ...outcome(upgrade), rolled: world.record.disruptions.length }).toEqual({ ...UNHEALTHY, rolled: 1 });
  });
});

describe('volume attachments', () => {
  it('keep a node from being disrupted until they have gone', async () => {
    const { world, kube, old, deploy, roll, evictions } = setUp(['a', 'b']);
    deploy({ name: 'db', replicas: 1, volume: 'longhorn', on: [old[0]] });
    deploy({ name: 'agent', owner: 'DaemonSet', volume: 'longhorn' });
    kube.detachMs = 300_000;
    expect(outcome(await roll())).toEqual(SUCCEEDED);
    expect(world.record.disruptions[0].at - evictions('db')[0].at).toBeGreaterThan(300_000);
  });

  it('are named at drainTimeout, also when the drain is tried again', async () => {
    const { kube, old, deploy, roll } = setUp();
    deploy({ name: 'db', replicas: 1, volume: 'longhorn', on: [old[0]] });
    kube.detachMs = 86_400_000;
    const { status, problem } = await roll({ drainTimeout: '1m', retries: 1 });
    expect({ status, code: problem.code, stillThere: kube.nodes.has(old[0]) }).toEqual({
      status: 'halted',
      code: 'DRAIN_BLOCKED',
      stillThere: true,
    });
    expect(problem.message).toContain(
      `VolumeAttachment csi-data-db-0-${old[0]} (the volume of claim default/data-db-0`,
    );
  });
});

describe.each([
  { denied: 'get deployments', named: 'get deployments.apps' },
  { denied: 'list volumeattachments', named: 'list volumeattachments.storage.k8s.io' },
])('without the right to $denied', ({ denied, named }) => {
  const warnings = ({ findings }) => findings.filter(({ code }) => code === 'WORKLOADS_UNCHECKED');
  const ONE_WARNING = [expect.objectContaining({ severity: 'warning', message: expect.stringContaining(named) })];

  it('the plan names it, and the roll goes on', async () => {
    const { world, kube, roll } = setUp(['a', 'b']);
    kube.denied.add(denied);
    expect(warnings(await world.plan({ cluster: 'shop', change: PATCH }))).toEqual(ONE_WARNING);
    const upgrade = await roll();
    expect({ ...outcome(upgrade), warnings: warnings(upgrade) }).toEqual({ ...SUCCEEDED, warnings: ONE_WARNING });
  });

  it('an upgrade that was planned with it gets the warning later', async () => {
    const { world, kube, submit } = setUp(['a', 'b']);
    const id = await submit();
    kube.denied.add(denied);
    const upgrade = await world.settle(id);
    expect({ ...outcome(upgrade), warnings: warnings(upgrade) }).toEqual({ ...SUCCEEDED, warnings: ONE_WARNING });
  });
});

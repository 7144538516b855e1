import { lostAnswer } from '../../../src/simulator/simulator.js';
import { ADMIN, brokenPromises, version } from '../../support/world.js';
import {
  ACCEPT,
  ami,
  blockers,
  codes,
  configWrites,
  holds,
  hostedWorld,
  inMidRoll,
  kubelets,
  rolls,
  SECOND_AMI,
  template,
} from '../../support/hosted.js';

const MINUTE = 60_000;
const eks = (kind, rest = {}, web = {}) => ({
  provider: 'eks',
  groups: [
    { name: 'web', kind, ...web },
    { name: 'jobs', kind, size: 1, autoscaled: true },
  ],
  ...rest,
});
const IMPORTED = { imported: true };
const onWeb = (world, change, rest = {}) => world.intent(change, { pools: ['web'], accept: ACCEPT, ...rest });
const SHORT = { rollout: { nodeTimeout: '30m' } };
const listWrites = (world) => configWrites(world).filter(({ nodeGroups }) => nodeGroups);

describe('a change that does not hold', () => {
  test('halts with both values when Rancher puts template version 2 back, and is not written again', async () => {
    const templateImages = ['ami-00000001', 'ami-00000002', 'ami-00000003'];
    const world = hostedWorld(eks('user-template', {}, { templateImages, templateVersion: 2 }));
    inMidRoll(world, 2 * MINUTE, () =>
      world.cluster.edit(({ nodeGroups }) => (nodeGroups[0].launchTemplate.version = 2)),
    );
    const { status, problem } = await world.roll(onWeb(world, template(3)));
    await world.runFor('2h');

    expect({ status, code: problem.code }).toEqual({ status: 'halted', code: 'CHANGE_PUT_BACK' });
    expect(problem.message).toMatch(/version 3.*version 2 again/);
    expect(listWrites(world)).toHaveLength(1);
  });

  test('halts when a finished group is put back while the next one rolls', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    const { cloud } = world;
    cloud.onStart = ({ name }) =>
      name === 'jobs' &&
      world.sim.timeline.after(MINUTE, () =>
        cloud.roll('web', { launchTemplate: { ...cloud.group('web').entry.launchTemplate, version: 1 } }),
      );
    const { problem } = await world.roll(world.intent(template(2), { accept: ACCEPT }));

    expect(problem).toMatchObject({
      code: 'CHANGE_PUT_BACK',
      message: expect.stringMatching(/web to .*version 2.*version 1 again/),
    });
    expect(listWrites(world)).toHaveLength(2);
  });

  test.each([[{}], [IMPORTED]])('halts when the operator never reacts, and a retry then works (%j)', async (shape) => {
    const world = hostedWorld(eks('user-template', shape));
    world.cluster.operator.reactionMs = 20 * MINUTE;
    const { id, problem } = await world.roll(onWeb(world, template(2)));
    await world.runFor('30m');

    expect(problem.message).toMatch(/version 2.*version 1/);
    expect(rolls(world)).toEqual([]);
    expect(world.cluster.list === null).toBe(shape === IMPORTED);
    world.cluster.operator.reactionMs = 3000;
    await world.command(id, 'retry');
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  test('forces no refresh that would revert the write of a slow operator', async () => {
    const world = hostedWorld(eks('user-template'));
    world.cluster.operator.reactionMs = 2 * MINUTE;
    await world.submit(onWeb(world, template(2)));
    await world.runFor('290s');

    expect(world.patches.map(({ spec }) => (spec ? 'change' : 'refresh'))).toEqual(['refresh', 'change']);
    expect(rolls(world)).toEqual(['web to 2']);
  });

  test.each([
    ['an unknown template version', eks('user-template'), template(9), /version 9 does not exist/],
    [
      'an unknown template version, when imported',
      eks('user-template', IMPORTED),
      template(9),
      /version 9 does not exist/,
    ],
    ['an unknown AMI', eks('custom-ami', IMPORTED), ami('ami-0123456789abcdef0'), /no images returned/],
  ])('takes back %s, so that it cannot fire later', async (_name, spec, change, words) => {
    const world = hostedWorld(spec);
    const before = structuredClone(world.cluster.list);
    const { problem } = await world.roll(onWeb(world, change));
    await world.runFor('10m');

    expect(problem).toMatchObject({ code: 'CHANGE_REFUSED', message: expect.stringMatching(words) });
    expect(world.cluster.list).toEqual(before);
    expect(world.cluster.updated.status).toBe('True');
    expect({ rolls: rolls(world), brokenPromises: brokenPromises(world.record), holds: await holds(world) }).toEqual({
      rolls: [],
      brokenPromises: [],
      holds: [],
    });
  });

  test('takes back a version that the cloud refuses', async () => {
    const world = hostedWorld(eks('stock-ami', { version: '1.36' }));
    const { problem } = await world.roll(world.intent(version('1.37')));

    expect(problem).toMatchObject({
      code: 'CHANGE_REFUSED',
      message: expect.stringMatching(/unsupported Kubernetes version/),
    });
    expect(world.cluster.config.kubernetesVersion).toBe('1.36');
  });
});

describe('a roll that fails', () => {
  test('has a deadline that grows with the group, and halts there while EKS retries in silence', async () => {
    const deadlineOf = async (size) => {
      const world = hostedWorld(eks('user-template', {}, { size }));
      world.cloud.group('web').nodesThatJoin = 0;
      const { problem } = await world.roll(onWeb(world, template(2), SHORT));
      expect(world.cloud.group('web').rolls).toBeGreaterThan(1);
      expect(problem).toMatchObject({
        code: 'NODE_TIMEOUT',
        hint: expect.stringMatching(/may start a failed roll again/),
      });
      return /within (\w+)/.exec(problem.message)[1];
    };
    expect({ oneNode: await deadlineOf(1), fiveNodes: await deadlineOf(5) }).toEqual({
      oneNode: '30m',
      fiveNodes: '1h',
    });
  });

  test('is not repeated once null is back, and a retry finishes the mixed group', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    const web = world.cloud.group('web');
    web.nodesThatJoin = 1;
    const { id, problem } = await world.roll(world.intent(template(2), { accept: ACCEPT }));

    expect(problem).toMatchObject({
      code: 'CHANGE_NOT_APPLIED',
      hint: expect.stringMatching(/began, and then failed/),
    });
    expect({ webRolls: web.rolls, jobsRolls: world.cloud.group('jobs').rolls, list: world.cluster.list }).toEqual({
      webRolls: 1,
      jobsRolls: 0,
      list: null,
    });
    web.nodesThatJoin = Infinity;
    await world.command(id, 'retry');
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  test("on Rancher's template keeps the list past an abort, keeps it complete, and gives it up when that is safe", async () => {
    const world = hostedWorld(eks('custom-ami', IMPORTED));
    const web = world.cloud.group('web');
    web.nodesThatJoin = 0;
    const { id, problem } = await world.roll(onWeb(world, ami(SECOND_AMI), SHORT));
    expect(problem.hint).toMatch(/Do not take it back/);
    await world.command(id, 'abort');
    expect((await world.settle(id)).status).toBe('aborted');
    expect(await holds(world)).toHaveLength(1);

    world.cloud.create({ name: 'late' });
    await world.runFor('30m');
    expect(world.cluster.list).toHaveLength(3);
    web.nodesThatJoin = Infinity;
    await world.runFor('45m');
    expect({
      list: world.cluster.list,
      holds: await holds(world),
      brokenPromises: brokenPromises(world.record),
    }).toEqual({ list: null, holds: [], brokenPromises: [] });
  });

  test("on Rancher's template gives up the list when an admin hands the cluster back", async () => {
    const world = hostedWorld(eks('custom-ami', IMPORTED));
    world.cloud.group('web').nodesThatJoin = 0;
    const { id } = await world.roll(onWeb(world, ami(SECOND_AMI), SHORT));
    await world.command(id, 'abort');
    await world.settle(id);
    const { state } = await world.core.submissions.handBack('shop', ADMIN);

    expect((await world.settle(state.id)).status).toBe('succeeded');
    expect({ list: world.cluster.list, holds: await holds(world) }).toEqual({ list: null, holds: [] });
  });

  test.each([
    [false, 'NODE_TIMEOUT'],
    [true, 'UPDATE_FAILED'],
  ])('on AKS is no success, although the pool shows the target (reported: %s)', async (reported, code) => {
    const world = hostedWorld({ provider: 'aks', version: '1.34.2', groups: [{ name: 'web', version: '1.33.2' }] });
    world.cluster.operator.reportsFailedPools = reported;
    world.cloud.kube.deploy({ name: 'db', replicas: 1, budget: { minAvailable: 1 } });
    const { id, problem } = await world.roll(world.intent(version('1.34')));

    expect(problem.code).toBe(code);
    expect(world.cluster.upstream.nodePools[0].orchestratorVersion).toBe('1.34.2');
    await world.command(id, 'abort');
    const again = await world.plan(world.intent(version('1.34')));
    expect(again.steps).toHaveLength(1);
    expect(codes(blockers(again))).toEqual(reported ? [] : ['NODES_DISAGREE']);
  });

  test('can be skipped, and the other groups go on', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    world.cloud.group('web').nodesThatJoin = 0;
    const { id } = await world.roll(world.intent(template(2), { accept: ACCEPT }));
    await world.command(id, 'skip');

    expect(await world.settle(id)).toMatchObject({
      status: 'partial',
      nodes: [{ status: 'skipped' }, { status: 'done' }],
    });
  });
});

describe('the proof', () => {
  test.each([
    ['missing', 'succeeded', undefined],
    ['hard-coded', 'halted', 'NODES_DISAGREE'],
  ])('with image labels that are %s waits until no old Node is left', async (imageLabels, status, code) => {
    const world = hostedWorld(eks('custom-ami', {}, { imageLabels }));
    const old = world.cloud.group('web').nodes;
    const upgrade = await world.roll(onWeb(world, ami(SECOND_AMI)));

    expect({ status: upgrade.status, code: upgrade.problem?.code }).toEqual({ status, code });
    expect(world.cloud.group('web').nodes.filter((node) => old.includes(node))).toEqual([]);
  });

  test('is not taken from a refresh that was stamped but failed', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    inMidRoll(world, 3 * MINUTE, () => (world.cluster.refreshFails = true));
    const id = await world.submit(onWeb(world, template(2)));
    await world.runFor('40m');

    expect(await world.get(id)).toMatchObject({
      status: 'running',
      waitingOn: { message: expect.stringMatching(/syncing failed/) },
    });
    world.cluster.refreshFails = false;
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  test('of an AKS control plane is its own API, since AKS shows a version from the start', async () => {
    const world = hostedWorld('aks-managed');
    world.cloud.upgradeControlPlane('1.34.2');
    await world.runFor('6m');
    const upgrade = await world.roll(world.intent({ ...version('1.34'), scope: 'control-plane' }));

    expect({ status: upgrade.status, version: world.cloud.version, configWrites: configWrites(world) }).toEqual({
      status: 'succeeded',
      version: '1.34.2',
      configWrites: [],
    });
  });
});

describe('somebody else working on the cluster', () => {
  test("is no reason to plan a kubelet's version, though EKS shows none for a group that is rolling", async () => {
    const world = hostedWorld(eks('stock-ami', {}, { size: 4 }));
    const intent = onWeb(world, version('1.34'));
    await world.submit(intent);
    const { cloud } = world;
    await world.runUntil(() => cloud.group('web').roll);
    const planned = new Set();
    while (cloud.group('web').roll) {
      for (const { from, to } of (await world.plan(intent)).steps) planned.add(`${from} to ${to}`);
      await world.runFor('30s');
    }

    expect([...planned]).toContain('1.33 to 1.34');
    expect([...planned].filter((step) => step.includes('eks'))).toEqual([]);
  });

  test('loses no group made, deleted or scaled since the last refresh', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    const id = await world.submit(onWeb(world, template(2)));
    world.cloud.create({ name: 'empty', size: 0 });
    world.cloud.delete('jobs');
    world.cloud.group('web').resize(3);

    expect((await world.settle(id)).status).toBe('succeeded');
    expect(listWrites(world)[0].nodeGroups.map(({ nodegroupName }) => nodegroupName)).toEqual(['web', 'empty']);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test.each([
    ['an EKS group', eks('custom-ami'), ami(SECOND_AMI)],
    ["an imported group on Rancher's template", eks('custom-ami', IMPORTED), ami(SECOND_AMI)],
    ['an EKS control plane', eks('stock-ami'), version('1.34')],
    ['an AKS control plane', { provider: 'aks', groups: [{ name: 'web' }, { name: 'jobs' }] }, version('1.34.2')],
  ])('loses no group made or scaled during the update of %s', async (_name, spec, change) => {
    const world = hostedWorld(spec);
    inMidRoll(world, 3 * MINUTE, () => {
      world.cloud.create({ name: 'empty', size: 0 });
      world.cloud.group('jobs').resize(4);
    });

    expect((await world.roll(onWeb(world, change))).status).toBe('succeeded');
    await world.runFor('15m');
    expect([...world.cloud.groups.values()].map(({ name, size }) => `${name} ${size}`)).toEqual([
      'web 2',
      'jobs 4',
      'empty 0',
    ]);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test.each([
    ['eks', '1.34', '1.33', { version: '1.34' }],
    ['aks', '1.34.2', '1.33.2', { orchestratorVersion: '1.34.2' }],
  ])('keeps the version to which it brings another %s group in mid-roll', async (provider, to, from, fields) => {
    const groups = ['web', 'jobs'].map((name) => ({ name, version: from }));
    const world = hostedWorld({ provider, version: to, groups });
    inMidRoll(world, 3 * MINUTE, () => world.cloud.roll('jobs', fields));

    expect((await world.roll(onWeb(world, version(to)))).status).toBe('succeeded');
    expect({ rolls: rolls(world), jobsVersion: world.cloud.group('jobs').version }).toEqual({
      rolls: [`web to ${to}`],
      jobsVersion: to,
    });
  });

  test('halts a write that AKS sits out during an update of its own', async () => {
    const groups = [
      { name: 'web', version: '1.33.2' },
      { name: 'jobs', version: '1.33.2', size: 5 },
    ];
    const world = hostedWorld({ provider: 'aks', version: '1.34.2', groups });
    world.intercept = ({ spec }, serve) => {
      if (spec) world.cloud.roll('jobs', { orchestratorVersion: '1.34.2' });
      return serve();
    };
    const { problem } = await world.roll(onWeb(world, version('1.34')));
    await world.runFor('1h');

    expect({ code: problem.code, rolls: rolls(world), jobsVersion: world.cloud.group('jobs').version }).toEqual({
      code: 'CHANGE_PUT_BACK',
      rolls: [],
      jobsVersion: '1.34.2',
    });
  });

  test('keeps an edit made through Rancher in mid-roll', async () => {
    const world = hostedWorld(eks('custom-ami'));
    inMidRoll(world, 2 * MINUTE, () => {
      world.cluster.edit(({ nodeGroups }) => (nodeGroups[1].maxSize = 20));
      world.cloud.create({ name: 'late', size: 1 });
    });

    expect((await world.roll(onWeb(world, ami(SECOND_AMI)))).status).toBe('succeeded');
    expect({ jobsMaxSize: world.cloud.group('jobs').entry.maxSize, groups: world.cloud.groups.size }).toEqual({
      jobsMaxSize: 20,
      groups: 3,
    });
  });

  test('may delete the rolling group, which does not come back', async () => {
    const world = hostedWorld({
      provider: 'eks',
      groups: [
        { name: 'web', kind: 'user-template' },
        { name: 'jobs', kind: 'custom-ami' },
      ],
    });
    inMidRoll(world, 2 * MINUTE, () => {
      world.cloud.roll('jobs', { imageId: SECOND_AMI });
      world.cloud.delete('web');
    });
    const { problem } = await world.roll(onWeb(world, template(2)));
    await world.runFor('20m');

    expect({ code: problem.code, groups: [...world.cloud.groups.keys()] }).toEqual({
      code: 'GROUP_GONE',
      groups: ['jobs'],
    });
  });

  test('makes Drover read again after a conflict, never resend', async () => {
    const world = hostedWorld(eks('user-template'));
    world.intercept = (patch, serve) => {
      if (patch.spec && listWrites(world).length === 1)
        world.sim.rancher.store.annotate(world.cluster.object, { touched: 'yes' });
      return serve();
    };

    expect((await world.roll(onWeb(world, template(2)))).status).toBe('succeeded');
    const versions = world.patches.filter(({ spec }) => spec).map(({ metadata }) => metadata.resourceVersion);
    expect({ versions: versions.length, distinct: new Set(versions).size }).toEqual({ versions: 2, distinct: 2 });
  });

  test('cannot be seen in time at the very end of a roll: the race that stays open', async () => {
    const world = hostedWorld(eks('custom-ami', IMPORTED));
    const web = world.cloud.group('web');
    const id = await world.submit(onWeb(world, ami(SECOND_AMI)));
    const old = web.nodes;
    world.cloud.kube.onChange = () => {
      if (web.nodes.some((node) => old.includes(node))) return;
      world.cloud.kube.onChange = undefined;
      // The roll ends two minutes after its last old node has gone.
      world.sim.timeline.after(2 * MINUTE - 1000, () => world.cloud.create({ name: 'unseen', size: 0 }));
    };
    await world.settle(id);

    expect(world.record.violations).toEqual(['shop: node group unseen was deleted.']);
  });
});

describe('an upgrade that is cut short', () => {
  test('rolls once although every first answer is lost', async () => {
    const world = hostedWorld(eks('stock-ami', IMPORTED));
    world.intercept = (_patch, serve) => {
      const answer = serve();
      if (world.patches.length % 2 === 1) throw lostAnswer();
      return answer;
    };

    expect((await world.roll(world.intent(version('1.34'), { accept: ACCEPT }))).status).toBe('succeeded');
    expect({ rolls: rolls(world), kubelets: kubelets(world) }).toEqual({
      rolls: ['web to 1.34', 'jobs to 1.34'],
      kubelets: ['v1.34.2-eks-1a2b3c4'],
    });
    expect({ list: world.cluster.list, configuredVersion: world.cluster.config.kubernetesVersion ?? null }).toEqual({
      list: null,
      configuredVersion: null,
    });
  });

  test('by a crash just before the write starts no group once its time has passed', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    const notAfter = new Date(world.now + 30 * MINUTE).toISOString();
    const id = await world.submit(onWeb(world, template(2), { notAfter }));
    world.crashAt = (point) => point.startsWith('before PATCH') && world.patches.length === 1 && world.crashes === 0;
    await world.runUntil(() => world.crashes === 1);
    world.now += 40 * MINUTE;

    expect((await world.settle(id)).problem.code).toBe('NOT_AFTER_PASSED');
    await world.runFor('5m');
    expect({ configWrites: configWrites(world), holds: await holds(world) }).toEqual({ configWrites: [], holds: [] });
  });

  test('by an abort finishes the running group, starts no other and puts null back', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    const id = await world.submit(world.intent(template(2), { accept: ACCEPT }));
    await world.runUntil(() => world.cluster.list);
    await world.command(id, 'abort');

    expect((await world.settle(id)).status).toBe('aborted');
    expect({ rolls: rolls(world), list: world.cluster.list, holds: await holds(world) }).toEqual({
      rolls: ['web to 2'],
      list: null,
      holds: [],
    });
  });

  test('by a node that is down starts no group', async () => {
    const world = hostedWorld(eks('user-template', IMPORTED));
    world.cloud.kube.workloads[0].budget = undefined;
    // The pods on the dead node would otherwise halt the upgrade before the next group is asked for.
    const id = await world.submit(world.intent(template(2), { accept: ACCEPT, rollout: { workloadTimeout: '0s' } }));
    await world.runUntil(() => rolls(world).length === 1);
    world.cloud.kube.change(world.cloud.group('jobs').nodes[0].metadata.name, { ready: false });
    await world.runFor('45m');

    expect((await world.get(id)).waitingOn.reason).toBe('NODE_OUT');
    expect({ rolls: rolls(world), list: world.cluster.list }).toEqual({ rolls: ['web to 2'], list: null });
  });
});

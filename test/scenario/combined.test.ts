import { describe, expect, it } from '@jest/globals';
import { changeSchema } from '../../src/contract/changes.js';
import { validate } from '../../src/contract/validate.js';
import { CampaignWorld, wave } from '../support/campaigns.js';
import { ami, amisOf, blockers, codes, hostedWorld, rolls, SECOND_AMI } from '../support/hosted.js';
import { oneCluster, ROKS } from '../support/ibm.js';
import { entry, flags, metadata, SERVER, Shop } from '../support/in-place.js';
import { handBack, image, NEW, OLD } from '../support/rke2.js';
import { ADMIN, brokenPromises, crashAtEveryPoint, PATCH, version } from '../support/world.js';

const combined = (...changes) => ({ type: 'combined', changes });
const finding = ({ findings }, wanted) => findings.find(({ code }) => code === wanted);
const MAX_PODS = flags(['max-pods=200']);
const RECYCLE = { type: 'recycle', olderThan: '1h' };
const TIER = metadata({ labels: { set: { tier: 'web' } } });

describe('the document', () => {
  it.each([
    { change: combined(PATCH), says: /two or more/ },
    { change: combined(PATCH, image(), PATCH), says: /"patch" is given twice/ },
    { change: combined(PATCH, combined(PATCH, image())), says: /cannot hold another/ },
    { change: combined(PATCH, { type: 'imag' }), says: /Did you mean "image"/ },
  ])('is refused with $says', ({ change, says }) => {
    expect(() => validate(changeSchema, change)).toThrow(says);
  });
});

describe('on IBM Cloud', () => {
  const UBUNTU = { from: 'UBUNTU_22_64', to: 'UBUNTU_24_64' };
  const iks = (spec = {}) => oneCluster({ pool: { operatingSystem: UBUNTU.from }, ...spec });
  const workersOf = ({ iks: { liveWorkers } }) => [
    ...new Set(liveWorkers.map(({ actual, operatingSystem }) => `${actual.slice(0, 4)} ${operatingSystem}`)),
  ];

  it.each([
    { name: 'VPC', make: iks, change: combined(version('1.34'), image(UBUNTU.to)), ends: '1.34 UBUNTU_24_64' },
    {
      name: 'classic',
      make: () => iks({ provider: 'classic' }),
      change: combined(image(UBUNTU.to), PATCH),
      ends: '1.33 UBUNTU_24_64',
    },
    {
      name: 'OpenShift',
      make: () => oneCluster({ ...ROKS, pool: { operatingSystem: 'REDHAT_8_64' } }),
      change: combined(version('4.21'), PATCH, image('RHEL_9_64')),
      ends: '4.21 RHEL_9_64',
    },
  ])('takes each worker of $name once, and then has nothing to do', async ({ make, change, ends }) => {
    const one = make();
    const { status } = await one.roll(change);
    expect({
      status,
      workers: workersOf(one),
      disruptions: one.world.record.disruptions.length,
      broken: brokenPromises(one.world.record),
      left: (await one.plan(change)).steps,
    }).toEqual({ status: 'succeeded', workers: [ends], disruptions: 2, broken: [], left: [] });
  });

  it('judges a floor for the patch on the new minor, and says when a worker must go twice', async () => {
    const one = iks({ master: '1.33.12_1561', workers: '1.31.14_1590' });
    const floor = async (atLeast) => codes(blockers(await one.plan(combined(version('1.34'), { ...PATCH, atLeast }))));
    expect({ met: await floor('1.34.0'), unmet: await floor('1.34.99') }).toEqual({
      met: expect.not.arrayContaining(['PATCH_NOT_AVAILABLE']),
      unmet: expect.arrayContaining(['PATCH_NOT_AVAILABLE']),
    });
    expect(codes(await iks().findings(combined(version('1.34'), PATCH)))).not.toContain('STATE_UNKNOWN');
    expect(codes(await one.findings(combined(version('1.34'), image(UBUNTU.to))))).toContain('DISRUPTED_TWICE');
  });

  it('rolls behind spare workers, and leaves the pool at its size', async () => {
    const one = iks();
    const change = combined(version('1.34'), image(UBUNTU.to));
    const { status, holds } = await one.world.roll({ cluster: 'one', change, rollout: { maxSurge: 1 } });
    expect({ status, holds, workers: workersOf(one), size: one.iks.liveWorkers.length }).toEqual({
      status: 'succeeded',
      holds: [],
      workers: ['1.34 UBUNTU_24_64'],
      size: 2,
    });
  });

  it.each(['vpc-gen2', 'classic'])('recycles on %s only the workers that no other part takes', async (provider) => {
    const pools = [
      { name: 'default', zones: ['z1', 'z2'], operatingSystem: UBUNTU.from },
      { name: 'edge', zones: ['z1', 'z2'], operatingSystem: UBUNTU.to },
    ];
    const one = oneCluster({ provider, pools });
    await one.world.runFor('2h');
    const { status } = await one.roll(combined(RECYCLE, image(UBUNTU.to)));
    const { record } = one.world;
    expect({
      status,
      workers: workersOf(one),
      disruptions: record.disruptions.length,
      broken: brokenPromises(record),
    }).toEqual({
      status: 'succeeded',
      workers: ['1.33 UBUNTU_24_64'],
      disruptions: 4,
      broken: [],
    });
  });

  it('blocks a part that IBM cannot make', async () => {
    expect(codes(blockers(await iks().plan(combined(PATCH, MAX_PODS))))).toEqual(['UNSUPPORTED_CHANGE']);
  });

  it('reverts the operating system, and names the version', async () => {
    const one = iks();
    const { id } = await one.roll(combined(version('1.34'), image(UBUNTU.to)));
    const revert = await one.world.settle((await one.world.core.submissions.revert(id, ADMIN)).state.id);
    expect({ status: revert.status, workers: workersOf(one), says: finding(revert, 'NOT_REVERTED')?.message }).toEqual({
      status: 'succeeded',
      workers: ['1.34 UBUNTU_22_64'],
      says: 'The revert does not undo: version 1.34.',
    });
  });
});

describe('on RKE2', () => {
  const IMAGE_AND_FLAGS = combined(image(), MAX_PODS);
  const IN_PLACE = combined(version('1.34'), MAX_PODS, TIER);
  const TWO_PHASES = combined(version('1.34'), image(), MAX_PODS);
  const K3S = { version: 'v1.33.11+k3s1' };
  const shopOf = (spec = {}) => Object.assign(new Shop({ images: [NEW], ...spec }), { lagMs: 20_000 });
  const stateOf = (shop) =>
    [
      ...new Set(
        shop.cluster.machines().map((machine) => {
          const { nodeInfo, metadata: meta } = shop.cluster.kube.nodes.get(machine.metadata.name);
          const args = shop.planner.kubeletArgs(meta.name);
          const traits = [nodeInfo.kubeletVersion.slice(1, 5), shop.cluster.lifecycle.imageOf(machine), ...args];
          return [...traits, meta.labels.tier ?? []].flat().join(' ');
        }),
      ),
    ].sort();
  const outcomeOf = (shop, twice = false) => ({ nodes: stateOf(shop), broken: shop.broken({ twice }) });
  const untilTouched = (shop, count) => shop.runUntil(() => shop.restarted().length >= count);

  it.each([
    { name: 'an image and flags', change: IMAGE_AND_FLAGS, times: 1, ends: `1.33 ${NEW} max-pods=200` },
    { name: 'a version, flags and labels', change: IN_PLACE, times: 1, ends: `1.34 ${OLD} max-pods=200 web` },
    { name: 'flags and labels', change: combined(MAX_PODS, TIER), times: 1, ends: `1.33 ${OLD} max-pods=200 web` },
    { name: 'a version, an image and flags', change: TWO_PHASES, times: 2, ends: `1.34 ${NEW} max-pods=200` },
    {
      name: 'an image and flags on K3s',
      spec: K3S,
      change: IMAGE_AND_FLAGS,
      times: 1,
      ends: `1.33 ${NEW} max-pods=200`,
    },
    {
      name: 'a version, flags and labels on K3s',
      spec: K3S,
      change: IN_PLACE,
      times: 1,
      ends: `1.34 ${OLD} max-pods=200 web`,
    },
  ])('disrupts each node as often as the plan says for $name', async ({ spec, change, times, ends }) => {
    const shop = shopOf(spec);
    const plan = await shop.preview(change);
    await shop.make(change);
    expect({
      ...outcomeOf(shop, times > 1),
      disruptions: shop.restarted().length,
      planned: plan.steps.length,
      warns: codes(plan.findings).includes('DISRUPTED_TWICE'),
      left: (await shop.preview(change)).steps,
    }).toEqual({ nodes: [ends], broken: [], disruptions: 3 * times, planned: 3 * times, warns: times > 1, left: [] });
  });

  it('drops the parts that match, and restarts only the machines that are not replaced', async () => {
    const shop = shopOf();
    await shop.make(version('1.34'));
    await shop.make(image(), { pools: ['work'], accept: ['SPLITS_SHARED_CONFIG'] });
    const before = shop.restarted().length;
    const { steps } = await shop.preview(TWO_PHASES);
    await shop.make(TWO_PHASES);
    expect({
      steps: steps.map(({ action, pool }) => `${action} ${pool}`),
      disruptions: shop.restarted().length - before,
      ...outcomeOf(shop, true),
    }).toEqual({
      steps: ['replace control', 'restart work', 'restart work'],
      disruptions: 3,
      nodes: [`1.34 ${NEW} max-pods=200`],
      broken: [],
    });
  });

  it.each([
    { name: 'flags', others: [MAX_PODS], times: 1, ends: `1.33 ${OLD} max-pods=200` },
    { name: 'an image and flags', others: [image(), MAX_PODS], times: 1, ends: `1.33 ${NEW} max-pods=200` },
    { name: 'a version', others: [version('1.34')], times: 2, ends: `1.34 ${OLD}` },
  ])('builds each old machine anew once, beside $name', async ({ others, times, ends }) => {
    const shop = shopOf();
    const old = shop.names();
    await shop.runFor('2h');
    await shop.make(combined(RECYCLE, ...others));
    expect({
      ...outcomeOf(shop, times > 1),
      disruptions: shop.restarted().length,
      left: shop.names().filter((name) => old.includes(name)),
    }).toEqual({ nodes: [ends], broken: [], disruptions: 3 * times, left: [] });
  });

  it('judges each part on the end state', async () => {
    const gate = 'feature-gates=ElasticIndexedJob=true';
    const shop = shopOf({ rkeConfig: { machineSelectorConfig: [entry([gate])] } });
    const blocked = async (...parts) => codes(await shop.blockers(combined(...parts)));
    const policy = flags(['cpu-manager-policy=static']);
    expect({
      gateKept: await blocked(version('1.34'), MAX_PODS),
      gateRemoved: await blocked(version('1.34'), { ...MAX_PODS, remove: ['feature-gates'] }),
      gateSetAgain: await blocked(version('1.34'), flags([`${gate},RotateKubeletServerCertificate=true`])),
      policyInPlace: await blocked(TIER, policy),
      policyOnNewMachines: await blocked(image(), policy),
      everyPart: await blocked(version('1.99'), image('ami-12345678'), flags(['max-podz=1'])),
    }).toEqual({
      gateKept: ['KUBELET_FLAG_REMOVED'],
      gateRemoved: [],
      gateSetAgain: ['KUBELET_FLAG_REMOVED', 'UNKNOWN_KUBELET_FLAG'],
      policyInPlace: ['STALE_KUBELET_CHECKPOINT'],
      policyOnNewMachines: [],
      everyPart: ['VERSION_UNAVAILABLE', 'WRONG_IMAGE', 'UNKNOWN_KUBELET_FLAG'],
    });
  });

  it.each([
    { name: 'an image and flags', change: IMAGE_AND_FLAGS },
    { name: 'a version, flags and labels', change: IN_PLACE },
  ])('takes $name back after an abort that touched no node', async ({ change }) => {
    const shop = shopOf();
    const id = await shop.start(change);
    await shop.runUntil(() => JSON.stringify(shop.settings).includes('max-pods'));
    await shop.command(id, 'abort');
    const { status } = await shop.settle(id);
    await shop.expectLetGo(id);
    const { etcdSnapshotCreate: _snapshot, ...rkeConfig } = shop.settings;
    expect({ status, disruptions: shop.restarted(), spec: { ...shop.cluster.object.spec, rkeConfig } }).toEqual({
      status: 'aborted',
      disruptions: [],
      spec: shop.before,
    });
  });

  describe.each([
    { phase: 'the planner', change: TWO_PHASES, after: 2, ends: `1.34 ${NEW} max-pods=200`, back: `1.34 ${OLD}` },
    { phase: 'the swap after it', change: TWO_PHASES, after: 5, ends: `1.34 ${NEW} max-pods=200`, back: `1.34 ${OLD}` },
    {
      phase: 'a swap with flags',
      change: IMAGE_AND_FLAGS,
      after: 2,
      ends: `1.33 ${NEW} max-pods=200`,
      back: `1.33 ${OLD}`,
    },
    {
      phase: 'a pass with labels',
      change: IN_PLACE,
      after: 2,
      ends: `1.34 ${OLD} max-pods=200 web`,
      back: `1.34 ${OLD}`,
    },
  ])('in $phase', ({ change, after, ends, back }) => {
    const inMidRoll = async () => {
      const shop = shopOf();
      const id = await shop.start(change);
      await untilTouched(shop, after);
      return { shop, id };
    };

    it('is superseded by itself at no further disruption', async () => {
      const { shop, id } = await inMidRoll();
      await shop.make(change, { supersedes: id });
      expect({ ...outcomeOf(shop, true), disruptions: shop.restarted().length }).toEqual({
        nodes: [ends],
        broken: [],
        disruptions: change === TWO_PHASES ? 6 : 3,
      });
    });

    it('is reverted, all but its version', async () => {
      const { shop, id } = await inMidRoll();
      const revert = await shop.finish(await shop.revert(id));
      expect({ ...outcomeOf(shop, true), namesVersion: !!finding(revert, 'NOT_REVERTED') }).toEqual({
        nodes: [back],
        broken: [],
        namesVersion: change !== IMAGE_AND_FLAGS,
      });
    });

    it('stands still after an abort, until it is handed back', async () => {
      const { shop, id } = await inMidRoll();
      await shop.command(id, 'abort');
      await shop.settle(id);
      await shop.runFor('2h');
      expect({ disruptions: shop.restarted().length, isHeld: (await shop.holds(id)).length > 0 }).toEqual({
        disruptions: after,
        isHeld: true,
      });
      const handedBack = await shop.settle(await handBack(shop, 'shop'));
      await shop.runFor('2h');
      expect(handedBack.status).toBe('succeeded');
      await shop.expectLetGo(handedBack.id);
    });
  });

  it('takes corrected flags after a flag has stopped the first kubelet', async () => {
    const shop = shopOf();
    const id = await shop.start(combined(version('1.34'), flags(['no-such-flag=1'])), {
      accept: ['UNKNOWN_KUBELET_FLAG'],
    });
    expect((await shop.settle(id)).status).toBe('halted');
    const mended = await shop.make({ ...MAX_PODS, remove: ['no-such-flag'] }, { supersedes: id });
    expect({ ...outcomeOf(shop, true), warns: codes(mended.findings).includes('VERSION_GOES_ON') }).toEqual({
      nodes: [`1.34 ${OLD} max-pods=200`],
      broken: [],
      warns: true,
    });
  });

  it.each([
    { name: 'a version', other: version('1.34'), back: `1.34 ${OLD}` },
    { name: 'labels', other: TIER, back: `1.33 ${OLD}` },
    { name: 'a version on K3s', spec: K3S, other: version('1.34'), back: `1.34 ${OLD}` },
    { name: 'labels on K3s', spec: K3S, other: TIER, back: `1.33 ${OLD}` },
  ])(
    'halts within minutes on a fatal flag beside $name, and a revert brings the server back',
    async ({ spec, other, back }) => {
      const shop = shopOf(spec);
      shop.planner.fatalFlags.add('v=2');
      const id = await shop.start(combined(other, flags(['v=2'])));
      await untilTouched(shop, 1);
      const { problem } = await shop.settle(id, '5m');
      expect({ ...problem, down: shop.restarted() }).toMatchObject({
        code: 'NODE_FAILED',
        message: expect.stringMatching(/does not start with .*v=2/),
        hint: expect.stringContaining('drover revert'),
        down: shop.names('control'),
      });
      await shop.finish(await shop.revert(id));
      expect(outcomeOf(shop, true)).toEqual({ nodes: [back], broken: [] });
    },
  );

  it.each([
    { name: 'flags', change: IN_PLACE, restartMs: 120_000 },
    { name: 'no flags', change: combined(version('1.34'), TIER), restartMs: 300_000 },
  ])('raises no alarm over a restart of $restartMs ms with $name', async ({ change, restartMs }) => {
    const shop = shopOf({ pools: [{ name: 'all', roles: [...SERVER, 'worker'] }] });
    shop.planner.restartMs = restartMs;
    await shop.make(change);
  });

  it.each([
    { moment: 'the last node of the first phase', isThere: ({ remaining }) => remaining[0]?.key === 'release' },
    { moment: 'the step between the two phases', isThere: ({ active }) => active[0]?.step.key === 'release' },
  ])('lets the planner go on an abort during $moment', async ({ isThere }) => {
    const shop = shopOf();
    const id = await shop.start(TWO_PHASES);
    await untilTouched(shop, 3);
    await shop.runUntil(async () => isThere((await shop.store.load(id)).state));
    await shop.command(id, 'abort');
    const { status } = await shop.settle(id);
    await shop.expectLetGo(id);
    expect({ status, ...outcomeOf(shop) }).toEqual({
      status: 'aborted',
      nodes: [`1.34 ${OLD} max-pods=200`],
      broken: [],
    });
    await shop.finish(await shop.revert(id));
    expect(outcomeOf(shop, true)).toEqual({ nodes: [`1.34 ${OLD}`], broken: [] });
  });

  it('is not taken over, nor called done, by an intent that leaves an unfinished part out', async () => {
    const shop = shopOf();
    const id = await shop.start(IN_PLACE);
    await untilTouched(shop, 2);
    await shop.command(id, 'abort');
    await shop.settle(id);
    expect({
      version: codes(await shop.blockers(version('1.34'))),
      flags: codes(await shop.blockers(MAX_PODS)),
    }).toEqual({
      version: ['CLUSTER_HELD'],
      flags: ['CLUSTER_HELD'],
    });
  });

  it('does not let the planner go for a node that was skipped', async () => {
    const shop = shopOf();
    const last = (await shop.preview(TWO_PHASES)).steps[2].name;
    const id = await shop.start(TWO_PHASES, { rollout: { drainTimeout: '1m', retries: 0 } });
    shop.cluster.kube.deploy({ name: 'db', replicas: 1, on: [last], budget: { minAvailable: 1 } });
    expect((await shop.settle(id)).status).toBe('halted');
    await shop.command(id, 'skip', { node: last });
    const { problem } = await shop.settle(id);
    await shop.runFor('1h');
    expect({ halt: problem?.code, disruptions: shop.restarted().length }).toEqual({
      halt: 'CANNOT_SKIP',
      disruptions: 2,
    });
  });

  // The steps themselves have crash tests of their own, so these cover only what lies between them.
  it.each([
    {
      name: 'pinning the old machines',
      change: IMAGE_AND_FLAGS,
      times: 1,
      from: () => true,
      until: (shop) => shop.record.writes.length >= 4,
      ends: `1.33 ${NEW} max-pods=200`,
    },
    {
      name: 'letting the planner go',
      change: combined(TIER, image()),
      times: 2,
      from: async (shop, id) => (await shop.eventTypes(id)).includes('StepProved'),
      until: async (shop, id) => (await shop.eventTypes(id)).includes('HoldLifted'),
      ends: `1.33 ${NEW} web`,
    },
  ])('survives a crash at every point of $name', async ({ change, times, from, until, ends }) => {
    const pools = [{ name: 'control', roles: SERVER }, { name: 'work' }];
    await crashAtEveryPoint(
      () => Object.assign(shopOf({ pools }), { lagMs: 40_000 }),
      async (shop) => {
        const { crashAt } = shop;
        const id = await shop.start(change, { pools: ['work'], accept: ['SPLITS_SHARED_CONFIG'] });
        shop.crashAt = () => false;
        await shop.runUntil(() => from(shop, id));
        Object.assign(shop, { crashAt, points: [] });
        await shop.runUntil(() => until(shop, id));
        const { points } = shop;
        Object.assign(shop, { crashAt: () => false, points: [] });
        const { status } = await shop.settle(id);
        shop.points = points;
        expect({ status, ...outcomeOf(shop, times > 1), disruptions: shop.restarted().length }).toEqual({
          status: 'succeeded',
          nodes: [`1.33 ${OLD}`, ends],
          broken: [],
          disruptions: times,
        });
      },
    );
  });
});

describe('on EKS', () => {
  const change = combined(version('1.34'), ami(SECOND_AMI));

  it('moves the control plane, and rolls each group once with the part that it obeys', async () => {
    const world = hostedWorld('eks-managed');
    const { steps } = await world.plan(world.intent(change));
    const { status } = await world.roll(world.intent(change));
    expect({
      steps: steps.map(({ name, to }) => `${name} ${to}`),
      status,
      rolls: rolls(world).length,
      amis: amisOf(world, 'custom'),
    }).toEqual({
      steps: ['control plane 1.34', 'general 1.34', `custom ${SECOND_AMI}`],
      status: 'succeeded',
      rolls: 2,
      amis: [SECOND_AMI],
    });
  });

  it.each([
    { cluster: 'eks-managed', pools: ['general'], code: 'STOCK_AMI' },
    { cluster: 'aks-managed', code: 'UNSUPPORTED_CHANGE' },
  ])('is blocked with $code where no group takes the image', async ({ cluster, pools, code }) => {
    const world = hostedWorld(cluster);
    expect(codes(blockers(await world.plan(world.intent(change, { pools }))))).toEqual([code]);
  });
});

describe('in the campaign of a schedule', () => {
  it('gives each kind of cluster the parts that are meant for it', async () => {
    const world = new CampaignWorld(['iks']);
    world.sim.ibm.add({ name: 'roks', ...ROKS, pools: [{ name: 'default', zones: ['z1', 'z2'] }] });
    world.sim.rancher.hosted.add({ name: 'eks', provider: 'eks', groups: [{ name: 'general', size: 1 }] });
    const pools = [{ name: 'control', roles: SERVER }, { name: 'work' }];
    world.sim.rancher.add({ name: 'rke2', pools, images: [NEW] });
    const change = combined(version('1.34'), PATCH, { ...RECYCLE, olderThan: '30d' }, image(), MAX_PODS);
    const document = { intent: { change }, waves: [wave('all', ['*'])] };
    const preview = JSON.stringify(await world.preview(document));
    await world.window();
    await world.schedule(document);
    await world.runUntil(async () => (await world.runs()).length > 0, '7d');
    const { status, problem } = await world.rest((await world.runs())[0]);
    const upgrades = await world.store.find({ kind: 'upgrade' });
    const typesOf = ({ changes = [], type }) => changes.map((part) => part.type).join() || type;
    expect(preview).toContain('roks goes without \\"version 1.34\\" (it runs OpenShift');
    expect({
      status,
      problem,
      parts: Object.fromEntries(upgrades.map(({ state }) => [state.cluster.name, typesOf(state.intent.change)])),
    }).toEqual({
      status: 'succeeded',
      problem: null,
      parts: {
        iks: 'kubernetes-version,patch,recycle',
        roks: 'patch,recycle',
        eks: 'kubernetes-version',
        rke2: 'kubernetes-version,patch,recycle,image,kubelet-args',
      },
    });
  });
});

import { describe, expect, it } from '@jest/globals';
import { Longhorn } from '../../../src/simulator/kubernetes/longhorn.js';
import { brokenPromises, PATCH, version, World } from '../../support/world.js';

const IMAGE = { type: 'image', image: '/dc1/vm/ubuntu-24.04' };
const LABELS = { type: 'node-metadata', labels: { set: { tier: 'web' } } };
const SHORT = { drainTimeout: '2m', retries: 0 };

function rke2() {
  const world = new World({ fleet: false, lagMs: 5000 });
  const pools = [
    { name: 'control', roles: ['etcd', 'control-plane'] },
    { name: 'work', size: 2 },
  ];
  const cluster = world.sim.rancher.add({ name: 'shop', pools, images: [IMAGE.image] });
  const workers = cluster.machines('work').map(({ metadata }) => metadata.name);
  return { world, cluster, kube: cluster.kube, workers: workers.toSorted() };
}

function iks() {
  const world = new World({ lagMs: 2000 });
  const { kube, workers } = world.sim.ibm.cluster('iks-vpc');
  const intent = { cluster: 'iks-vpc', change: PATCH, pools: ['edge'], rollout: SHORT };
  return { world, kube, intent, node: workers.at(-1).ip };
}

const cordoned = (kube) => [...kube.nodes].filter(([, { spec }]) => spec.unschedulable).map(([name]) => name);
const evictionsOf = ({ record }, app) => record.calls('evict').filter(({ target }) => target.startsWith(`${app}-`));

describe('a budget that its operator lifts once the node is cordoned', () => {
  it.each([version('1.34'), IMAGE, LABELS, { type: 'kubelet-args', set: ['max-pods=200'] }])(
    'raises no warning, and lets a change of $type finish',
    async (change) => {
      const { world, kube } = rke2();
      new Longhorn(kube);
      kube.deploy({ name: 'db', volume: 'longhorn' });
      const intent = { cluster: 'shop', change, rollout: SHORT };

      const { findings } = await world.plan(intent);
      expect(findings.filter(({ message }) => message.includes('longhorn-system'))).toEqual([]);
      expect(await world.roll(intent)).toMatchObject({ status: 'succeeded' });
      expect(evictionsOf(world, 'instance-manager').length).toBeGreaterThanOrEqual(2);
      expect({ broken: brokenPromises(world.record), cordoned: cordoned(kube) }).toEqual({ broken: [], cordoned: [] });
    },
  );

  it.each([version('1.34'), IMAGE])('halts a change of $type with the node in service, if it stays', async (change) => {
    const { world, cluster, kube, workers } = rke2();
    const longhorn = new Longhorn(kube);
    for (const worker of workers) longhorn.lastReplicaOn.add(worker);

    const { id, problem } = await world.roll({ cluster: 'shop', change, rollout: SHORT });
    await world.runFor('5m');

    expect(problem).toMatchObject({ code: 'DRAIN_BLOCKED', hint: expect.stringContaining('operator') });
    expect({
      cordoned: cordoned(kube),
      marked: cluster.machines('work').filter(({ metadata }) => metadata.deletionTimestamp),
    }).toEqual({ cordoned: [], marked: [] });

    longhorn.lastReplicaOn.clear();
    await world.command(id, 'retry');
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
  });
});

describe.each([
  ['tolerates every taint', { toleratesAll: true }],
  ['names its node', { pinned: true }],
])('a pod that %s', (_habit, fields) => {
  it('is named in the plan, evicted once, and does not hold the drain up when it comes back', async () => {
    const { world, kube, intent, node } = iks();
    kube.deploy({ name: 'clingy', on: [node], ...fields });
    const { name } = kube.pods.at(-1);
    expect((await world.plan(intent)).findings).toMatchObject([
      { severity: 'warning', code: 'PODS_IGNORE_CORDON', message: expect.stringContaining(`default/${name}`) },
      { code: 'SINGLETON_GAP' },
    ]);

    const { id, status } = await world.roll(intent);

    expect(status).toBe('succeeded');
    expect(evictionsOf(world, 'clingy')).toMatchObject([{ target: name }]);
    const drained = (await world.store.events(id)).filter(({ type }) => type === 'NodeDrained');
    expect(drained.flatMap(({ data }) => data.left ?? [])).toEqual([expect.stringContaining('default/clingy-')]);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('keeps the protection of its budget if it was there before the cordon', async () => {
    const { world, kube, intent, node } = iks();
    kube.deploy({ name: 'clingy', on: [node], budget: { minAvailable: 1 }, ...fields });
    expect((await world.roll(intent)).problem.code).toBe('DRAIN_BLOCKED');
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('keeps that protection if it came while the cordon could not be set', async () => {
    const { world, kube, intent, node } = iks();
    const id = await world.submit(intent);
    await world.runUntil(() => world.record.disruptions.length === 1);
    kube.denied.add('patch nodes');
    await world.runUntil(async () => (await world.get(id)).waitingOn?.reason === 'DRAINING');
    kube.deploy({ name: 'clingy', on: [node], budget: { minAvailable: 1 }, ...fields });
    kube.denied.clear();
    expect((await world.settle(id)).problem.message).toContain('default/clingy-');
  });

  it.each([0, 1])('keeps that protection if it came just ahead of the cordon, beside %i such pods', async (others) => {
    const { world, kube, intent, node } = iks();
    kube.deploy({ name: 'earlier', on: [node], replicas: others, ...fields });
    world.sim.fault = ({ path, body }, serve) => {
      if (path.endsWith(`/nodes/${node}`) && body.includes('"unschedulable":true')) {
        kube.deploy({ name: 'clingy', on: [node], budget: { minAvailable: 1 }, ...fields });
        world.sim.fault = undefined;
      }
      return serve();
    };
    expect((await world.roll(intent)).problem?.message).toContain('default/clingy-');
  });
});

describe('a blocked drain', () => {
  const BUDGET = "Cannot evict pod as it would violate the pod's disruption budget.";
  const deploying = (fields) => (kube, node) => kube.deploy({ name: 'app', on: [node], ...fields });

  it.each([
    {
      cause: 'a budget with no room',
      arrange: deploying({ budget: { minAvailable: 1 } }),
      says: ['Running, Ready', BUDGET, 'The disruption budget app needs 1 healthy pods and has 1 currently'],
      hint: /^Add replicas or loosen the budget\./,
    },
    {
      cause: 'two budgets with room',
      arrange: deploying({ budget: { maxUnavailable: 1 }, secondBudget: 'all-apps' }),
      says: ['Running, Ready', 'default/app and default/all-apps', 'This pod has more than one PodDisruptionBudget'],
      hint: /^Narrow the selectors/,
    },
    {
      cause: 'a pod that is not Ready',
      arrange: deploying({ budget: { minAvailable: 1 }, crashing: true }),
      says: ['Running, not Ready, CrashLoopBackOff', BUDGET],
      hint: /unhealthyPodEvictionPolicy/,
    },
    {
      cause: 'another replica that is not Ready',
      arrange(kube, node) {
        kube.deploy({ name: 'app', on: [node, 'elsewhere'], budget: { maxUnavailable: 1 } });
      },
      says: ['Running, Ready', 'needs 1 healthy pods and has 1 currently'],
      hint: /other pods .* are not Ready/,
    },
    {
      cause: 'a finalizer',
      arrange: deploying({ finalizer: 'example.com/backup' }),
      says: ['Terminating', 'example.com/backup'],
      hint: /finalizer/,
    },
    {
      cause: 'a pod that is slow to stop',
      arrange(kube) {
        kube.podStopMs = 3_600_000;
      },
      says: ['Terminating', 'has not stopped'],
      hint: /terminationGracePeriodSeconds/,
    },
    {
      cause: 'a pod with no controller',
      arrange: deploying({ owner: 'none' }),
      says: ['Running, Ready', 'no controller'],
      hint: /accepts UNMANAGED_PODS/,
    },
    {
      cause: 'an admission webhook that speaks of a budget',
      arrange: deploying({ budget: { maxUnavailable: 1 }, webhookDenial: 'the error budget is spent' }),
      says: ['admission webhook "evictions.example.com" denied the request: the error budget is spent'],
      hint: /admission/,
    },
    {
      cause: 'a lost right to evict',
      arrange: (kube) => kube.denied.add('create pods/eviction'),
      says: ['cannot create pods/eviction'],
      hint: /ClusterRoleBinding/,
    },
    {
      cause: 'a lost right to cordon',
      arrange: (kube) => kube.denied.add('patch nodes'),
      says: ['could not be cordoned', 'cannot patch nodes'],
      hint: /ClusterRoleBinding/,
    },
  ])('gives the true reason and the hint for $cause', async ({ cause, arrange, says, hint }) => {
    const { world, kube, intent, node } = iks();
    const id = await world.submit(intent);
    arrange(kube, node);

    const { problem } = await world.settle(id);

    expect(problem).toMatchObject({ code: 'DRAIN_BLOCKED', hint: expect.stringMatching(hint) });
    for (const text of says) expect(problem.message).toContain(text);
    expect(problem.hint.includes('loosen')).toBe(cause === 'a budget with no room');
  });

  it('names every cause on a node, each with its hint', async () => {
    const { world, kube, intent, node } = iks();
    kube.deploy({ name: 'ledger', on: [node], budget: { minAvailable: 1 } });
    kube.deploy({ name: 'backup', on: [node], finalizer: 'example.com/backup' });
    expect((await world.roll(intent)).problem).toMatchObject({
      message: expect.stringMatching(/default\/ledger-.*default\/backup-/),
      hint: expect.stringMatching(/loosen.*finalizer/),
    });
  });
});

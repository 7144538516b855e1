import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { NodeWatch } from '../../src/kubernetes/node-watch.js';
import { nodeObject } from '../../src/simulator/kubernetes/api.js';
import { startDrover, startSimulator } from '../support/drover.js';
import { describeWith, eventually, freePort, Scope } from '../support/processes.js';
import { onRealPods, playLonghorn } from '../support/real-pods.js';
import {
  addBudget,
  clear,
  deploy,
  KUBERNETES_PROGRAMS,
  playKubelets,
  startKubernetes,
} from '../support/real-kubernetes.js';
import { PATCH, version } from '../support/world.js';

describeWith(...KUBERNETES_PROGRAMS, 'kube-scheduler')('with a real kube-apiserver', () => {
  const servers = new Scope();
  let real, scope;
  beforeAll(async () => (real = await startKubernetes(servers)));
  beforeEach(() => void (scope = new Scope()));
  afterEach(async () => {
    await scope.close();
    await clear(real);
  });
  afterAll(() => servers.close());

  it('follows the Nodes of a large cluster with a watch', async () => {
    const add = (name) => real.send('POST', '/api/v1/nodes', { metadata: { name } });
    for (let index = 0; index < 100; index += 1) await add(`n${index}`);
    const watch = new NodeWatch({ now: () => 0 });
    await watch.read('real', real.client, true);
    await real.send('DELETE', '/api/v1/nodes/n0');
    await real.send('PATCH', '/api/v1/nodes/n1', { spec: { unschedulable: true } });
    await add('new');
    expect(await watch.read('real', real.client, true)).toEqual({
      nodes: (await real.client.nodes()).map((node) => expect.objectContaining(node)),
      watched: true,
    });
  });

  it('drains each worker within its budget, and leaves the one that a budget protects', async () => {
    const { sim, record, variables } = await startSimulator(scope);
    const iks = Object.assign(sim.ibm.cluster('iks-vpc'), { kubeconfig: real.kubeconfig });
    const removed = [];
    // This plays IBM's part by adding and removing Nodes as the simulated workers come and go.
    const mirrorNodes = async () => {
      sim.timeline.advanceTo(Date.now());
      const nodes = await real.client.nodes();
      for (const { metadata, spec } of nodes.filter(
        (node) => iks.kube.nodes.get(node.metadata.name)?.doomed !== false,
      )) {
        removed.push({ cordoned: spec.unschedulable, pods: (await real.client.pods(metadata.name)).length });
        await real.send('DELETE', `/api/v1/nodes/${metadata.name}`);
      }
      for (const node of [...iks.kube.nodes.values()].filter(({ ready, doomed }) => ready && !doomed)) {
        const {
          metadata: { name, labels },
          status,
        } = nodeObject(node);
        if (!nodes.some(({ metadata }) => metadata.name === name))
          await real.send('POST', '/api/v1/nodes', { metadata: { name, labels }, status });
      }
    };
    await mirrorNodes();
    playKubelets(scope, real, { startMs: 200, alsoEachRound: mirrorNodes });
    await deploy(real, 'web', 10, { maxUnavailable: 1 });
    await deploy(real, 'ledger', 1, { minAvailable: 1 });
    await eventually(
      async () => (await real.client.pods()).filter(({ status }) => status.phase === 'Running').length === 11,
    );
    const ledger = (await real.client.pods()).find(({ metadata }) => metadata.labels.app === 'ledger');

    const drover = await startDrover(scope, variables);
    const { body } = await drover.api('POST', '/v1/upgrades', {
      cluster: 'iks-vpc',
      change: PATCH,
      rollout: { drainTimeout: '20s', retries: 0 },
    });
    const { problem } = await drover.settle(body.id);

    expect(problem.message).toContain(
      `pod default/${ledger.metadata.name} (Running, Ready; under PodDisruptionBudget default/ledger; the API server says: Cannot evict pod as it would violate the pod's disruption budget. The disruption budget ledger needs 1 healthy pods and has 1 currently)`,
    );
    expect(removed).toEqual(Array(4).fill({ cordoned: true, pods: 0 }));
    expect({ replaces: record.calls('replaceWorker').length, peakOut: record.peakOut.get('iks-vpc') }).toEqual({
      replaces: 4,
      peakOut: 1,
    });
    expect(
      (await real.client.nodes()).filter(({ spec, metadata }) => spec.unschedulable || metadata.annotations),
    ).toEqual([]);
    expect((await real.client.pods()).map(({ metadata }) => metadata.uid)).toContain(ledger.metadata.uid);
  });

  const running = (count) =>
    eventually(
      async () => (await real.client.pods()).filter(({ status }) => status.phase === 'Running').length === count,
    );
  const on = (node) => ({ nodeSelector: { 'kubernetes.io/hostname': node } });

  it('rolls RKE2 past budgets that are lifted on a cordon, and pods that come back in spite of it', async () => {
    const { world, workers, evictions } = await onRealPods(scope, real);
    playKubelets(scope, real, { schedules: false, alsoEachRound: () => playLonghorn(real, 'db') });
    await deploy(real, 'db', 1);
    await deploy(real, 'tolerant', 1, undefined, {
      spec: { ...on(workers[0]), tolerations: [{ operator: 'Exists' }] },
    });
    await deploy(real, 'pinned', 1, undefined, { spec: { nodeName: workers[0] } });
    await running(5);
    await eventually(
      async () => (await real.client.budgets()).filter(({ status }) => status.currentHealthy === 1).length === 2,
    );
    const intent = { cluster: 'shop', change: version('1.34') };

    const aboutPods = (await world.plan(intent)).findings.filter(({ message }) => message.includes('default/'));
    const { id, status } = await world.roll(intent);

    expect(aboutPods.map(({ code }) => code)).not.toContain('BUDGET_ALLOWS_NO_EVICTION');
    expect(aboutPods.find(({ code }) => code === 'PODS_IGNORE_CORDON').message.match(/default\/[a-z]+/g)).toEqual([
      'default/pinned',
      'default/tolerant',
    ]);
    expect(status).toBe('succeeded');
    const answersFor = (app) => evictions.filter(({ pod }) => pod.startsWith(app)).map(({ status }) => status);
    expect({ tolerant: answersFor('tolerant'), pinned: answersFor('pinned') }).toEqual({
      tolerant: [201],
      pinned: [201],
    });
    for (const worker of workers) expect(answersFor(`instance-manager-${worker}`).at(-1)).toBe(201);
    expect(answersFor('instance-manager')).toContain(429);
    const left = (await world.store.events(id)).flatMap(
      ({ type, data }) => (type === 'NodeDrained' && data.left) || [],
    );
    expect(left).toEqual(expect.arrayContaining([expect.stringContaining('default/tolerant-')]));
  });

  it('halts with the reason that the API server gives for each pod, and a hint for each', async () => {
    const { world, workers } = await onRealPods(scope, real);
    playKubelets(scope, real, { schedules: false });
    const spec = on(workers[0]);
    await deploy(real, 'twice', 1, { maxUnavailable: 1 }, { spec });
    await addBudget(real, 'twice-more', 'twice', { maxUnavailable: 1 });
    await deploy(real, 'crashing', 1, { minAvailable: 1 }, { spec });
    await deploy(real, 'backup', 1, undefined, { spec, metadata: { finalizers: ['example.com/backup'] } });
    await real.send('POST', '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations', {
      metadata: { name: 'guard' },
      webhooks: [
        {
          name: 'guard.example.com',
          clientConfig: { url: `https://127.0.0.1:${await freePort()}` },
          rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods/eviction'] }],
          matchConditions: [{ name: 'guarded', expression: "request.name.startsWith('guarded-')" }],
          sideEffects: 'None',
          admissionReviewVersions: ['v1'],
        },
      ],
    });
    await deploy(real, 'guarded', 1, undefined, { spec });
    await running(4);

    const rollout = { drainTimeout: '30s', retries: 0 };
    const { problem } = await world.roll({ cluster: 'shop', change: version('1.34'), rollout });

    expect(problem.code).toBe('DRAIN_BLOCKED');
    for (const told of [
      /twice-\S+ \(Running, Ready; under PodDisruptionBudget default\/twice and default\/twice-more; [^;]*This pod has more than one PodDisruptionBudget/,
      /crashing-\S+ \(Running, not Ready; [^)]*needs 1 healthy pods and has 0 currently/,
      /backup-\S+ \(Terminating; kept by the finalizer example.com\/backup/,
      /guarded-\S+ \(Running, Ready; [^)]*failed calling webhook "guard.example.com"/,
    ])
      expect(problem.message).toMatch(told);
    for (const advice of ['Narrow the selectors', 'unhealthyPodEvictionPolicy', 'finalizer', 'admission webhook'])
      expect(problem.hint).toContain(advice);
    expect(problem.hint).not.toContain('loosen');
  });
});

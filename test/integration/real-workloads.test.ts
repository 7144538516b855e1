import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { describeWith, Scope } from '../support/processes.js';
import {
  clear,
  deploy,
  KUBERNETES_PROGRAMS,
  startKubernetes,
  startScheduler,
  templateOf,
} from '../support/real-kubernetes.js';
import { appOf, isServing } from '../support/real-watch.js';
import { addVolume } from '../support/real-workers.js';
import { addUser, RealWorld } from '../support/real-world.js';

const DEPLOYMENTS = '/apis/apps/v1/namespaces/default/deployments';
const HOST = 'kubernetes.io/hostname';
const documentedRole = parse(
  /kind: RoleTemplate.*?(?=---)/s.exec(readFileSync('docs/reference/rancher.md', 'utf8'))[0],
);

const asking = (cpu) => ({ containers: [{ name: 'main', image: 'app', resources: { requests: { cpu } } }] });
const mounting = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
const about = (findings, text) => findings.filter(({ message }) => message.includes(text));

describeWith(...KUBERNETES_PROGRAMS, 'kube-scheduler')('workloads under a real scheduler and real controllers', () => {
  const servers = new Scope();
  let real, scope, world;
  beforeAll(async () => {
    real = await startKubernetes(servers);
    startScheduler(servers, real);
    await addUser(real, 'drover', documentedRole.rules);
    await addUser(real, 'drains-only', [
      { apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'patch'] },
      { apiGroups: ['', 'policy'], resources: ['pods', 'persistentvolumes', 'poddisruptionbudgets'], verbs: ['list'] },
      { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
    ]);
  });
  beforeEach(() => void (scope = new Scope()));
  afterEach(async () => {
    await scope.close();
    await clear(real);
  });
  afterAll(() => servers.close());

  async function cluster(zones, perZone = 1, ...morePools) {
    world = new RealWorld(scope, real, [{ name: 'default', zones, perZone }, ...morePools]);
    await world.workers.play();
  }

  async function deployAll(replicas, options) {
    await Promise.all(Object.entries(replicas).map(([app, count]) => deploy(real, app, count, undefined, options)));
    await world.untilReady(replicas);
  }

  /** The other nodes are cordoned meanwhile, so nothing in the pods ties them to `node`. */
  async function startOn(node, start) {
    const cordonOthers = async (unschedulable) => {
      for (const name of world.nodes.filter((other) => other !== node))
        await real.send('PATCH', `/api/v1/nodes/${name}`, { spec: { unschedulable } });
      await world.watch.catchUp();
      await world.watch.settle();
    };
    await cordonOthers(true);
    await start();
    await cordonOthers(null);
  }

  const addJob = (name, metadata) =>
    real.send('POST', '/apis/batch/v1/namespaces/default/jobs', {
      metadata: { name },
      spec: { template: templateOf(name, { metadata, spec: { restartPolicy: 'Never' } }) },
    });
  const breakNewNodes = () => {
    world.workers.failure = (pod) => world.workers.isNew(pod) && 'CreateContainerError';
  };
  const untilWaiting = (id, pattern) =>
    world.runUntil(async () => pattern.test(JSON.stringify((await world.get(id)).waitingOn)), '10m');

  async function expectWholeRoll({ status, problem }, nodes = world.nodes) {
    expect({ status, problem }).toEqual({ status: 'succeeded', problem: null });
    expect(world.replaced.toSorted((a, b) => nodes.indexOf(a.node) - nodes.indexOf(b.node))).toEqual(
      nodes.map((node) => ({ node, left: [] })),
    );
    expect(await world.leftovers()).toEqual([]);
    if (world.user === 'drover') expect(world.requests.filter(({ status }) => status === 403)).toEqual([]);
  }

  it('halts a bad image after at most two nodes, with every app still up', async () => {
    await cluster(['a', 'b', 'c'], 2);
    await deployAll({ web: 4, api: 3, cart: 2, search: 3 }, { spec: asking('250m') });
    breakNewNodes();

    const { status, problem } = await world.patch({ workloadTimeout: '1m', drainTimeout: '1m' });

    expect({ status, code: problem?.code }).toEqual({ status: 'halted', code: 'WORKLOADS_UNHEALTHY' });
    expect(world.replaced.length).toBeLessThanOrEqual(2);
    expect((await world.verdict()).wentDark).toEqual([]);
    const named = world.watch.all('pods').find((pod) => !isServing(pod) && problem.message.includes(pod.metadata.name));
    expect(problem.message).toMatch(new RegExp(`default/${appOf(named)}(?!-)`));
    expect(problem.message).toContain(named.spec.nodeName);
    expect(problem.message).toContain('CreateContainerError');
    expect((await world.verdict()).tainted).not.toEqual([]);
    await world.runFor('10s');
    expect((await world.leftovers()).filter((what) => what.includes('outdated'))).toEqual([]);
  });

  it('halts after the first node when a DaemonSet never gets Ready on it, and goes on once it does', async () => {
    await cluster(['a', 'b']);
    await deploy(real, 'cni', undefined, undefined, { kind: 'daemonsets' });
    await world.untilReady({ cni: 2 });
    breakNewNodes();

    const { id, problem } = await world.patch({ workloadTimeout: '30s' });

    expect(problem).toMatchObject({ code: 'WORKLOADS_UNHEALTHY', message: expect.stringContaining('default/cni') });
    expect((await world.verdict()).cordoned).toEqual([world.nodes[0]]);
    world.workers.failure = () => undefined;
    await world.command(id, 'retry');
    await expectWholeRoll(await world.settle(id));
  });

  it('keeps one of two pods Ready when both are on one node and have no budget', async () => {
    await cluster(['a', 'b']);
    await startOn(world.nodes[0], () => deployAll({ pair: 2 }));
    expect(world.appsOn(world.nodes[0])).toEqual(['pair', 'pair']);

    await expectWholeRoll(await world.patch());

    expect((await world.verdict()).fewestReady).toEqual({ pair: 1 });
  });

  it('rolls 8 healthy nodes with no app dark, and at most 1.2 restarts per pod', async () => {
    await cluster(['a', 'b'], 4);
    const apps = Array.from({ length: 16 }, (_, index) => [`app${index}`, 2 + (index % 3)]);
    await deployAll(Object.fromEntries(apps));

    await expectWholeRoll(await world.patch());

    const { wentDark, restartsPerPod } = await world.verdict();
    expect(wentDark).toEqual([]);
    expect(restartsPerPod).toBeGreaterThanOrEqual(1);
    expect(restartsPerPod).toBeLessThanOrEqual(1.2);
  });

  describe('pods that have to wait for the new node', () => {
    it('rolls 3 replicas with required anti-affinity, and a StatefulSet on zone-bound volumes', async () => {
      const zones = ['a', 'b', 'c'];
      await cluster(zones);
      const apart = [{ topologyKey: HOST, labelSelector: { matchLabels: { app: 'apart' } } }];
      const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } };
      await deployAll({ apart: 3 }, { spec: { affinity } });
      for (const [index, zone] of zones.entries()) await addVolume(real, `data-db-${index}`, zone);
      const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim }];
      await deployAll({ db: 3 }, { kind: 'statefulsets', volumeClaimTemplates });

      await expectWholeRoll(await world.patch());

      expect((await world.verdict()).fewestReady).toEqual({ apart: 2, db: 2 });
    });

    it('rolls a full cluster', async () => {
      await cluster(['a', 'b']);
      await deployAll({ big: 6 }, { spec: asking('1200m') });

      await expectWholeRoll(await world.patch());

      expect((await world.verdict()).fewestReady).toEqual({ big: 3 });
    });
  });

  it('does not halt for an app that was broken before, one that changes in mid-roll, or a Job', async () => {
    await cluster(['a', 'b']);
    const [first] = world.nodes;
    await deployAll({ shrunk: 4, stopped: 2, redeployed: 2, deleted: 2 });
    world.workers.failure = (pod) => appOf(pod) === 'broken' && 'ImagePullBackOff';
    await startOn(first, async () => {
      await deploy(real, 'broken', 2);
      await addJob('report');
      await world.untilReady({ report: 1 });
    });
    expect(world.appsOn(first)).toEqual(expect.arrayContaining(['shrunk', 'stopped', 'redeployed', 'deleted']));
    expect(about(await world.findings(), 'default/broken')).toMatchObject([{ severity: 'warning' }]);
    world.workers.failure = (pod) => ['broken', 'report'].includes(appOf(pod)) && 'ImagePullBackOff';

    const id = await world.start({ workloadTimeout: '1m' });
    await world.runUntil(() => world.replaced.length === 1, '10m');
    await real.send('PATCH', `${DEPLOYMENTS}/shrunk`, { spec: { replicas: 2 } });
    await real.send('PATCH', `${DEPLOYMENTS}/stopped`, { spec: { replicas: 0 } });
    await real.send('PATCH', `${DEPLOYMENTS}/redeployed`, { spec: { template: { spec: asking('10m') } } });
    for (const path of [DEPLOYMENTS + '/deleted', '/apis/apps/v1/namespaces/default/replicasets'])
      await real.send('DELETE', `${path}?labelSelector=app=deleted`);
    await real.send('DELETE', '/api/v1/namespaces/default/pods?labelSelector=app=deleted');

    await expectWholeRoll(await world.settle(id, '1h'));
    expect((await world.verdict()).wentDark).toEqual(['deleted', 'report', 'stopped']);
  });

  it('disrupts no node while a volume is still attached to it, and names that volume at drainTimeout', async () => {
    await cluster(['a'], 2);
    await addVolume(real, 'uploads', 'a');
    await startOn(world.nodes[0], () => deployAll({ files: 1 }, { spec: mounting('uploads') }));
    world.workers.keepsVolumes = true;

    const { id, problem } = await world.patch({ drainTimeout: '15s', retries: 0 });

    expect(problem).toMatchObject({ code: 'DRAIN_BLOCKED', message: expect.stringContaining('uploads') });
    expect(world.replaced).toEqual([]);
    await world.command(id, 'retry');
    await world.runFor('8s');
    expect(world.replaced).toEqual([]);
    world.workers.keepsVolumes = false;
    await expectWholeRoll(await world.settle(id));
  });

  it('takes the node of a do-not-disrupt pod last, and cordons it only once that pod has ended', async () => {
    await cluster(['a', 'b']);
    const [first, second] = world.nodes;
    await startOn(first, async () => {
      await addJob('training', { annotations: { 'drover.io/do-not-disrupt': 'true' } });
      await world.untilReady({ training: 1 });
    });

    const id = await world.start();
    await untilWaiting(id, new RegExp(`default/${world.watch.podsOf('training')[0].metadata.name}`));
    await world.runFor('2m');

    expect(await world.verdict()).toMatchObject({ cordoned: [second], wentDark: [] });
    expect((await world.get(id)).status).toBe('waiting');
    await world.workers.finish('training');
    await expectWholeRoll(await world.settle(id));
  });

  describe('with one replica', () => {
    const SURGE = { singletons: 'surge' };
    const replicas = async () =>
      Object.fromEntries((await real.list(DEPLOYMENTS)).map((one) => [one.metadata.name, one.spec.replicas]));
    async function twoSingletons() {
      await cluster(['a', 'b']);
      await startOn(world.nodes[0], async () => {
        await deploy(real, 'guarded', 1, { minAvailable: 1 });
        await deploy(real, 'plain', 1);
        await world.untilReady({ guarded: 1, plain: 1 });
      });
    }

    it('surges with no gap, with or without a budget, though it crashes after each change of the count', async () => {
      await twoSingletons();
      const wasDryRun = () => world.requests.findLast(({ method }) => method === 'PATCH').path.includes('dryRun');
      world.crashAt = (point) => /^after PATCH .*deployments/.test(point) && !wasDryRun();

      await expectWholeRoll(await world.patch(SURGE));

      expect(world.crashes).toBeGreaterThanOrEqual(2);
      expect((await world.verdict()).wentDark).toEqual([]);
      expect(await replicas()).toEqual({ guarded: 1, plain: 1 });
    });

    it('puts the count back after an abort in mid-surge', async () => {
      await twoSingletons();
      const id = await world.start(SURGE);
      await world.runUntil(async () => (await replicas()).plain === 2, '10m');

      await world.command(id, 'abort');
      const { status } = await world.settle(id);
      await world.runFor('10s');

      expect({ status, ...(await replicas()) }).toEqual({ status: 'aborted', guarded: 1, plain: 1 });
      expect((await world.verdict()).wentDark).toEqual([]);
      expect(await world.leftovers()).toEqual([]);
    });

    it('says where surging is unsafe, and evicts those pods', async () => {
      await cluster(['a'], 2);
      await addVolume(real, 'disk', 'a');
      await real.send('POST', '/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers', {
        metadata: { name: 'scaled' },
        spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'scaled' } },
      });
      await deployAll({ recreated: 1 }, { strategy: { type: 'Recreate' } });
      await deployAll({ writer: 1 }, { spec: mounting('disk') });
      await deployAll({ scaled: 1 });

      const findings = await world.findings(SURGE);
      await expectWholeRoll(await world.patch(SURGE));

      for (const [app, why] of Object.entries({ recreated: /Recreate/, writer: /volume/, scaled: /autoscaler/i }))
        expect(about(findings, `default/${app}`)).toContainEqual(
          expect.objectContaining({ message: expect.stringMatching(why) }),
        );
      expect(world.watch.all('deployments').map(({ metadata }) => metadata.generation)).toEqual([1, 1, 1]);
    });

    it('by default lists in the plan just those workloads that then have a gap', async () => {
      await cluster(['a', 'b']);
      await deployAll({ solo: 1, pair: 2 });

      const findings = await world.findings();
      await expectWholeRoll(await world.patch());

      const listed = ['pair', 'solo'].filter((app) => about(findings, `default/${app}`).length > 0);
      expect({ listed, wentDark: (await world.verdict()).wentDark }).toEqual({ listed: ['solo'], wentDark: ['solo'] });
    });
  });

  it('warns of each right that it lacks to read workloads and attachments, and rolls on', async () => {
    await cluster(['a'], 2);
    await addVolume(real, 'disk', 'a');
    await deployAll({ web: 2 });
    await deployAll({ files: 1 }, { spec: mounting('disk') });
    world.user = 'drains-only';

    const findings = await world.findings();
    const { status } = await world.patch();

    for (const resource of ['deployments', 'volumeattachments'])
      expect(about(findings, resource)).toContainEqual(expect.objectContaining({ severity: 'warning' }));
    expect({ status, replaced: world.replaced.length }).toEqual({ status: 'succeeded', replaced: 2 });
    expect(await world.leftovers()).toEqual([]);
  });

  it('neither paces nor waits with a workloadTimeout of 0s', async () => {
    await cluster(['a', 'b']);
    await startOn(world.nodes[0], () => deployAll({ pair: 2 }));
    breakNewNodes();

    await expectWholeRoll(await world.patch({ workloadTimeout: '0s' }));

    const [first, second] = world.requests.filter(({ path }) => path.endsWith('/eviction'));
    expect(second.at).toBe(first.at);
    expect((await world.verdict()).wentDark).toEqual(['pair']);
  });

  it('reads no pod and no workload of other nodes while it rolls a pool', async () => {
    await cluster(['a'], 2, { name: 'other', zones: ['a'] });
    await startOn(world.nodes[0], () => deployAll({ web: 2 }));
    await startOn(world.nodes[2], () => deployAll({ bystander: 10 }));
    const id = await world.submit({ cluster: 'shop', change: { type: 'patch' }, pools: ['default'] });
    await world.runUntil(() => world.requests.some(({ path }) => path.endsWith('/eviction')), '10m');
    world.requests = [];

    await expectWholeRoll(await world.settle(id), world.nodes.slice(0, 2));

    expect(world.requests.filter(({ body }) => body.includes('bystander')).map(({ path }) => path)).toEqual([]);
  });
});

import { expect, it } from '@jest/globals';
import { leftBehind } from '../../support/left-behind.js';
import { addCluster, crashAtEveryPoint, PATCH, World } from '../../support/world.js';

const intent = { cluster: 'shop', change: PATCH, rollout: { singletons: 'surge' } };

/** Two nodes, with a Deployment of one replica on the first. `hadGap` says whether it was ever without a Ready pod. */
function makeWorld(fields = {}) {
  const world = new World({ fleet: false, lagMs: 30_000 });
  const { kube } = addCluster(world.sim, 'shop', ['a', 'b']);
  const ledger = { name: 'ledger', replicas: 1, on: [[...kube.nodes.keys()][0]], ...fields };
  kube.deploy(ledger);
  world.sim.fault = (_request, serve) => {
    const answer = serve();
    world.hadGap ||= !kube.livePods(ledger).some((pod) => kube.isHealthy(pod));
    return answer;
  };
  return Object.assign(world, { kube, ledger, hadGap: false });
}

const outcome = ({ hadGap, ledger, kube }) => ({ hadGap, replicas: ledger.replicas, left: leftBehind(kube) });
const UNHARMED = { hadGap: false, replicas: 1, left: [] };
const finding = async (world, code, given = intent) =>
  (await world.plan(given)).findings.find((one) => one.code === code)?.message;

async function untilRaised(world) {
  const id = await world.submit(intent);
  await world.runUntil(() => world.ledger.replicas === 2);
  return id;
}

it('lists the workloads that will have a gap, and does not scale them, by default', async () => {
  const world = makeWorld();
  const plain = { cluster: 'shop', change: PATCH };
  expect(await finding(world, 'SINGLETON_GAP', plain)).toMatch(/: Deployment default\/ledger\.$/);
  expect((await world.roll(plain)).status).toBe('succeeded');
  expect({ hadGap: world.hadGap, scaled: world.record.calls('patchDeployment') }).toEqual({ hadGap: true, scaled: [] });
});

it.each([
  ['no budget', undefined],
  ['minAvailable: 1', { minAvailable: 1 }],
])('moves one replica with %s without a gap', async (_name, budget) => {
  const world = makeWorld({ budget });
  const { status, findings } = await world.roll(intent);
  expect({ status, ...outcome(world) }).toEqual({ status: 'succeeded', ...UNHARMED });
  expect(findings.map(({ code }) => code).filter((code) => /SINGLETON|SURGE|BUDGET/.test(code))).toEqual([]);
});

it.each([
  ['its strategy is Recreate', { strategy: 'Recreate' }],
  ['takes a single writer', { volume: 'longhorn' }],
  ['an autoscaler sets its number of replicas', { autoscaled: true }],
  ['it is not a Deployment', { owner: 'StatefulSet' }],
])('says "%s" in the plan, and evicts the pod', async (reason, fields) => {
  const world = makeWorld(fields);
  expect(await finding(world, 'SURGE_UNSAFE')).toContain(reason);
  expect((await world.roll(intent)).status).toBe('succeeded');
  expect(world.record.calls('patchDeployment')).toEqual([]);
});

it.each(['patch deployments', 'list horizontalpodautoscalers'])('warns without the right to %s', async (right) => {
  const world = makeWorld();
  world.kube.denied.add(right);
  expect(await finding(world, 'SURGE_NOT_ALLOWED')).toContain(right);
  const { status, findings } = await world.roll(intent);
  expect({ status, replicas: world.ledger.replicas }).toEqual({ status: 'succeeded', replicas: 1 });
  expect(findings.filter(({ code }) => code === 'SURGE_NOT_ALLOWED')).toHaveLength(1);
});

it('keeps the count that somebody else sets meanwhile', async () => {
  const world = makeWorld();
  const id = await untilRaised(world);
  world.kube.scale(world.ledger, 3);
  expect((await world.settle(id)).status).toBe('succeeded');
  expect(outcome(world)).toEqual({ ...UNHARMED, replicas: 3 });
});

it('keeps the first pod, and names the second, if that cannot start', async () => {
  const world = makeWorld();
  world.kube.startFailure = ({ name }) => (name === 'ledger' ? 'ImagePullBackOff' : undefined);
  const { status, problem } = await world.roll({ ...intent, rollout: { ...intent.rollout, retries: 0 } });
  expect({ status, ...outcome(world) }).toEqual({ status: 'halted', ...UNHARMED });
  expect(problem.message).toContain('ImagePullBackOff');
});

it('waits for the second pod also when evictions are not paced', async () => {
  const world = makeWorld();
  world.kube.startFailure = ({ name }) => (name === 'ledger' ? 'ImagePullBackOff' : undefined);
  const { status } = await world.roll({ ...intent, rollout: { ...intent.rollout, retries: 0, workloadTimeout: '0s' } });
  expect({ status, ...outcome(world) }).toEqual({ status: 'halted', ...UNHARMED });
});

it('passes a second replica that it could not take back to the next upgrade', async () => {
  const world = makeWorld();
  const first = await untilRaised(world);
  world.kube.denied.add('patch deployments');
  await world.command(first, 'abort');
  expect((await world.settle(first)).status).toBe('aborted');
  world.kube.denied.clear();
  // The first upgrade does not get to look again before the second has the cluster.
  world.store.rows.get(first).stream.wakeAt = world.now + 10 * 60_000;
  expect((await world.roll(intent)).status).toBe('succeeded');
  expect(outcome(world)).toEqual(UNHARMED);
});

it.each(['finishes its node', 'is aborted'])(
  'has no gap and one replica when it %s, with a crash at any point',
  async (how) => {
    await crashAtEveryPoint(makeWorld, async (world) => {
      const id = await untilRaised(world);
      if (how === 'is aborted') {
        await world.command(id, 'abort');
        await world.settle(id);
      } else {
        await world.runUntil(() => world.record.disruptions.length > 0);
        await world.runFor('1m');
      }
      expect({ hadGap: world.hadGap, replicas: world.ledger.replicas, labels: world.ledger.labels }).toEqual({
        hadGap: false,
        replicas: 1,
        labels: {},
      });
    });
  },
);

it('takes back a second replica that was added just as the drain ran out of time', async () => {
  const world = makeWorld();
  const id = await world.submit(intent);
  await world.runUntil(() => world.record.calls('cordon').length > 0);
  world.lagMs = 16 * 60_000;
  await world.step();
  world.lagMs = 30_000;
  expect(await world.eventTypes(id)).toEqual(expect.arrayContaining(['ReplicaAdded', 'DrainBlocked']));
  expect((await world.settle(id)).status).toBe('succeeded');
  expect(outcome(world)).toEqual(UNHARMED);
});

import { expect, it } from '@jest/globals';
import { kubeletVersionOf } from '../../../src/simulator/ibm/catalogue.js';
import { badGateway } from '../../../src/simulator/simulator.js';
import { addCluster, brokenPromises, ORIGIN, PATCH, World } from '../../support/world.js';

const MINUTE = 60_000;
const says = (verdict) => ({ status: 200, headers: {}, body: JSON.stringify({ verdict }) });

/** Builds a world with four outdated workers in one zone, and a hook that answers with `world.answer`. */
function setUp() {
  const hook = { name: 'storage', url: `${ORIGIN}/hook`, secret: { env: 'KEY' }, deadline: '10m' };
  const world = new World({ fleet: false, lagMs: 5000, env: { KEY: 'a-key-for-the-test' }, config: { hooks: [hook] } });
  const iks = addCluster(world.sim, 'big', ['a'], 4);
  world.answer = () => says('go');
  world.provider = (_request, serve) => serve();
  world.sim.fault = (request, serve) =>
    request.path === '/hook' ? world.answer(JSON.parse(request.body)) : world.provider(request, serve);
  return { world, iks };
}

function updateByHand(iks, worker) {
  worker.actual = worker.desired = iks.newestWorker();
  const { metadata, nodeInfo } = iks.kube.nodes.get(worker.ip);
  metadata.labels['ibm-cloud.kubernetes.io/worker-version'] = worker.actual;
  iks.kube.change(worker.ip, { nodeInfo: { ...nodeInfo, kubeletVersion: kubeletVersionOf(worker.actual) } });
}

const ONE_BY_ONE = { cluster: 'big', change: PATCH };
const IN_PAIRS = { ...ONE_BY_ONE, rollout: { maxUnavailable: 2 } };

it("halts on a hook's one fail for a node that would run in parallel, after finishing the node in flight", async () => {
  const { world, iks } = setUp();
  const second = iks.workers[1].id;
  let failures = 1;
  world.answer = ({ type, data }) =>
    says(type === 'before-drain' && data.step.name === second && failures-- > 0 ? 'fail' : 'go');
  const { id, ...halted } = await world.roll(IN_PAIRS);
  expect(halted).toMatchObject({ status: 'halted', problem: { code: 'HOOK_FAILED' }, progress: { done: 1 } });
  expect(world.record.disruptions).toHaveLength(1);

  await world.command(id, 'retry');
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded', progress: { done: 4 } });
  expect(brokenPromises(world.record, 2)).toEqual([]);
});

it('plans again before it starts a node in parallel', async () => {
  const { world, iks } = setUp();
  const [first, second] = iks.workers.map(({ id }) => id);
  world.answer = ({ data }) => says(data.step.name === first ? 'go' : 'wait');
  const id = await world.submit(IN_PAIRS);
  await world.runUntil(() => world.record.calls('replaceWorker').length === 1);
  updateByHand(iks, iks.workers[1]);
  world.answer = () => says('go');
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded', progress: { done: 3, total: 3 } });
  const started = (await world.store.events(id)).filter(({ type }) => type === 'StepStarted');
  expect(started.map(({ data }) => data.step.name)).not.toContain(second);
});

it("does not renew a hook's deadline when the provider fails in between", async () => {
  const { world } = setUp();
  const start = world.now;
  world.answer = () => says('wait');
  world.provider = (_request, serve) => (Math.floor((world.now - start) / MINUTE) % 4 >= 2 ? badGateway() : serve());
  const id = await world.submit(ONE_BY_ONE);
  expect((await world.settle(id, '14m')).problem).toMatchObject({ code: 'HOOK_TIMEOUT' });
  const reasons = (await world.store.events(id)).map(({ data }) => data.reason);
  expect(reasons).toContain('PROVIDER_UNREACHABLE');
});

it('gives a node that is out its full time, however long the provider was down before', async () => {
  const { world, iks } = setUp();
  const id = await world.submit({ ...ONE_BY_ONE, rollout: { nodeTimeout: '20m' } });
  iks.kube.change(iks.workers[3].ip, { ready: false });
  updateByHand(iks, iks.workers[3]);
  world.provider = badGateway;
  await world.runFor('15m');
  world.provider = (_request, serve) => serve();
  await world.runFor('15m');
  expect(await world.get(id)).toMatchObject({ status: 'waiting', waitingOn: { reason: 'NODE_OUT' } });
  expect((await world.settle(id, '10m')).problem).toMatchObject({ code: 'NODE_OUT' });
});

it('warns of a timeout that is shorter than a node takes, and does not shorten the forecast for it', async () => {
  const { world } = setUp();
  const [usual, hurried] = [
    await world.plan(ONE_BY_ONE),
    await world.plan({ ...ONE_BY_ONE, rollout: { nodeTimeout: '1m' } }),
  ];
  const warningsOf = ({ findings }) => findings.filter(({ code }) => code === 'TIMEOUT_TOO_SHORT');
  expect(warningsOf(usual)).toEqual([]);
  expect(warningsOf(hurried)).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(/should take 15m .* rollout.nodeTimeout allows it 1m/) },
  ]);
  expect(hurried.estimate.seconds).toBe(usual.estimate.seconds);
});

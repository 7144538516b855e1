import { createHmac } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { TransportError } from '../../../src/platform/transport.js';
import { addCluster, ADMIN, brokenPromises, ORIGIN, PATCH, World } from '../../support/world.js';
import { MINUTE, putFreeze } from '../../support/calendar.js';
import { namesIn } from '../../support/rke2.js';

const EDGE = { cluster: 'iks-vpc', change: PATCH, pools: ['edge'] };
const SECRET = 'a-key-for-the-test';
const HOOK = { name: 'storage', url: `${ORIGIN}/hook`, secret: { env: 'HOOK_SECRET' }, deadline: '5m' };
const says = (verdict, message) => ({ status: 200, headers: {}, body: JSON.stringify({ verdict, message }) });

/** Builds a world whose hook answers with `world.answer` and records its calls in `world.calls`. */
function hooked(hook = {}, secret = SECRET) {
  const world = new World({ env: { HOOK_SECRET: secret }, config: { hooks: [{ ...HOOK, ...hook }] } });
  world.lagMs = 5000;
  world.calls = [];
  world.answer = () => says('go');
  world.sim.fault = (request, serve) => {
    if (request.path !== '/hook') return serve();
    const call = { ...request, ...JSON.parse(request.body), writes: world.record.writes.length };
    world.calls.push(call);
    return world.answer(call);
  };
  return world;
}

it.each([SECRET, `whsec_${btoa(SECRET)}`])(
  'asks before each drain and after each proof, signed with %s',
  async (secret) => {
    const world = hooked({}, secret);
    const { id, status, nodes } = await world.roll({ ...EDGE, ticket: 'CHG-1' });
    expect({ status, writesBeforeHook: world.calls[0].writes }).toEqual({ status: 'succeeded', writesBeforeHook: 0 });
    expect([...new Set(world.calls.map(({ type, data }) => `${type} ${data.nodes[0].id}`))]).toEqual(
      nodes.flatMap(({ name, replacedBy }) => [`before-drain ${name}`, `after-proof ${replacedBy}`]),
    );
    for (const { headers, body, data } of world.calls) {
      const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
      expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', SECRET).update(signed).digest('base64')}`);
      expect(data).toMatchObject({ upgrade: { id, ticket: 'CHG-1' }, cluster: { name: 'iks-vpc' } });
    }
  },
);

it('asks only for its clusters and its moments', async () => {
  const [other, late] = [hooked({ clusters: ['prod-*'] }), hooked({ when: ['after-proof'] })];
  for (const world of [other, late]) await world.roll(EDGE);
  expect({ otherCalls: other.calls, lateCallTypes: [...new Set(late.calls.map(({ type }) => type))] }).toEqual({
    otherCalls: [],
    lateCallTypes: ['after-proof'],
  });
});

it('waits while it says wait, with one event and a deadline for each moment', async () => {
  const world = hooked();
  const firstAsked = new Map();
  world.answer = ({ type, data }) => {
    const key = type + data.step.name;
    firstAsked.set(key, firstAsked.get(key) ?? world.now);
    return says(world.now < firstAsked.get(key) + 4 * MINUTE ? 'wait' : 'go', `Resyncing at ${world.now}`);
  };
  const id = await world.submit(EDGE);
  await world.runFor('3m');
  expect({
    waitingOn: (await world.get(id)).waitingOn,
    writes: world.record.writes,
    events: await world.eventTypes(id),
  }).toEqual({
    waitingOn: { reason: 'HOOK', message: expect.stringMatching(/^Hook storage said wait .*: Resyncing/), until: null },
    writes: [],
    events: ['UpgradeSubmitted', 'WaitChanged'],
  });
  expect({ status: (await world.settle(id)).status, brokenPromises: brokenPromises(world.record) }).toEqual({
    status: 'succeeded',
    brokenPromises: [],
  });
});

it.each([
  ['an error', () => ({ ...says('go'), status: 503 }), 'HTTP 503'],
  ['a page', () => ({ status: 200, headers: {}, body: '<html>Sign in</html>' }), 'not JSON with a "verdict"'],
  [
    'no answer',
    () => {
      throw new TransportError('connect ECONNREFUSED', false);
    },
    'ECONNREFUSED',
  ],
])('takes %s as wait, and halts at a deadline that a restart does not renew', async (_title, answer, cause) => {
  const world = hooked();
  world.answer = answer;
  const id = await world.submit(EDGE);
  await world.runFor('4m');
  expect((await world.get(id)).status).toBe('waiting');
  world.restart();
  expect({ problem: (await world.settle(id, '2m')).problem, writes: world.record.writes }).toMatchObject({
    problem: { code: 'HOOK_TIMEOUT', message: expect.stringContaining(cause) },
    writes: [],
  });
});

it.each([
  ['before-drain', 'fail', 'HOOK_FAILED', 0],
  ['after-proof', 'fail', 'HOOK_FAILED', 1],
  ['after-proof', 'wait', 'HOOK_TIMEOUT', 1],
])('halts on %s %s, and a retry asks again', async (moment, verdict, code, disrupted) => {
  const world = hooked({ when: [moment] });
  world.answer = () => says(verdict, `Quorum\0lost ${SECRET}`);
  const { id, problem } = await world.roll(EDGE);
  expect({ problem, disruptions: world.record.disruptions.length }).toMatchObject({
    problem: { code, message: expect.stringContaining('Quorum lost [secret]') },
    disruptions: disrupted,
  });
  const retriedAt = world.now;
  world.answer = () => says(world.now < retriedAt + MINUTE ? 'wait' : 'go');
  await world.command(id, 'retry');
  expect({ status: (await world.settle(id)).status, brokenPromises: brokenPromises(world.record) }).toEqual({
    status: 'succeeded',
    brokenPromises: [],
  });
});

it('gives a hook its whole deadline after the proof, however long the workloads took before it', async () => {
  const world = hooked({ when: ['after-proof'] });
  world.lagMs = 20_000;
  world.answer = () => says(world.now < Date.parse(world.calls[0].timestamp) + 4 * MINUTE ? 'wait' : 'go');
  const id = await world.submit(EDGE);
  const { kube } = world.sim.ibm.cluster('iks-vpc');
  kube.startFailure = () => 'ImagePullBackOff';
  await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'WORKLOADS');
  await world.runFor('6m');
  kube.mendStarts();
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
});

it('keeps the deadline of one node while others start beside it', async () => {
  const world = hooked({ when: ['after-proof'], deadline: '30m' });
  world.lagMs = 20_000;
  addCluster(world.sim, 'wide', ['a'], 8);
  world.answer = ({ data }) => says(data.step.name === world.calls[0].data.step.name ? 'wait' : 'go');
  const id = await world.submit({ cluster: 'wide', change: PATCH, rollout: { maxUnavailable: 2 } });
  await world.settle(id);
  const events = await world.store.events(id);
  const [askedAt, failed] = [Date.parse(world.calls[0].timestamp), events.find(({ type }) => type === 'StepFailed')];
  expect({
    code: failed.data.problem.code,
    minutes: Math.round((Date.parse(failed.at) - askedAt) / MINUTE),
    othersStarted: events.some(({ type, at }) => type === 'StepStarted' && Date.parse(at) > askedAt + 5 * MINUTE),
  }).toEqual({ code: 'HOOK_TIMEOUT', minutes: 30, othersStarted: true });
});

it('names the node that the clean-up after an abort would drain', async () => {
  const world = hooked({ when: ['before-drain'] });
  const cluster = world.sim.rancher.cluster('rke2-vsphere');
  const [node] = namesIn(cluster, 'workers');
  cluster.kube.deploy({ name: 'pinned', replicas: 1, on: [node], budget: { minAvailable: 1 } });
  const rollout = { drainTimeout: '2m', retries: 0 };
  const { id } = await world.roll({ cluster: 'rke2-vsphere', change: { type: 'recycle', nodes: [node] }, rollout });
  world.answer = () => says('wait');
  await world.command(id, 'abort');
  await world.runUntil(async () => (await world.get(id)).waitingOn?.reason === 'HOOK');
  const { step, nodes } = world.calls.at(-1).data;
  expect({ step: step.kind, message: (await world.get(id)).waitingOn.message }).toEqual({
    step: 'restore',
    message: `Hook storage said wait before the drain of ${nodes[0].name}. Then it is aborted.`,
  });
});

it('starts nothing when a freeze was made while the hook was thinking', async () => {
  const world = hooked();
  world.answer = () => putFreeze(world, 'stop').then(() => says('go'));
  const id = await world.submit(EDGE);
  await world.runFor('10m');
  expect({ waitingOn: (await world.get(id)).waitingOn.reason, writes: world.record.writes }).toEqual({
    waitingOn: 'FREEZE',
    writes: [],
  });
});

it.each([
  [{ url: 'http://hooks.invalid/check' }, 'hooks.0.url: The value must be https'],
  [{ secret: 'in-the-clear' }, 'never holds one'],
  [{ secret: { env: 'UNSET' } }, 'UNSET, which is empty or not set'],
  [{ when: ['before-drian'] }, 'Did you mean "before-drain"?'],
  [{ timeout: '5m' }, 'limit of 20s'],
])('stops at start-up on %j', (hook, message) => {
  expect(() => hooked(hook)).toThrow(message);
});

it('has the doctor name a pattern that matches no cluster', async () => {
  const { checks } = await hooked({ clusters: ['iks-*', 'prdo-*'] }).core.diagnostics.run(ADMIN);
  expect(checks.filter(({ name }) => name === 'hook storage')).toMatchObject([
    { status: 'warning', message: expect.stringContaining('"prdo-*"') },
  ]);
});

it('takes no hook from an intent', () => {
  expect(() => hooked().plan({ ...EDGE, hooks: [HOOK] })).toThrow('Unknown field "hooks"');
});

it.each([
  { type: 'image', image: '/dc1/vm/ubuntu-24.04' },
  { type: 'kubelet-args', set: { 'max-pods': '200' } },
  { type: 'node-metadata', labels: { set: { tier: 'web' } } },
])('names each RKE2 node before it is disrupted for $type', async (change) => {
  const world = hooked({ when: ['before-drain'] });
  const asked = [];
  world.answer = ({ data }) => (
    asked.push({ node: data.nodes[0]?.kubernetesName, disruptionsSoFar: world.record.disruptions.length }),
    says('go')
  );
  await world.roll({ cluster: 'rke2-vsphere', pools: ['workers'], change });
  expect(world.record.disruptions).toHaveLength(3);
  expect(asked).toEqual(
    expect.arrayContaining(world.record.disruptions.map(({ node }, index) => ({ node, disruptionsSoFar: index }))),
  );
});

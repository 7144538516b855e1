import { describe, expect, it } from '@jest/globals';
import { RequestBudget } from '../../../src/providers/ibm/client/request-budget.js';
import { badGateway } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';
import { BusyWorld } from '../../support/busy-world.js';
import { addCluster, brokenPromises, PATCH, version, World } from '../../support/world.js';

/** Records the times and paths of all requests to the IKS API from now on. */
function listen(world, answer = (_request, serve) => serve()) {
  const requests = [];
  world.sim.fault = (request, serve) => {
    if (!request.path.startsWith('/global/')) return serve();
    requests.push({ at: world.now, path: request.path });
    return answer(request, serve);
  };
  return requests;
}

function submitFleet(world, size, fields = {}) {
  const clusters = Array.from({ length: size }, (_, index) => addCluster(world.sim, `c${index}`, ['a', 'b']));
  const submit = async ({ name }) => ({ name, id: await world.submit({ cluster: name, change: PATCH, ...fields }) });
  return world.during(Promise.all(clusters.map(submit)));
}

describe('one cluster', () => {
  it.each(['iks-vpc', 'roks-vpc', 'three'])(
    'costs at most 15 requests a node, and loses no time by that: %s',
    async (cluster) => {
      const world = new World();
      addCluster(world.sim, 'three');
      const requests = listen(world);
      await world.roll({ cluster, change: PATCH });
      const nodes = world.record.disruptions;
      const readyToCordonMs = nodes.slice(1).map(({ cordonedAt }, index) => cordonedAt - nodes[index].at - 360_000);
      expect(requests.length / nodes.length).toBeLessThanOrEqual(15);
      expect(Math.max(...readyToCordonMs)).toBeLessThan(1000);
    },
  );

  it('is asked for its own record alone while the control plane updates', async () => {
    const world = new World();
    await world.submit({ cluster: 'iks-vpc', change: version('1.34') });
    await world.runFor('1m');
    const requests = listen(world);
    await world.runFor('8m');
    expect([...new Set(requests.map(({ path }) => path))]).toEqual(['/global/v2/getCluster']);
  });

  it('halts within 75 s of a failed build, which no Node shows', async () => {
    const world = new World();
    const cluster = world.sim.ibm.cluster('iks-vpc');
    cluster.workerFates.push('provision_failed');
    const id = await world.submit({ cluster: 'iks-vpc', change: PATCH });
    await world.runUntil(() => cluster.workers.some(({ state }) => state === 'provision_failed'));
    expect((await world.settle(id, '75s')).problem.code).toBe('NODE_FAILED');
  });

  it('does not fetch the kubeconfig at every look while Kubernetes is out of reach, and goes on afterwards', async () => {
    const world = new World();
    const { kube } = world.sim.ibm.cluster('iks-vpc');
    const id = await world.submit({ cluster: 'iks-vpc', change: PATCH, pools: ['edge'] });
    await world.runUntil(() => world.record.disruptions.length === 1);
    kube.reachable = false;
    await world.runFor('2m');
    const requests = listen(world);
    await world.runFor('5m');
    expect(requests.filter(({ path }) => path.endsWith('/getKubeconfig')).length).toBeLessThanOrEqual(10);
    kube.reachable = true;
    expect((await world.settle(id)).status).toBe('succeeded');
  });
});

describe('several processes', () => {
  it('share what they read, so a second worker costs only its own kubeconfig and list of versions', async () => {
    const counts = [];
    for (const workers of [1, 2]) {
      const world = new BusyWorld({ workers, latencyMs: 0 });
      const [{ id }] = await submitFleet(world, 1);
      expect((await world.settle(id)).status).toBe('succeeded');
      counts.push(world.sim.ibm.requests);
    }
    expect(counts[1] - counts[0]).toBeLessThanOrEqual(3);
  });

  it.each([
    ['cordons on the records that its plan has just read', PATCH, []],
    ['reads them again before it writes to IBM', version('1.34'), ['getCluster', 'getWorkers', 'getWorkerPools']],
  ])('while the budget is tight, a start %s', async (_name, change, reads) => {
    const world = new World();
    await world.store.book('ibm', world.now + 1000, 0, Infinity);
    await world.submit({ cluster: 'iks-vpc', change });
    const requests = listen(world);
    await world.runUntil(() => world.record.writes.length > 0);
    expect(requests.flatMap(({ path }) => /get\w+$/.exec(path) ?? [])).toEqual(reads);
  });

  it('take new turns after being held up, and do not send what is overdue at once', async () => {
    const world = new BusyWorld();
    const budget = new RequestBudget({ store: world.store, clock: world.clock });
    const sentAt = [];
    const sending = Array.from({ length: 260 }, () => budget.take().then(() => sentAt.push(world.now)));
    await world.runFor(200);
    world.now += 2000;
    await world.during(Promise.all(sending));
    const inTenSecondsFrom = (from) => sentAt.filter((at) => at >= from && at < from + 10_000).length;
    expect(Math.max(...sentAt.map(inTenSecondsFrom))).toBeLessThanOrEqual(195);
  });

  it('fail no step for having to queue after a long outage', async () => {
    const world = new World({ lagMs: 2000 });
    const id = await world.submit({ cluster: 'iks-vpc', change: PATCH, pools: ['edge'] });
    await world.runUntil(() => world.record.disruptions.length === 1);
    world.now += 3 * 3_600_000;
    world.restart();
    await world.store.book('ibm', world.now + 300_000, 0, Infinity);
    await world.runFor('4m');
    expect((await world.get(id)).waitingOn.reason).toBe('PROVIDER_THROTTLED');
    expect((await world.settle(id)).status).toBe('succeeded');
  });
});

describe('a fleet', () => {
  it('rolls on two workers with no 429, and no write that missed its deadline', async () => {
    const world = new BusyWorld({ workers: 2 });
    const upgrades = await submitFleet(world, 60, { notBefore: new Date(world.now + 30_000).toISOString() });
    await world.runFor('15m');
    for (const { id } of upgrades) {
      expect((await world.get(id)).status).toBe('succeeded');
      expect((await world.eventTypes(id)).filter((type) => type === 'WriteRecorded')).toHaveLength(2);
    }
    expect({ throttled: world.sim.ibm.throttled, brokenPromises: brokenPromises(world.record) }).toEqual({
      throttled: 0,
      brokenPromises: [],
    });
  });

  it('stops every process for as long as Retry-After says', async () => {
    const world = new BusyWorld({ workers: 2, latencyMs: 0 });
    await submitFleet(world, 4);
    await world.runFor('1m');
    let refusedAt;
    const requests = listen(world, (_request, serve) => {
      if (refusedAt) return serve();
      refusedAt = world.now;
      return json(429, {}, { 'retry-after': '90' });
    });
    await world.runFor('4m');
    expect(requests.find(({ at }) => at > refusedAt).at - refusedAt).toBeGreaterThanOrEqual(90_000);
  });

  it('keeps the budget for the clusters that answer while IBM fails for many others', async () => {
    const world = new BusyWorld();
    await submitFleet(world, 150);
    await world.runUntil(() => world.record.disruptions.length === 150);
    const healthy = addCluster(world.sim, 'healthy', ['a', 'b']);
    const isOfAnother = ({ query }) => ![null, healthy.id].includes(query.get('cluster'));
    const requests = listen(world, (request, serve) => (isOfAnother(request) ? badGateway() : serve()));
    await world.runFor('7m');
    const [startedAt, before] = [world.now, requests.length];
    const id = await world.during(world.submit({ cluster: 'healthy', change: PATCH }));

    expect((await world.settle(id, '14m')).status).toBe('succeeded');
    const perSecond = (requests.length - before) / ((world.now - startedAt) / 1000);
    expect(perSecond).toBeLessThan(15);
  });
});

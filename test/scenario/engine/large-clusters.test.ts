import { describe, expect, it } from '@jest/globals';
import { addCluster, brokenPromises, PATCH, World } from '../../support/world.js';

function setUp(perZone, zones = ['a']) {
  const world = new World({ fleet: false, lagMs: 10_000 });
  const iks = addCluster(world.sim, 'big', zones, perZone);
  iks.kube.undeploy(iks.kube.workloads[0]);
  return { world, iks };
}
const intent = (maxUnavailable) => ({ cluster: 'big', change: PATCH, rollout: { maxUnavailable } });

describe('maxUnavailable as a percentage', () => {
  it.each([
    { given: '39%', atOnce: 3 },
    { given: '5%', atOnce: 1 },
  ])('takes $atOnce of 10 nodes at once for $given, and forecasts that', async ({ given, atOnce }) => {
    const { world, iks } = setUp(5, ['a', 'b']);
    // IBM then lists an old worker beside its replacement, which must not make the pool seem larger.
    iks.overlap = true;
    const { seconds } = (await world.plan(intent(atOnce))).estimate;
    expect((await world.plan(intent(given))).estimate.seconds).toBe(seconds);
    const id = await world.submit(intent(given));
    expect((await world.get(id)).estimate.seconds).toBe(seconds);
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(world.record.peakOut.get('big')).toBe(atOnce);
    expect(brokenPromises(world.record, atOnce)).toEqual([]);
  });

  it('counts the whole pool, also where few of its nodes are outdated', async () => {
    const { world, iks } = setUp(10);
    for (const worker of iks.workers.slice(4)) worker.actual = worker.desired = iks.newestWorker();
    const { seconds } = (await world.plan(intent(4))).estimate;
    expect((await world.plan(intent('40%'))).estimate.seconds).toBe(seconds);
    await world.roll(intent('40%'));
    expect(world.record.peakOut.get('big')).toBe(4);
  });

  it('follows a pool that has shrunk since the submission', async () => {
    const { world, iks } = setUp(10);
    const id = await world.submit(intent('40%'));
    iks.pools[0].perZone = 6;
    for (const worker of iks.workers.slice(6)) iks.removeWorker(worker);
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(world.record.peakOut.get('big')).toBe(2);
  });

  it.each(['0%', '101%', '2.5%', '10', 'ten', 2.5, true])('refuses %j', async (given) => {
    await expect(async () => setUp(1).world.plan(intent(given))).rejects.toThrow(
      /^rollout\.maxUnavailable: Must be a whole number/,
    );
  });
});

describe('steps in parallel', () => {
  it('starts all that it may in two reconciles', async () => {
    const { world, iks } = setUp(20);
    await world.submit(intent('50%'));
    await world.runUntil(() => iks.kube.countOut() > 0);
    await world.step();
    expect(iks.kube.countOut()).toBe(10);
  });

  it('leaves an app a Ready pod when all its nodes are drained at once', async () => {
    const { world, iks } = setUp(6);
    iks.kube.deploy({ name: 'api', replicas: 3, on: iks.workers.slice(1, 4).map(({ ip }) => ip) });
    expect((await world.roll(intent(4))).status).toBe('succeeded');
    expect(world.record.outages).toEqual([]);
  });

  it('sends a write in time although the other steps are slow to read', async () => {
    const { world } = setUp(20);
    world.sim.fault = ({ path }, serve) => {
      if (path.endsWith('/pods')) world.now += 1000;
      return serve();
    };
    const id = await world.submit(intent('100%'));
    expect((await world.settle(id)).status).toBe('succeeded');
    const settled = (await world.store.events(id)).filter(({ type }) => type === 'WriteSettled');
    expect(settled.map(({ data }) => data.outcome.is)).toEqual(Array(20).fill('accepted'));
  });
});

describe('a cluster of 100 nodes or more', () => {
  /** Two of 110 nodes are outdated. `reads` has each request for all the Nodes, and `stalls` empties every watch. */
  function setUpLarge({ stalls = false } = {}) {
    const { world, iks } = setUp(110);
    for (const worker of iks.workers.slice(2)) worker.actual = worker.desired = iks.newestWorker();
    const reads = [];
    world.lagMs = 5000;
    world.sim.fault = ({ path, query }, serve) => {
      if (path.endsWith('/nodes') && !query.has('fieldSelector')) reads.push(query.has('watch') ? 'watch' : 'list');
      return stalls && query.has('watch') ? { status: 200, headers: {}, body: '' } : serve();
    };
    const count = (verb) => reads.filter((read) => read === verb).length;
    return { world, iks, count };
  }

  it('is watched, and seldom listed', async () => {
    const { world, count } = setUpLarge();
    expect((await world.roll(intent(1))).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
    expect(count('list')).toBeLessThan(count('watch') / 3);
  });

  it('is rolled by a user who may not watch', async () => {
    const { world, iks } = setUpLarge();
    iks.kube.denied.add('watch nodes');
    expect((await world.roll(intent(1))).status).toBe('succeeded');
  });

  it('disrupts no node on the word of a watch that has missed another going down', async () => {
    const { world, iks } = setUpLarge({ stalls: true });
    const [{ ip }] = iks.workers;
    iks.kube.podStopMs = 20_000;
    iks.kube.deploy({ name: 'app', replicas: 1, on: [ip] });
    const id = await world.submit(intent(1));
    await world.runUntil(() => world.record.calls('evict').length > 0);
    await world.step();
    iks.kube.change(iks.workers[50].ip, { ready: false });
    await world.runFor('2m');
    expect({ waitsFor: (await world.get(id)).waitingOn.reason, disruptions: world.record.disruptions }).toEqual({
      waitsFor: 'NODE_OUT',
      disruptions: [],
    });
  });
});

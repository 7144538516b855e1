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

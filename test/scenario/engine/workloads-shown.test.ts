import { describe, expect, it } from '@jest/globals';
import { renderUpgrade } from '../../../src/cli/render.js';
import { noticeOf } from '../../../src/notifications/notice.js';
import { HealthService } from '../../../src/upgrades/health.service.js';
import { addCluster, ADMIN, PATCH, World } from '../../support/world.js';

const INTENT = { cluster: 'shop', change: PATCH };

/** The app has a pod on every node and no two on one, so each evicted pod has to wait for the new node. */
function shop() {
  const world = new World({ fleet: false, lagMs: 5000 });
  const { kube } = addCluster(world.sim, 'shop');
  kube.deploy({ name: 'db', antiAffinity: true });
  return { world, kube };
}

describe('what people see of workloads', () => {
  it('shows the wait and then the halt in the status, and the halt in a notification', async () => {
    const { world, kube } = shop();
    kube.startFailure = ({ name }) => (name === 'db' ? 'ImagePullBackOff' : undefined);
    const id = await world.submit(INTENT);
    await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'WORKLOADS');
    expect(renderUpgrade(await world.get(id)).join('\n')).toMatch(/Waiting for workloads.*default\/db.*Waits until/);

    const status = renderUpgrade(await world.settle(id)).join('\n');

    expect(status).toMatch(/Halted WORKLOADS_UNHEALTHY\n.*default\/db.*ImagePullBackOff/);
    expect(status).toMatch(/drover skip \S+\n +Accepts the workloads as they are/);
    const events = await world.store.events(id);
    const halted = events.find(({ type }) => type === 'UpgradeHalted');
    expect(noticeOf(halted, events[0]).data).toMatchObject({
      problem: { code: 'WORKLOADS_UNHEALTHY' },
      message: expect.stringMatching(/default\/db.*ImagePullBackOff/),
    });
  });

  it("gives the pods' present reasons while it waits and while it is halted, and none otherwise", async () => {
    const { world, kube } = shop();
    const { repository, clusters, gates } = world.core;
    const health = () => new HealthService(repository, clusters, gates).of(id, ADMIN);
    const failing = (reason) => ({
      workloads: [{ name: 'Deployment default/db', message: expect.stringContaining(`is not Ready (${reason}`) }],
      workloadsProblem: null,
      checks: [],
    });
    kube.startFailure = ({ name }) => (name === 'db' ? 'ImagePullBackOff' : undefined);
    const id = await world.submit(INTENT);
    const queued = await health();
    await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'WORKLOADS');
    await world.runFor('5m');
    const waiting = await health();
    await world.settle(id);
    const halted = await health();
    await world.command(id, 'abort');
    await world.runFor('5m');

    const nothing = { workloads: [], workloadsProblem: null, checks: [] };
    expect({ queued, waiting, halted, aborted: await health() }).toEqual({
      queued: nothing,
      waiting: failing('ImagePullBackOff'),
      halted: failing('ImagePullBackOff'),
      aborted: nothing,
    });
  });

  it('forecasts the time that workloads take to recover', async () => {
    const { world, kube } = shop();
    kube.undeploy(kube.workloads[0]);
    kube.podStartMs = 240_000;
    const id = await world.submit(INTENT);
    await world.runUntil(async () => (await world.get(id)).progress.done === 1);
    const [{ estimate }, from] = [await world.get(id), world.now];

    await world.settle(id);

    expect(estimate.seconds / ((world.now - from) / 1000)).toBeCloseTo(1, 1);
  });
});

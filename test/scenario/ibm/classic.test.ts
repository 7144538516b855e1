import { describe, expect, it } from '@jest/globals';
import { badGateway, lostAnswer } from '../../../src/simulator/simulator.js';
import { brokenPromises, crashAtEveryPoint, PATCH, version, World } from '../../support/world.js';

const cluster = 'classic';
const intent = { cluster, change: PATCH };

function setUp(spec = {}) {
  const world = new World({ fleet: false });
  const iks = world.sim.ibm.add({
    name: cluster,
    provider: 'classic',
    master: '1.33.12_1561',
    workers: '1.33.11_1558',
    pools: [{ name: 'default', zones: ['fra02', 'fra04'] }],
    ...spec,
  });
  const updates = () => world.record.calls('updateWorker');
  return { world, iks, updates, versions: () => [...new Set(iks.workers.map(({ actual }) => actual))] };
}

describe('a classic cluster', () => {
  it('gets a version in place, each worker once and schedulable afterwards', async () => {
    const { world, iks, updates, versions } = setUp();
    const ids = iks.workers.map(({ id }) => id);
    const upgrade = await world.roll({ cluster, change: version('1.34') });
    expect({ status: upgrade.status, versions: versions(), nodesOut: iks.kube.countOut() }).toEqual({
      status: 'succeeded',
      versions: ['1.34.8_1542'],
      nodesOut: 0,
    });
    expect(updates().map(({ target }) => target)).toEqual(ids);
    expect(upgrade.sourceChanges).toEqual([
      { resource: 'ibm_container_cluster.classic', attribute: 'kube_version', from: '1.33', to: '1.34' },
    ]);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('is patched by reload where an update would change the minor', async () => {
    const { world, updates, versions } = setUp({ master: '1.34.9_1544' });
    expect((await world.roll(intent)).status).toBe('succeeded');
    expect({ updates: updates(), reloads: world.record.calls('reloadWorker').length, versions: versions() }).toEqual({
      updates: [],
      reloads: 2,
      versions: ['1.33.12_1563'],
    });
  });

  it('does not count a stale Ready, also when only the fix pack changes', async () => {
    const { world, iks, updates } = setUp({ workers: '1.33.12_1560' });
    iks.reimaging.reportsEarly = true;
    expect((await world.roll(intent)).status).toBe('succeeded');
    expect(world.record.calls('uncordon')[0].at - updates()[0].at).toBeGreaterThan(250_000);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each([false, true])("keeps an operator's cordon across a restart (IBM lifts it: %s)", async (liftsCordon) => {
    const { world, iks, updates } = setUp({ pools: [{ name: 'default', zones: ['fra02'], perZone: 3 }] });
    iks.reimaging.liftsCordon = liftsCordon;
    const { ip } = iks.workers[0];
    iks.kube.cordonByHand(ip);
    const id = await world.submit(intent);
    await world.runUntil(() => updates().length === 1);
    world.restart();
    expect({ status: (await world.settle(id)).status, updates: updates().length }).toEqual({
      status: 'succeeded',
      updates: 3,
    });
    expect(iks.kube.nodes.get(ip).spec.unschedulable).toBe(true);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('halts at a failed reload, and asks again only on retry', async () => {
    const { world, iks, updates } = setUp();
    iks.workerFates.push('reloading_failed');
    const { id, problem } = await world.roll(intent);
    expect({ code: problem.code, updates: updates().length }).toEqual({ code: 'NODE_FAILED', updates: 1 });
    await world.command(id, 'retry');
    expect({ status: (await world.settle(id)).status, updates: updates().length }).toEqual({
      status: 'succeeded',
      updates: 3,
    });
    expect(world.record.peakOut.get(cluster)).toBe(1);
  });

  it('halts at the deadline of a worker that never comes back', async () => {
    const { world, iks, updates } = setUp();
    iks.workerFates.push('stuck');
    const { problem } = await world.roll({ ...intent, rollout: { nodeTimeout: '10m' } });
    expect({ code: problem.code, updates: updates().length }).toEqual({ code: 'NODE_TIMEOUT', updates: 1 });
  });

  it.each([
    ['was applied, and its answer lost', true],
    ['met a 502, and was not applied', false],
  ])('is reimaged once when an update %s', async (_, applied) => {
    const { world, iks, updates } = setUp();
    iks.lagMs = 60_000;
    world.sim.fault = ({ method }, serve) => {
      if (method !== 'PUT') return serve();
      world.sim.fault = undefined;
      if (!applied) return badGateway();
      serve();
      throw lostAnswer();
    };
    expect({ status: (await world.roll(intent)).status, updates: updates().length }).toEqual({
      status: 'succeeded',
      updates: 2,
    });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('goes on when a worker on an older minor comes back on the fix pack that it had', async () => {
    // IBM offers 1.34.9 for masters, and does not say that workers still get 1.34.8.
    const { world, versions } = setUp({ master: '1.35.9_1530', workers: '1.34.8_1542' });
    const upgrade = await world.roll(intent);
    expect({
      status: upgrade.status,
      versions: versions(),
      reloads: world.record.calls('reloadWorker').length,
    }).toEqual({ status: 'succeeded', versions: ['1.34.8_1542'], reloads: 2 });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('reimages no worker twice, whichever commit or call it crashes at', async () => {
    const uncertain = [];
    const makeWorld = () => Object.assign(setUp().world, { lagMs: 20_000 });
    const points = await crashAtEveryPoint(makeWorld, async (world) => {
      let upgrade = await world.roll(intent);
      // If a request was recorded but its outcome was not, a person must decide whether to send it again.
      if (upgrade.problem?.code === 'WRITE_UNCERTAIN') {
        uncertain.push(upgrade.id);
        await world.command(upgrade.id, 'retry');
        upgrade = await world.settle(upgrade.id);
      }
      expect({ status: upgrade.status, updates: world.record.calls('updateWorker').length }).toEqual({
        status: 'succeeded',
        updates: 2,
      });
      expect({
        brokenPromises: brokenPromises(world.record),
        nodesOut: world.sim.ibm.cluster(cluster).kube.countOut(),
      }).toEqual({ brokenPromises: [], nodesOut: 0 });
    });
    expect(points).toBeGreaterThan(30);
    // Each worker has one such crash point, between the commit and the call.
    expect(uncertain).toHaveLength(2);
  });
});

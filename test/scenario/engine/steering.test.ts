import { describe, expect, it } from '@jest/globals';
import { iso } from '../../../src/platform/clock.js';
import { json } from '../../../src/simulator/world.js';
import { ADMIN, brokenPromises, PATCH, version, World } from '../../support/world.js';

const intent = { cluster: 'iks-vpc', change: PATCH };

function setUp() {
  const world = new World({ lagMs: 5000 });
  const replaces = () => world.record.calls('replaceWorker').length;
  return {
    world,
    iks: world.sim.ibm.cluster('iks-vpc'),
    replaces,
    untilReplace: (count) => world.runUntil(() => replaces() === count),
  };
}

describe('steering', () => {
  it('pauses after the node in flight, asks IBM nothing for a week, and resumes', async () => {
    const { world, iks, replaces, untilReplace } = setUp();
    const id = await world.submit(intent);
    await untilReplace(1);
    expect((await world.command(id, 'pause')).status).toBe('running');
    expect(await world.settle(id)).toMatchObject({ status: 'paused', progress: { done: 1 } });
    const { requests } = world.sim.ibm;
    await world.runFor('7d');
    expect({ replaces: replaces(), nodesOut: iks.kube.countOut(), requests: world.sim.ibm.requests }).toEqual({
      replaces: 1,
      nodesOut: 0,
      requests,
    });
    await expect(world.command(id, 'retry')).rejects.toMatchObject({ kind: 'conflict' });
    await world.command(id, 'resume');
    expect({ status: (await world.settle(id)).status, replaces: replaces() }).toEqual({
      status: 'succeeded',
      replaces: 5,
    });
  });

  it('aborts in mid-drain by giving the node back, and after a replace by finishing it', async () => {
    const { world, iks, replaces, untilReplace } = setUp();
    const early = await world.submit(intent);
    await world.runUntil(() => world.record.calls('cordon').length > 0);
    await world.command(early, 'abort');
    expect({ status: (await world.settle(early)).status, replaces: replaces(), nodesOut: iks.kube.countOut() }).toEqual(
      { status: 'aborted', replaces: 0, nodesOut: 0 },
    );

    const late = await world.submit(intent);
    await untilReplace(1);
    await world.command(late, 'abort');
    expect({ status: (await world.settle(late)).status, replaces: replaces(), nodesOut: iks.kube.countOut() }).toEqual({
      status: 'aborted',
      replaces: 1,
      nodesOut: 0,
    });
  });

  it('does not lose an abort to a worker that stalled before its commit', async () => {
    const { world } = setUp();
    const id = await world.submit(intent);
    world.stallAt = (point) => (point === 'before commit' ? 60_000 : 0);
    await world.runUntil(() => world.stalled.length > 0);
    world.stallAt = () => 0;
    await world.command(id, 'abort');
    await world.runFor('1h');
    expect({ status: (await world.get(id)).status, stalled: world.stalled, writes: world.record.writes }).toEqual({
      status: 'aborted',
      stalled: [],
      writes: [],
    });
  });

  it('halts at the deadline, and finds the node done on retry if it has recovered', async () => {
    const { world, iks, replaces } = setUp();
    iks.workerFates.push('stuck');
    const { id, problem } = await world.roll(intent);
    expect({ code: problem.code, replaces: replaces() }).toEqual({ code: 'NODE_TIMEOUT', replaces: 1 });
    iks.heal(iks.workers.at(-1));
    await world.command(id, 'retry');
    expect({ status: (await world.settle(id)).status, replaces: replaces() }).toEqual({
      status: 'succeeded',
      replaces: 5,
    });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each(['provision_failed', 'deploy_failed'])('replaces a worker in %s again only on retry', async (fate) => {
    const { world, iks, replaces } = setUp();
    iks.workerFates.push(fate);
    const { id, problem } = await world.roll(intent);
    await world.runFor('1d');
    expect({ code: problem.code, replaces: replaces() }).toEqual({ code: 'NODE_FAILED', replaces: 1 });
    await world.command(id, 'retry');
    expect({ status: (await world.settle(id)).status, replaces: replaces() }).toEqual({
      status: 'succeeded',
      replaces: 6,
    });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('goes on past a skipped node that stays down, and ends partial', async () => {
    const { world, iks, replaces } = setUp();
    iks.workerFates.push('provision_failed');
    const { id } = await world.roll(intent);
    await world.command(id, 'skip');
    const { status, nodes } = await world.settle(id);
    expect({ status, replaces: replaces(), nodes: nodes.map((node) => node.status) }).toEqual({
      status: 'partial',
      replaces: 5,
      nodes: ['skipped', 'done', 'done', 'done', 'done'],
    });
  });

  it('retries a refused request with backoff, then gives the node back and halts', async () => {
    const { world, iks } = setUp();
    world.lagMs = 1;
    const tries = [];
    world.sim.fault = ({ path }, serve) =>
      path.endsWith('replaceWorker')
        ? (tries.push(world.now), json(400, { code: 'E9999', description: 'No.' }))
        : serve();
    const { problem } = await world.roll({ ...intent, rollout: { retries: 2 } });
    expect({ code: problem.code, tries: tries.length, nodesOut: iks.kube.countOut() }).toEqual({
      code: 'REQUEST_REFUSED',
      tries: 3,
      nodesOut: 0,
    });
    expect(tries[2] - tries[1]).toBeGreaterThan(tries[1] - tries[0]);
  });
});

describe('one at a time', () => {
  it('keeps the slot past an abort while IBM still shows the old worker as healthy', async () => {
    const { world, iks, replaces } = setUp();
    iks.lagMs = 30 * 60_000;
    const { id } = await world.roll({ ...intent, rollout: { nodeTimeout: '5m' } });
    await world.command(id, 'abort');
    const next = await world.submit({ ...intent, pools: ['edge'] });
    await world.runFor('20m');
    expect({ replaces: replaces(), waitingOn: (await world.get(next)).waitingOn.reason }).toEqual({
      replaces: 1,
      waitingOn: 'NODE_OUT',
    });
    expect((await world.settle(next)).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('updates the control plane past a slot whose node it will take first', async () => {
    const { world, iks } = setUp();
    world.sim.fault = ({ path }, serve) => (path.endsWith('replaceWorker') ? json(500, {}) : serve());
    const { id } = await world.roll({ ...intent, pools: ['edge'], rollout: { nodeTimeout: '5m' } });
    await world.command(id, 'abort');
    world.sim.fault = undefined;
    expect((await world.roll({ ...intent, change: version('1.34') })).status).toBe('succeeded');
    expect({ firstDisrupted: world.record.disruptions[0].node, brokenPromises: brokenPromises(world.record) }).toEqual({
      firstDisrupted: iks.workers[3].id,
      brokenPromises: [],
    });
  });

  it('halts and names a node that somebody else took out', async () => {
    const { world, iks, replaces } = setUp();
    iks.kube.change(iks.workers[0].ip, { ready: false });
    // The node controller would do this after five minutes. Otherwise the lost pod uses up the budget for good.
    for (const pod of iks.kube.pods.filter(({ node }) => node === iks.workers[0].ip)) iks.kube.terminate(pod);
    const { id, problem } = await world.roll({ ...intent, pools: ['edge'] });
    expect({ code: problem.code, message: problem.message, replaces: replaces() }).toEqual({
      code: 'NODE_OUT',
      message: expect.stringContaining(iks.workers[0].id),
      replaces: 0,
    });
    await world.command(id, 'skip');
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it('takes an outdated node that is already down first', async () => {
    const { world, iks } = setUp();
    iks.kube.change(iks.workers[3].ip, { ready: false });
    expect((await world.roll(intent)).status).toBe('succeeded');
    expect(world.record.disruptions[0].node).toBe(iks.workers[3].id);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('takes maxUnavailable at once, within one pool and zone', async () => {
    const { world } = setUp();
    const big = world.sim.ibm.add({
      name: 'big',
      master: '1.33.12_1561',
      workers: '1.33.11_1558',
      pools: [{ name: 'default', zones: ['a', 'b'], perZone: 3 }],
    });
    const id = await world.submit({ cluster: 'big', change: PATCH, rollout: { maxUnavailable: 2 } });
    await world.runUntil(async () => {
      const { nodes, status } = await world.get(id);
      expect(
        new Set(nodes.filter((node) => !['pending', 'done'].includes(node.status)).map(({ zone }) => zone)).size,
      ).toBeLessThan(2);
      return status === 'succeeded';
    });
    expect({
      peakOut: world.record.peakOut.get('big'),
      disruptions: world.record.disruptions.length,
      nodesOut: big.kube.countOut(),
    }).toEqual({ peakOut: 2, disruptions: 6, nodesOut: 0 });
    expect(brokenPromises(world.record, 2)).toEqual([]);
  });

  it('runs upgrades of one cluster in order, and lets one that supersedes go first', async () => {
    const { world, untilReplace } = setUp();
    const first = await world.submit({ ...intent, pools: ['default'] });
    const [second, third] = [
      await world.submit({ ...intent, pools: ['edge'] }),
      await world.submit({ ...intent, change: version('1.34') }),
    ];
    await untilReplace(1);
    expect((await world.get(second)).waitingOn.reason).toBe('CLUSTER_BUSY');
    const usurper = await world.submit({ ...intent, pools: ['default'], supersedes: first.slice(0, 6) });
    await world.settle(third);
    const all = await Promise.all([first, usurper, second, third].map((id) => world.get(id)));
    expect(all.map(({ status, progress }) => ({ status, done: progress.done }))).toEqual([
      { status: 'aborted', done: 1 },
      { status: 'succeeded', done: 2 },
      { status: 'succeeded', done: 2 },
      { status: 'succeeded', done: 6 },
    ]);
    expect(all.map(({ endedAt }) => endedAt)).toEqual(all.map(({ endedAt }) => endedAt).sort());
    expect(brokenPromises(world.record)).toEqual([]);
  });
});

describe('timing', () => {
  it("waits for notBefore in nobody's way, and for the upgrade named in after", async () => {
    const { world } = setUp();
    const notBefore = iso(world.now + 86_400_000);
    const later = await world.submit({ ...intent, pools: ['edge'], notBefore });
    const last = await world.submit({ ...intent, change: version('1.34'), after: later });
    expect((await world.roll({ ...intent, pools: ['default'] })).status).toBe('succeeded');
    expect((await world.get(later)).waitingOn).toMatchObject({ reason: 'NOT_BEFORE', until: notBefore });
    expect((await world.settle(last)).status).toBe('succeeded');
    expect(iso(world.record.calls('cordon')[3].at) >= notBefore).toBe(true);
    expect(iso(world.record.calls('updateMaster')[0].at) >= (await world.get(later)).endedAt).toBe(true);
  });

  it('finishes the node in flight at notAfter, and halts', async () => {
    const { world, iks, replaces } = setUp();
    const { problem } = await world.roll({ ...intent, notAfter: iso(world.now + 60_000) });
    expect({ code: problem.code, replaces: replaces(), nodesOut: iks.kube.countOut() }).toEqual({
      code: 'NOT_AFTER_PASSED',
      replaces: 1,
      nodesOut: 0,
    });
  });

  it('answers a repeated submission with the earlier upgrade', async () => {
    const { world, iks } = setUp();
    const id = await world.submit(intent, ADMIN, { idempotencyKey: 'k' });
    expect(await world.submit({ ...intent, cluster: iks.id, rollout: { retries: 3 } })).toBe(id);
    await world.settle(id);
    expect(await world.submit(intent, ADMIN, { idempotencyKey: 'k' })).toBe(id);
    await expect(world.submit({ ...intent, ticket: 'T' }, ADMIN, { idempotencyKey: 'k' })).rejects.toMatchObject({
      code: 'IDEMPOTENCY_KEY_REUSED',
    });
    expect(await world.submit(intent)).not.toBe(id);
  });
});

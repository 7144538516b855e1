import { describe, expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { brokenPromises, PATCH, version, World } from '../../support/world.js';

const intent = { cluster: 'iks-vpc', change: PATCH };

function setUp() {
  const world = new World({ lagMs: 2000 });
  const iks = world.sim.ibm.cluster('iks-vpc');
  const cordoned = () =>
    [...iks.kube.nodes.values()].filter(
      ({ spec, metadata }) => spec.unschedulable || Object.keys(metadata.annotations).length > 0,
    );
  return {
    world,
    iks,
    kube: iks.kube,
    first: iks.workers[0],
    cordoned,
    replaced: () => world.record.calls('replaceWorker').map(({ target }) => target),
  };
}

describe('the drain', () => {
  it('never goes past a budget: it does the other nodes, lifts its cordon, and names pod and budget', async () => {
    const { world, kube, first, cordoned, replaced } = setUp();
    kube.deploy({ name: 'ledger', replicas: 1, budget: { minAvailable: 1 }, on: [first.ip] });
    const pod = kube.pods.at(-1);

    const { id, status, problem } = await world.roll({ ...intent, rollout: { retries: 1 } });

    expect({ status, code: problem.code }).toEqual({ status: 'halted', code: 'DRAIN_BLOCKED' });
    expect(problem.message).toContain(
      `pod default/${pod.name} (Running, Ready; under PodDisruptionBudget default/ledger;`,
    );
    expect({
      podDeletedAt: pod.deletedAt,
      cordoned: cordoned(),
      replaces: replaced().length,
      firstReplaced: replaced().includes(first.id),
    }).toEqual({ podDeletedAt: undefined, cordoned: [], replaces: 4, firstReplaced: false });
    expect(world.record.calls('cordon').filter(({ target }) => target === first.ip)).toHaveLength(2);

    await world.command(id, 'skip');
    expect((await world.settle(id)).status).toBe('partial');
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('outlasts nodeTimeout and a short outage, if drainTimeout allows it', async () => {
    const { world, kube, first } = setUp();
    kube.deploy({ name: 'ledger', replicas: 1, budget: { minAvailable: 1 }, on: [first.ip] });
    world.lagMs = 20_000;
    const id = await world.submit({ ...intent, rollout: { drainTimeout: '2h', nodeTimeout: '20m' } });
    await world.runFor('30m');
    world.sim.fault = badGateway;
    await world.runFor('5m');
    world.sim.fault = undefined;
    kube.workloads.at(-1).budget.minAvailable = 0;
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded', problem: null });
  });

  it('goes on when the budget loosens before the deadline', async () => {
    const { world, kube, first } = setUp();
    kube.deploy({ name: 'ledger', replicas: 1, budget: { minAvailable: 1 }, on: [first.ip] });
    const id = await world.submit(intent);
    await world.runFor('10m');
    expect((await world.get(id)).waitingOn).toMatchObject({
      reason: 'DRAINING',
      message: expect.stringContaining('default/ledger-'),
    });
    kube.workloads.at(-1).budget.minAvailable = 0;
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(await world.eventTypes(id)).not.toContain('DrainBlocked');
  });

  it('leaves DaemonSet and static pods, and a pod with no controller that appears later', async () => {
    const { world, kube, first, replaced } = setUp();
    kube.deploy({ name: 'proxy', owner: 'static' });
    const id = await world.submit({ ...intent, rollout: { retries: 0 } });
    kube.deploy({ name: 'debug', owner: 'none', replicas: 1, on: [first.ip] });
    expect((await world.settle(id)).problem.message).toContain('no controller');
    expect(world.record.calls('evict').filter(({ target }) => !target.startsWith('web-'))).toEqual([]);
    expect(replaced()).not.toContain(first.id);
  });

  it("never lifts a person's cordon", async () => {
    const { world, kube, first } = setUp();
    kube.deploy({ name: 'ledger', replicas: 1, budget: { minAvailable: 1 }, on: [first.ip] });
    kube.cordonByHand(first.ip);
    expect((await world.roll({ ...intent, rollout: { retries: 0 } })).status).toBe('halted');
    expect(kube.nodes.get(first.ip).spec.unschedulable).toBe(true);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('is waived only when CANNOT_DRAIN is accepted', async () => {
    const { world, kube } = setUp();
    kube.reachable = false;
    await expect(world.submit(intent)).rejects.toMatchObject({ details: { findings: [{ code: 'CANNOT_DRAIN' }] } });
    const { id, status } = await world.roll({ ...intent, accept: ['CANNOT_DRAIN'] });
    expect({ status, peakOut: world.record.peakOut.get('iks-vpc') }).toEqual({ status: 'succeeded', peakOut: 1 });
    expect(await world.eventTypes(id)).toContain('DrainWaived');
  });

  it('is not needed, nor is the Kubernetes API, for the control plane alone', async () => {
    const { world, iks, kube } = setUp();
    kube.reachable = false;
    const { status } = await world.roll({ ...intent, change: { ...version('1.34'), scope: 'control-plane' } });
    expect({ status, masterVersion: iks.master.version, disruptions: world.record.disruptions }).toEqual({
      status: 'succeeded',
      masterVersion: '1.34.9_1544',
      disruptions: [],
    });
  });

  it('gives its node back when another one fails in mid-drain', async () => {
    const { world, iks, kube, cordoned, replaced } = setUp();
    kube.podStopMs = 60_000;
    const id = await world.submit({ ...intent, pools: ['default'] });
    await world.runUntil(() => cordoned().length > 0);
    kube.change(iks.workers[4].ip, { ready: false });
    await world.runFor('10m');
    expect({ replaced: replaced(), cordoned: cordoned(), waitingOn: (await world.get(id)).waitingOn.reason }).toEqual({
      replaced: [],
      cordoned: [],
      waitingOn: 'NODE_OUT',
    });
    kube.change(iks.workers[4].ip, { ready: true });
    expect((await world.settle(id)).status).toBe('succeeded');
  });
});

describe('the soak', () => {
  it('starts over when the node falters, and holds the next node back', async () => {
    const { world, iks, kube } = setUp();
    const id = await world.submit({ ...intent, pools: ['edge'], rollout: { soak: '5m' } });
    await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'SOAK');
    await world.runFor('2m');
    kube.change(iks.workers.at(-1).ip, { ready: false });
    await world.runFor('1m');
    kube.change(iks.workers.at(-1).ip, { ready: true });
    const backAt = world.now;
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(world.record.calls('cordon')[1].at - backAt).toBeGreaterThanOrEqual(300_000);
  });

  it("halts at the node's deadline if it never steadies", async () => {
    const { world, iks, kube, replaced } = setUp();
    const id = await world.submit({ ...intent, rollout: { soak: '5m' } });
    await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'SOAK');
    kube.change(iks.workers.at(-1).ip, { ready: false });
    expect({ code: (await world.settle(id)).problem.code, replaces: replaced().length }).toEqual({
      code: 'SOAK_FAILED',
      replaces: 1,
    });
  });
});

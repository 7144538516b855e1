import { describe, expect, it } from '@jest/globals';
import { json } from '../../../src/simulator/world.js';
import { ACCEPT, hostedWorld } from '../../support/hosted.js';
import { oneCluster } from '../../support/ibm.js';
import { shop, WORK } from '../../support/rke2.js';
import { brokenPromises, PATCH, version } from '../../support/world.js';

/** Changes the answers to the reads whose path matches, until `world.sim.fault` is cleared. */
function distort(world, ...rules) {
  world.sim.fault = ({ method, path }, serve) => {
    const [, change] = rules.find(([pattern]) => method === 'GET' && pattern.test(path)) ?? [];
    return change ? json(200, change(JSON.parse(serve().body))) : serve();
  };
}

const NO_WORKERS = [/getWorker(s|Pools)$/, () => []];
const noItems = (pattern) => [pattern, (list) => ({ ...list, items: [] })];
const fiveWorkers = () => oneCluster({ pool: { zones: ['z1'], perZone: 5 } });
const planChanges = async (world, id) => (await world.store.events(id)).filter(({ type }) => type === 'PlanChanged');
const contradicts = (detail) => ({ code: 'PROVIDER_UNREACHABLE', message: expect.stringContaining(detail) });

async function pausedAfter(world, id, steps) {
  await world.runUntil(
    async () => (await world.eventTypes(id)).filter((type) => type === 'GatePassed').length === steps,
  );
  await world.command(id, 'pause');
  await world.settle(id);
}

describe("a read that contradicts the provider's own counts", () => {
  it('is a wait in mid-roll, after which every worker is replaced', async () => {
    const { world, submit } = fiveWorkers();
    const id = await submit(PATCH);
    await pausedAfter(world, id, 2);
    distort(world, NO_WORKERS);
    await world.command(id, 'resume');
    await world.runFor('5m');
    expect((await world.get(id)).waitingOn.message).toContain('it lists 0 workers, but counts 5');
    expect(await planChanges(world, id)).toEqual([]);
    world.sim.fault = undefined;
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(world.record.disruptions).toHaveLength(5);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each([
    ['it lists 0 workers, but counts 5', [NO_WORKERS]],
    ['it lists 4 workers, but counts 5', [[/getWorkers$/, (workers) => workers.slice(1)]]],
    ['5 more have Nodes', [NO_WORKERS, [/getCluster$/, (cluster) => ({ ...cluster, workerCount: null })]]],
    ['it does not list the pool', [[/getWorkerPools$/, () => null]]],
  ])('refuses a submission to IBM where %s', async (detail, rules) => {
    const { world, submit } = fiveWorkers();
    distort(world, ...rules);
    await expect(submit(PATCH)).rejects.toMatchObject(contradicts(detail));
  });

  it.each([
    ['it lists 0 Machines, but counts 3', /\/machines$/],
    ['it lists no MachineSet', /\/machinesets$/],
    ['it lists no MachineDeployment', /\/machinedeployments$/],
    ['it lists 0 Nodes, but 3 Machines have one', /\/nodes$/],
  ])('refuses a plan on RKE2 where %s', async (detail, pattern) => {
    const { world } = shop();
    distort(world, noItems(pattern));
    await expect(world.plan(WORK)).rejects.toMatchObject(contradicts(detail));
  });

  it('refuses a plan on a hosted cluster whose Nodes are missing', async () => {
    const world = hostedWorld({ provider: 'eks', groups: [{ name: 'first', size: 2 }] });
    distort(world, noItems(/\/nodes$/));
    const plan = world.plan(world.intent(version('1.34'), { accept: ACCEPT }));
    await expect(plan).rejects.toMatchObject(contradicts('it lists 0 Nodes, but counts 2'));
  });

  it('is overruled where the count alone is a little too high', async () => {
    const { world, roll } = oneCluster();
    distort(world, [/getCluster$/, (cluster) => ({ ...cluster, workerCount: cluster.workerCount + 1 })]);
    expect((await roll(PATCH)).status).toBe('succeeded');
  });
});

describe('a read in which most of a cluster has vanished, with counts that agree', () => {
  async function vanished() {
    const { world, submit } = fiveWorkers();
    const id = await submit(PATCH);
    await pausedAfter(world, id, 1);
    distort(world, NO_WORKERS, noItems(/\/nodes$/), [/getCluster$/, (cluster) => ({ ...cluster, workerCount: 0 })]);
    await world.runFor('15m');
    await world.command(id, 'resume');
    await world.runUntil(async () => (await world.get(id)).waitingOn?.reason === 'CLUSTER_SHRUNK', '1m');
    return { world, id };
  }

  it('removes no step if the cluster comes back', async () => {
    const { world, id } = await vanished();
    world.sim.fault = undefined;
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(await planChanges(world, id)).toEqual([]);
    expect(world.record.disruptions).toHaveLength(5);
  });

  it('is believed once it has lasted a minute', async () => {
    const { world, id } = await vanished();
    const since = world.now;
    expect((await world.settle(id, '3m')).status).toBe('succeeded');
    expect(world.now - since).toBeGreaterThanOrEqual(60_000);
  });
});

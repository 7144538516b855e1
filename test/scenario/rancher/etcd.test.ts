import { describe, expect, it } from '@jest/globals';
import { brokenPromises } from '../../support/world.js';
import {
  ALL_ROLES,
  cordoned,
  handBack,
  image,
  leftovers,
  namesIn,
  NEW,
  OLD,
  revert,
  shop,
} from '../../support/rke2.js';

const SWAP = { cluster: 'shop', change: image() };

const marked = (cluster) => cluster.machines().filter(({ metadata }) => metadata.deletionTimestamp);
const chosen = (cluster) =>
  cluster.machines().find(({ metadata }) => metadata.annotations['cluster.x-k8s.io/delete-machine']).metadata.name;

/** Stops reconciling from the moment that Drover has let the first new machine be ordered. */
async function awayWhileBuilding({ world, cluster }, intent = SWAP) {
  const id = await world.submit(intent);
  await world.runUntil(async () =>
    (await world.store.events(id)).some(({ data }) => data.request?.summary.includes('build the replacement')),
  );
  world.now += 15 * 60_000;
  world.sim.timeline.advanceTo(world.now);
  expect(cluster.lifecycle.built).toBe(1);
  return id;
}

async function expectCleanSwap({ world, cluster, record }, id) {
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
  expect(cluster.bootedImages()).toEqual([NEW, NEW, NEW]);
  expect({ broken: brokenPromises(record), left: leftovers(cluster) }).toEqual({ broken: [], left: [] });
}

function protect({ kube }, node) {
  const ledger = { name: 'ledger', replicas: 1, on: [node], budget: { minAvailable: 1 } };
  kube.deploy(ledger);
  return ledger;
}

describe('replacing a machine that has the etcd role', () => {
  it('is simulated with the kubelet cut off at the mark, whatever hook is set', async () => {
    const { world, cluster, record } = shop(ALL_ROLES);
    const [machine] = cluster.machines();
    const { name } = machine.metadata;
    cluster.store.annotate(machine, { 'pre-drain.delete.hook.machine.cluster.x-k8s.io/any': '' });
    cluster.lifecycle.delete(machine);
    await world.runFor('1m');
    expect(record.undrained).toMatchObject([{ node: name, podsLeft: 1 }]);
    expect(cluster.kube.nodes.get(name).ready).toBe(false);
  });

  it('drains it after its successor is Ready, and before it is marked', async () => {
    const made = shop(ALL_ROLES);
    const { world, cluster } = made;
    const id = await world.submit(SWAP);
    await world.runUntil(() => cordoned(cluster).length > 0);
    expect({
      marked: marked(cluster),
      ready: [...cluster.kube.nodes.values()].filter(({ ready }) => ready).length,
    }).toEqual({ marked: [], ready: 4 });
    await expectCleanSwap(made, id);
  });

  it('lets nothing be marked while Drover is away and the new machine becomes Ready', async () => {
    const made = shop(ALL_ROLES);
    const id = await awayWhileBuilding(made);
    expect(marked(made.cluster)).toEqual([]);
    await expectCleanSwap(made, id);
  });

  it('works with a role that may not patch MachineSets', async () => {
    const made = shop(ALL_ROLES);
    made.site.denied.add('patch machinesets.cluster.x-k8s.io');
    await expectCleanSwap(made, await made.world.submit(SWAP));
  });

  it('finishes one that was marked before its drain', async () => {
    const made = shop(ALL_ROLES);
    const { world, cluster, site, record } = made;
    site.denied.add('patch machinesets.cluster.x-k8s.io');
    const id = await awayWhileBuilding(made);
    const [lost] = marked(cluster);
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(record.undrained).toMatchObject([{ node: lost.metadata.name }]);
    expect({ images: cluster.bootedImages(), left: leftovers(cluster) }).toEqual({ images: [NEW, NEW, NEW], left: [] });
  });

  it('halts with every member in etcd when a budget blocks the drain, and can skip that node', async () => {
    const { world, cluster, record } = shop(ALL_ROLES);
    const id = await world.submit({ ...SWAP, rollout: { drainTimeout: '2m' } });
    await world.runUntil(() => cluster.lifecycle.built === 1);
    const node = chosen(cluster);
    protect(cluster, node);
    expect((await world.settle(id)).problem.code).toBe('DRAIN_BLOCKED');
    await world.runFor('5m');
    expect({ marked: marked(cluster), cordoned: cordoned(cluster) }).toEqual({ marked: [], cordoned: [] });

    await world.command(id, 'skip', { node });
    expect((await world.settle(id)).status).toBe('partial');
    expect(cluster.bootedImages()).toEqual([OLD, NEW, NEW]);
    expect(namesIn(cluster)).toContain(node);
    expect(brokenPromises(record)).toEqual([]);
  });

  it.each([
    ['a revert', revert, OLD],
    ['a hand-back', (world) => handBack(world, 'shop'), NEW],
  ])('gets out by %s when the drain is blocked and the MachineSet was already lowered', async (_way, leave, end) => {
    const made = shop(ALL_ROLES);
    const { world, cluster } = made;
    const id = await awayWhileBuilding(made, { ...SWAP, rollout: { drainTimeout: '2m' } });
    const ledger = protect(cluster, chosen(cluster));
    expect((await world.settle(id)).problem.code).toBe('DRAIN_BLOCKED');
    await world.command(id, 'abort');
    await world.settle(id);
    await world.runFor('5m');
    expect(marked(cluster)).toEqual([]);

    ledger.budget = undefined;
    expect(await world.settle(await leave(world, id))).toMatchObject({ status: 'succeeded' });
    if (end === OLD) expect(brokenPromises(world.record)).toEqual([]);
    await world.runFor('30m');
    expect({ images: cluster.bootedImages(), left: leftovers(cluster) }).toEqual({ images: [end, end, end], left: [] });
  });

  it('drains the machine that Cluster API will take, where two old MachineSets are left', async () => {
    const { world, cluster, record } = shop(ALL_ROLES);
    const first = await world.submit(SWAP);
    await world.runUntil(() => record.disruptions.length === 1);
    await world.command(first, 'abort');
    await world.settle(first);
    const [oldest] = namesIn(cluster);
    protect(cluster, oldest);

    const third = await world.roll({
      ...SWAP,
      change: image('/dc1/vm/third'),
      rollout: { drainTimeout: '1m', retries: 0 },
    });
    expect(third.problem.code).toBe('DRAIN_BLOCKED');
    expect({ marked: marked(cluster), broken: brokenPromises(record) }).toEqual({ marked: [], broken: [] });
  });

  it('halts when the pool was scaled so far down that two would be marked at once', async () => {
    const { world, cluster } = shop(ALL_ROLES);
    const id = await world.submit(SWAP);
    await world.runUntil(() => cluster.lifecycle.built === 1);
    await world.runFor('1m');
    cluster.edit(({ rkeConfig }) => (rkeConfig.machinePools[0].quantity = 2));
    expect((await world.settle(id)).problem).toMatchObject({
      code: 'POOL_SHRUNK',
      hint: expect.stringContaining('3 or more'),
    });
    expect(marked(cluster)).toEqual([]);
  });
});

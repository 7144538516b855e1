import { describe, expect, it } from '@jest/globals';
import { brokenPromises, crashAtEveryPoint } from '../../support/world.js';
import {
  cordoned,
  handBack,
  holdsOf,
  image,
  leftovers,
  namesIn,
  NEW,
  OLD,
  pauseAfterFirst,
  revert,
  SERVER,
  shop,
  WORK,
} from '../../support/rke2.js';

const PARKED = ['pool/work/parked', 'pool/work/image'];

describe('stopping half-way', () => {
  it('holds a pause for a week, with no node cordoned and no extra machine', async () => {
    const { world, cluster, record } = shop();
    const id = await pauseAfterFirst(world, WORK);
    const [machines, writes, pace] = [namesIn(cluster), record.writes.length, world.lagMs];
    world.lagMs = 3 * 3_600_000;
    await world.runFor('7d');
    expect((await world.get(id)).status).toBe('paused');
    expect({ machines: namesIn(cluster), writes: record.writes.length, cordoned: cordoned(cluster) }).toEqual({
      machines,
      writes,
      cordoned: [],
    });
    expect(cluster.bootedImages('work')).toEqual([OLD, NEW]);
    expect(cluster.machines().filter(({ metadata }) => metadata.deletionTimestamp)).toEqual([]);

    world.lagMs = pace;
    await world.command(id, 'resume');
    expect((await world.settle(id)).status).toBe('succeeded');
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  async function aborted(spec, intent = WORK) {
    const made = shop(spec);
    const id = await pauseAfterFirst(made.world, intent);
    await made.world.command(id, 'abort');
    expect((await made.world.settle(id)).status).toBe('aborted');
    return { ...made, id };
  }

  it('keeps the pool parked after an abort, and a revert replaces only what had changed', async () => {
    const { world, cluster, record, id } = await aborted();
    await world.runFor('20m');
    expect({ holds: await holdsOf(world, id), bootedImages: cluster.bootedImages('work') }).toEqual({
      holds: PARKED,
      bootedImages: [OLD, NEW],
    });
    const [untouched] = namesIn(cluster, 'work');

    const back = await world.settle(await revert(world, id));
    expect(back).toMatchObject({ status: 'succeeded', progress: { done: 1, total: 1 } });
    expect({ image: cluster.config('work').cloneFrom, bootedImages: cluster.bootedImages('work') }).toEqual({
      image: OLD,
      bootedImages: [OLD, OLD],
    });
    expect(namesIn(cluster, 'work')).toContain(untouched);
    expect({
      brokenPromises: brokenPromises(record),
      leftovers: leftovers(cluster),
      holds: await holdsOf(world, back.id),
    }).toEqual({ brokenPromises: [], leftovers: [], holds: [] });
  });

  it('lets the same intent carry on after an abort, and no intent that leaves the pool out', async () => {
    const { world, cluster, record } = await aborted();
    expect((await world.plan({ ...WORK, pools: ['control'] })).findings).toContainEqual(
      expect.objectContaining({ code: 'CLUSTER_HELD' }),
    );
    expect((await world.roll(WORK)).status).toBe('succeeded');
    expect({ bootedImages: cluster.bootedImages('work'), built: cluster.lifecycle.built }).toEqual({
      bootedImages: [NEW, NEW],
      built: 2,
    });
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  it('lets Rancher finish after a hand-back', async () => {
    const rollingUpdate = { maxSurge: 2 };
    const { world, cluster } = await aborted({
      pools: [
        { name: 'control', roles: SERVER },
        { name: 'work', size: 2, fields: { rollingUpdate } },
      ],
    });
    expect((await world.settle(await handBack(world, 'shop'))).status).toBe('succeeded');
    expect({ leftovers: leftovers(cluster), rollingUpdate: cluster.pool('work').rollingUpdate }).toEqual({
      leftovers: [],
      rollingUpdate,
    });
    await world.runFor('20m');
    expect(cluster.bootedImages('work')).toEqual([NEW, NEW]);
  });

  it('points a pool at its shared config again on a revert', async () => {
    const pools = [
      { name: 'control', roles: SERVER, config: 'shared' },
      { name: 'work', size: 2, config: 'shared' },
    ];
    const { world, cluster, id } = await aborted({ pools }, { ...WORK, accept: ['SPLITS_SHARED_CONFIG'] });
    expect((await world.settle(await revert(world, id))).status).toBe('succeeded');
    expect(cluster.config('work')).toBe(cluster.config('control'));
    expect({ bootedImages: cluster.bootedImages(), built: cluster.lifecycle.built }).toEqual({
      bootedImages: [OLD, OLD, OLD],
      built: 2,
    });
  });

  it('takes each pool back to its own image after a finished upgrade', async () => {
    const pools = [
      { name: 'control', roles: SERVER, image: '' },
      { name: 'work', image: 'ami-0cccccccccccccccc' },
    ];
    const { world, cluster, record } = shop({ driver: 'Amazonec2', pools });
    const { id } = await world.roll({ cluster: 'shop', change: image('ami-0bbbbbbbbbbbbbbbb') });
    expect((await world.settle(await revert(world, id))).status).toBe('succeeded');
    expect({ control: cluster.bootedImages('control'), work: cluster.bootedImages('work') }).toEqual({
      control: [''],
      work: ['ami-0cccccccccccccccc'],
    });
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  it('takes everything back when aborted at any moment before the first gate', async () => {
    const pools = [
      { name: 'control', roles: SERVER, config: 'shared' },
      { name: 'work', size: 2, config: 'shared', fields: { rollingUpdate: { maxSurge: 2 } } },
    ];
    for (const intent of [
      { ...WORK, accept: ['SPLITS_SHARED_CONFIG'] },
      { ...WORK, pools: undefined },
    ]) {
      for (let writes = 1; writes <= 6; writes += 1) {
        const { world, cluster, record } = shop({ pools });
        const spec = structuredClone(cluster.object.spec);
        const id = await world.submit(intent);
        await world.runUntil(() => record.writes.length >= writes);
        await world.command(id, 'abort');
        expect((await world.settle(id)).status).toBe('aborted');
        await world.runFor('10m');
        expect({
          spec: cluster.object.spec,
          image: cluster.config('work').cloneFrom,
          built: cluster.lifecycle.built,
        }).toEqual({ spec, image: OLD, built: 0 });
        expect({ leftovers: leftovers(cluster), holds: await holdsOf(world, id) }).toEqual({
          leftovers: [],
          holds: [],
        });
      }
    }
  });

  it('finishes a marked machine once its drain is no longer blocked', async () => {
    const { world, cluster, record } = shop();
    const id = await world.submit({ ...WORK, rollout: { drainTimeout: '2m' } });
    const marked = () => cluster.machines().find(({ metadata }) => metadata.deletionTimestamp);
    await world.runUntil(marked);
    const ledger = { name: 'ledger', replicas: 1, on: [marked().metadata.name], budget: { minAvailable: 1 } };
    cluster.kube.deploy(ledger);
    expect((await world.settle(id)).problem.code).toBe('DRAIN_BLOCKED');
    await world.runFor('10m');
    expect({ disruptions: record.disruptions, built: cluster.lifecycle.built }).toEqual({ disruptions: [], built: 1 });

    ledger.budget = undefined;
    expect((await world.settle(await revert(world, id))).status).toBe('succeeded');
    expect(cluster.bootedImages('work')).toEqual([OLD, OLD]);
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });
});

describe('a bad image', () => {
  const BAD = { ...WORK, rollout: { nodeTimeout: '25m' } };

  it.each([
    ['missing', 'NEW_MACHINE_FAILED'],
    ['never-joins', 'NODE_TIMEOUT'],
    ['never-ready', 'NODE_TIMEOUT'],
  ])('(%s) halts with every old node serving, and a revert gets out', async (fault, code) => {
    const { world, cluster, record } = shop({ images: fault === 'missing' ? [] : [NEW] });
    if (fault !== 'missing') cluster.badImages.set(NEW, fault);
    const machines = namesIn(cluster);
    const upgrade = await world.roll(BAD);
    expect(upgrade.problem.code).toBe(code);
    await world.runFor('5m');

    expect((await world.settle(await revert(world, upgrade.id))).status).toBe('succeeded');
    await world.runFor('10m');
    expect({ machines: namesIn(cluster), image: cluster.config('work').cloneFrom }).toEqual({ machines, image: OLD });
    expect({
      disruptions: record.disruptions,
      peakOut: record.peakOut.get('shop'),
      leftovers: leftovers(cluster),
    }).toEqual({ disruptions: [], peakOut: 0, leftovers: [] });
  });

  it.each(['never-joins', 'never-ready'])('(%s) can be superseded by a third image', async (fault) => {
    const { world, cluster, record } = shop();
    cluster.badImages.set(NEW, fault);
    const { id } = await world.roll(BAD);
    expect((await world.roll({ ...WORK, change: image('/dc1/vm/third'), supersedes: id })).status).toBe('succeeded');
    expect(cluster.bootedImages('work')).toEqual(['/dc1/vm/third', '/dc1/vm/third']);
    expect({
      peakMachines: cluster.lifecycle.peak.get('work'),
      brokenPromises: brokenPromises(record),
      leftovers: leftovers(cluster),
    }).toEqual({ peakMachines: 3, brokenPromises: [], leftovers: [] });
  });

  it('that fails on the second machine is reverted, the good new machine too', async () => {
    const { world, cluster, record } = shop();
    const id = await world.submit(BAD);
    await world.runUntil(() => record.disruptions.length === 1);
    cluster.badImages.set(NEW, 'never-ready');
    await world.settle(id);
    expect((await world.settle(await revert(world, id))).status).toBe('succeeded');
    expect(cluster.bootedImages('work')).toEqual([OLD, OLD]);
    expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
      brokenPromises: [],
      leftovers: [],
    });
  });

  it('is reverted through a crash at every point', async () => {
    const make = () =>
      Object.assign(shop({ pools: [{ name: 'work', roles: [...SERVER, 'worker'] }] }).world, { lagMs: 240_000 });
    await crashAtEveryPoint(make, async (world) => {
      const cluster = world.sim.rancher.cluster('shop');
      const [{ crashAt }, machines] = [world, namesIn(cluster)];
      world.crashAt = () => false;
      cluster.badImages.set(NEW, 'never-ready');
      const { id } = await world.roll(BAD);
      Object.assign(world, { crashAt, points: [], lagMs: 60_000 });
      expect((await world.settle(await revert(world, id))).status).toBe('succeeded');
      expect({ machines: namesIn(cluster), image: cluster.config('work').cloneFrom }).toEqual({ machines, image: OLD });
      expect({ brokenPromises: brokenPromises(world.record), leftovers: leftovers(cluster) }).toEqual({
        brokenPromises: [],
        leftovers: [],
      });
    });
  });
});

import { describe, expect, it } from '@jest/globals';
import { renderUpgrade } from '../../../src/cli/render.js';
import { failure } from '../../../src/simulator/kubernetes/api.js';
import { autoscale } from '../../../src/simulator/rancher/autoscaler.js';
import {
  ALL_ROLES,
  AUTOSCALERS,
  autoscalerSettings,
  handBack,
  holdsOf,
  leftovers,
  namesIn,
  OLD,
  pauseAfterFirst,
  SERVER,
  shop,
} from '../../support/rke2.js';
import { ADMIN, brokenPromises, crashAtEveryPoint } from '../../support/world.js';

const DAY = 86_400_000;
const AGED = { cluster: 'shop', change: { type: 'recycle', olderThan: '30d' } };
const AGED_WORK = { ...AGED, pools: ['work'] };
const named = (...nodes) => ({ cluster: 'shop', change: { type: 'recycle', nodes } });
const withWork = (work) => ({
  pools: [
    { name: 'control', roles: SERVER },
    { name: 'work', size: 2, ...work },
  ],
});

/** Builds the cluster, and lets 40 days pass. */
function oldShop(spec) {
  const made = shop(spec);
  made.world.now += 40 * DAY;
  made.world.sim.timeline.advanceTo(made.world.now);
  return { ...made, work: namesIn(made.cluster, 'work') };
}

const aftermath = ({ cluster, record }) => ({
  broken: brokenPromises(record),
  left: leftovers(cluster),
  sizes: cluster.pools.map(({ name, quantity }) => ({ quantity, machines: cluster.machines(name).length })),
});

const clean = (...sizes) => ({
  broken: [],
  left: [],
  sizes: sizes.map((size) => ({ quantity: size, machines: size })),
});

const disrupted = ({ record }) => record.disruptions.map(({ node }) => node);

const blockersOf = async (world, intent) =>
  (await world.plan(intent)).findings.filter(({ severity }) => severity === 'blocker');

function blockDrainOf({ kube }, node) {
  kube.deploy({ name: 'pinned', replicas: 1, on: [node], budget: { minAvailable: 1 } });
  return { rollout: { drainTimeout: '2m', retries: 0 } };
}

describe('recycling RKE2 machines', () => {
  it('replaces each old machine once, the new one first and the only server too, and then finds none due', async () => {
    const made = oldShop();
    const { world, cluster, record } = made;
    const before = [...namesIn(cluster, 'control'), ...made.work.toSorted()];
    expect((await world.plan(AGED)).steps.map(({ name }) => name)).toEqual(before);
    expect(record.writes).toEqual([]);

    let fewestReady = Infinity;
    const id = await world.submit(AGED);
    await world.runUntil(async () => {
      fewestReady = Math.min(fewestReady, [...cluster.kube.nodes.values()].filter(({ ready }) => ready).length);
      return (await world.get(id)).status === 'succeeded';
    });
    expect({ fewestReady, disrupted: disrupted(made) }).toEqual({ fewestReady: 3, disrupted: before });
    expect(aftermath(made)).toEqual(clean(1, 2));
    expect((await world.plan(AGED)).steps).toEqual([]);
  });

  it('replaces the old machines of a K3s pool', async () => {
    const made = oldShop({ version: 'v1.33.11+k3s1' });
    const { status, cluster } = await made.world.roll(AGED_WORK);
    expect({ status, provider: cluster.provider, disrupted: disrupted(made), ...aftermath(made) }).toEqual({
      status: 'succeeded',
      provider: 'k3s',
      disrupted: made.work.toSorted(),
      ...clean(1, 2),
    });
  });

  it('replaces just the named machine, although another is older', async () => {
    const made = oldShop();
    const { world, cluster, work } = made;
    await world.roll(named(work[0]));
    const [young] = namesIn(cluster, 'work').filter((name) => !work.includes(name));
    expect((await world.roll(named(young))).status).toBe('succeeded');
    expect(disrupted(made)).toEqual([work[0], young]);
    expect(aftermath(made)).toEqual(clean(1, 2));
  });

  it('never takes a replacement for due, however short the age', async () => {
    const made = oldShop();
    await made.world.roll({ ...AGED_WORK, change: { type: 'recycle', olderThan: '1s' } });
    expect(disrupted(made).toSorted()).toEqual(made.work.toSorted());
  });

  it('replaces a dead etcd member without a loss of quorum', async () => {
    const made = oldShop(ALL_ROLES);
    const [, dead] = namesIn(made.cluster, 'all');
    made.cluster.kube.change(dead, { ready: false });
    await made.world.runFor('1m');
    expect((await made.world.roll(named(dead))).status).toBe('succeeded');
    expect({ ...aftermath(made), disrupted: disrupted(made) }).toEqual({ ...clean(3), disrupted: [dead] });
  });

  it.each([
    { where: 'its own pool', spec: undefined, pool: 'work', sizes: [1, 2] },
    { where: 'its own pool of servers', spec: ALL_ROLES, pool: 'all', sizes: [3] },
    {
      where: 'another pool',
      spec: { pools: [...withWork().pools, { name: 'zone', size: 1 }] },
      pool: 'zone',
      sizes: [1, 2, 1],
    },
  ])('gives way to a due machine of $where that dies while the spare is built', async ({ spec, pool, sizes }) => {
    const made = oldShop(spec);
    const { world, cluster } = made;
    const [first] = namesIn(cluster, pool === 'zone' ? 'work' : pool).toSorted();
    const dying = namesIn(cluster, pool).toSorted().at(-1);
    const before = cluster.machines().length;
    const id = await world.submit(named(first, dying));
    await world.runUntil(() => cluster.machines().length > before);
    cluster.kube.change(dying, { ready: false });
    expect((await world.settle(id)).status).toBe('succeeded');
    expect({ ...aftermath(made), disrupted: disrupted(made), built: cluster.lifecycle.built }).toEqual({
      ...clean(...sizes),
      disrupted: [dying, first],
      built: 2,
    });
  });

  it('keeps its spare and halts beside a machine that dies and is not due', async () => {
    const made = oldShop();
    const { world, cluster, work } = made;
    const id = await world.submit(named(work[0]));
    await world.runUntil(() => cluster.machines('work').length === 3);
    cluster.kube.change(work[1], { ready: false });
    expect({ code: (await world.settle(id)).problem.code, disrupted: disrupted(made) }).toEqual({
      code: 'NODE_OUT',
      disrupted: [],
    });
  });

  it('holds nothing between two machines', async () => {
    const made = oldShop();
    const id = await pauseAfterFirst(made.world, AGED_WORK);
    expect({ ...aftermath(made), holds: await holdsOf(made.world, id) }).toEqual({ ...clean(1, 2), holds: [] });
  });

  it.each(Object.keys(AUTOSCALERS))(
    'keeps the %s autoscaler from the spare, and gives it the pool back',
    async (kind) => {
      const made = oldShop(withWork({ fields: structuredClone(AUTOSCALERS[kind]) }));
      const { world, cluster, work } = made;
      const before = autoscalerSettings(cluster);
      const id = await world.submit(named(work[1]));
      await world.runUntil(() => cluster.machines('work').length === 3);
      autoscale(cluster, 'work', 2);
      expect((await world.settle(id)).status).toBe('succeeded');
      expect({ disrupted: disrupted(made), settings: autoscalerSettings(cluster) }).toEqual({
        disrupted: [work[1]],
        settings: before,
      });
    },
  );

  it('ends the same wherever the process dies', async () => {
    let made;
    const points = await crashAtEveryPoint(
      () => (made = oldShop({ ...withWork({ size: 1 }), apps: false })).world,
      async (world) => {
        const { status } = await world.roll(AGED_WORK);
        expect({ ...aftermath(made), status, built: made.cluster.lifecycle.built }).toEqual({
          ...clean(1, 1),
          status: 'succeeded',
          built: 1,
        });
      },
    );
    expect(points).toBeGreaterThan(20);
  });
});

describe('a recycle that cannot go on', () => {
  it('touches no old node when no machine can be built, and an abort puts the quantity back', async () => {
    const made = oldShop({ images: [] });
    const { world, cluster } = made;
    cluster.images.delete(OLD);
    const { id, problem } = await world.roll(AGED_WORK);
    expect(problem.code).toBe('NEW_MACHINE_FAILED');
    await world.command(id, 'abort');
    await world.runUntil(async () => (await world.get(id)).status === 'aborted');
    expect({ ...aftermath(made), disrupted: disrupted(made) }).toEqual({ ...clean(1, 2), disrupted: [] });
  });

  it('drains the spare and takes it away when a blocked drain is aborted', async () => {
    const made = oldShop();
    const { world, cluster, work } = made;
    const { id, problem } = await world.roll({ ...named(work[0]), ...blockDrainOf(cluster, work[0]) });
    expect(problem.code).toBe('DRAIN_BLOCKED');
    await world.command(id, 'abort');
    await world.runUntil(async () => (await world.get(id)).status === 'aborted');
    expect({ ...aftermath(made), machines: namesIn(cluster, 'work') }).toEqual({ ...clean(1, 2), machines: work });
  });

  it('uses the spare of a skipped node for the next one', async () => {
    const made = oldShop();
    const { world, cluster } = made;
    const [first, second] = made.work.toSorted();
    const { id } = await world.roll({ ...AGED_WORK, ...blockDrainOf(cluster, first) });
    await world.command(id, 'skip', { node: first });
    expect((await world.settle(id)).status).toBe('partial');
    expect({ ...aftermath(made), disrupted: disrupted(made), built: cluster.lifecycle.built }).toEqual({
      ...clean(1, 2),
      disrupted: [second],
      built: 1,
    });
  });

  it('leaves a spare that cannot be drained to a hand-back, which keeps it and says what to do', async () => {
    const made = oldShop();
    const { world, cluster, work } = made;
    const { id } = await world.roll({ ...named(work[0]), ...blockDrainOf(cluster, work[0]) });
    const spare = namesIn(cluster, 'work').find((name) => !work.includes(name));
    cluster.kube.deploy({ name: 'settled', replicas: 1, on: [spare], budget: { minAvailable: 1 } });
    await world.command(id, 'abort');
    await world.runUntil(async () => (await world.get(id)).status === 'aborted');
    expect(await holdsOf(world, id)).toContain('recycle/work/spare');
    const handedBack = await world.settle(await handBack(world, 'shop'));
    expect({ status: handedBack.status, findings: handedBack.findings, ...aftermath(made) }).toEqual({
      ...clean(1, 3),
      status: 'succeeded',
      findings: [
        expect.objectContaining({
          code: 'SPARE_LEFT',
          message: expect.stringContaining(`a quantity of 3 in place of 2. The extra machine is ${spare}.`),
          hint: expect.stringContaining('set the quantity to 2'),
        }),
      ],
    });
    expect(renderUpgrade(handedBack).join()).toContain('SPARE_LEFT');
  });

  it.each([
    { does: 'removes a spare that has no Node', isMended: true, size: 2, says: [] },
    { does: 'ends although Rancher refuses to lower the quantity', isMended: false, size: 3, says: ['SPARE_LEFT'] },
  ])('has a hand-back that $does', async ({ isMended, size, says }) => {
    const made = oldShop({ images: [] });
    const { world, cluster, work } = made;
    cluster.images.delete(OLD);
    const { id } = await world.roll(AGED_WORK);
    let refuses = true;
    world.sim.fault = (request, serve) =>
      refuses && request.method === 'PATCH' && request.body.includes('quantity')
        ? failure(403, 'Forbidden', 'No')
        : serve();
    await world.command(id, 'abort');
    await world.runUntil(async () => (await world.get(id)).status === 'aborted');
    refuses = !isMended;
    const { status, findings } = await world.settle(await handBack(world, 'shop'));
    await world.runFor('10m');
    expect({ status, says: findings.map(({ code }) => code), ...aftermath(made), disrupted: disrupted(made) }).toEqual({
      ...clean(1, size),
      status: 'succeeded',
      says,
      disrupted: [],
    });
    expect(namesIn(cluster, 'work')).toEqual(expect.arrayContaining(work));
  });

  it('holds the Machine that goes when someone puts the quantity back, and drains it on a retry', async () => {
    const made = oldShop();
    const { world, cluster, work } = made;
    const id = await world.submit(named(work[1]));
    await world.runUntil(() => cluster.machines('work').length === 3);
    // Drover is away while the new machine turns Ready and Terraform applies.
    world.sim.timeline.advanceTo((world.now += 300_000));
    cluster.edit(() => (cluster.pool('work').quantity = 2));
    world.sim.timeline.advanceTo((world.now += 300_000));
    expect((await world.settle(id)).problem.code).toBe('POOL_RESIZED');
    expect(disrupted(made)).toEqual([]);

    await world.command(id, 'retry');
    expect((await world.settle(id)).status).toBe('succeeded');
    expect({ ...aftermath(made), disrupted: disrupted(made) }).toEqual({ ...clean(1, 2), disrupted: work });
  });

  it('takes its hooks off when a freeze comes before the pool has grown', async () => {
    const made = oldShop();
    const { world, cluster } = made;
    const id = await world.submit(AGED_WORK);
    await world.runUntil(() => leftovers(cluster).length > 0);
    await world.core.calendar.putFreeze('stop', { reason: 'Stop' }, ADMIN);
    await world.runFor('10m');
    expect({ ...aftermath(made), holds: await holdsOf(world, id) }).toEqual({ ...clean(1, 2), holds: [] });
  });

  it('lets go of a pool that someone removes', async () => {
    const { world, cluster } = oldShop();
    const id = await world.submit(AGED_WORK);
    await world.runUntil(() => cluster.machines('work').length === 3);
    cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.pop());
    await world.settle(id);
    await world.runFor('10m');
    expect({ machines: cluster.machines('work'), holds: await holdsOf(world, id) }).toEqual({
      machines: [],
      holds: [],
    });
  });
});

describe('the plan for a recycle', () => {
  it.each([
    ['a custom cluster', { driver: 'custom' }, AGED, 'UNSUPPORTED_CHANGE'],
    ['drain: none', {}, { ...AGED, rollout: { drain: 'none' } }, 'DRAIN_REQUIRED'],
    ['a node that is not there', {}, named('nowhere'), 'UNKNOWN_NODE'],
  ])('refuses %s', async (_what, spec, intent, code) => {
    const { world, record } = oldShop(spec);
    expect((await blockersOf(world, intent)).map((finding) => finding.code)).toEqual([code]);
    expect(record.writes).toEqual([]);
  });

  it('refuses a paused pool', async () => {
    const { world, cluster } = oldShop();
    cluster.edit(() => (cluster.pool('work').paused = true));
    expect(await blockersOf(world, AGED)).toMatchObject([{ code: 'POOL_PAUSED' }]);
  });

  it('refuses a node of a pool that the intent leaves out', async () => {
    const { world, work } = oldShop();
    const [refusal] = await blockersOf(world, { ...named(work[0]), pools: ['control'] });
    expect(refusal.message).toContain(`"pools" leaves out the pool of ${work[0]}`);
  });

  it('refuses while someone has chosen another Machine for deletion', async () => {
    const { world, cluster, work } = oldShop();
    cluster.store.annotate(cluster.machines('work')[0], { 'cluster.x-k8s.io/delete-machine': 'yes' });
    expect(await blockersOf(world, named(work[1]))).toMatchObject([{ code: 'OTHER_MACHINE_CHOSEN' }]);
    expect(await blockersOf(world, named(work[0]))).toEqual([]);
  });
});

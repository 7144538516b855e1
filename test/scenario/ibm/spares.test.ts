import { describe, expect, it } from '@jest/globals';
import { image, oneCluster, ROKS } from '../../support/ibm.js';
import { leftBehind } from '../../support/left-behind.js';
import { ADMIN, brokenPromises, crashAtEveryPoint, PATCH, version } from '../../support/world.js';

const codesOf = ({ findings }) => findings.map(({ code }) => code);

/** One cluster whose intents ask for a spare, and what must be true of it when they are over. */
function surging({ pool = { perZone: 2 }, ...spec } = {}, options = {}) {
  const { world, iks, calls } = oneCluster({ pool, ...spec }, options);
  const sizes = iks.pools.map(({ perZone }) => perZone);
  const intent = (fields = {}) => ({ cluster: 'one', change: PATCH, rollout: { maxSurge: 1 }, ...fields });
  const faults = (mostOut = 1) => [
    ...brokenPromises(world.record, mostOut),
    ...leftBehind(iks.kube),
    ...iks.pools.flatMap((one, index) => [
      ...(one.perZone === sizes[index] && one.autobalance ? [] : [`pool ${one.name} is not as it was`]),
      ...one.zones.flatMap((zone) => {
        const least = world.record.leastSchedulable.get(`one/${one.name}/${zone}`);
        const count = iks.liveWorkers.filter((worker) => worker.pool === one && worker.zone === zone).length;
        return least < sizes[index] || count !== sizes[index] ? `${zone} fell to ${least}, and has ${count}` : [];
      }),
    ]),
  ];
  return { world, iks, calls, intent, faults, originals: iks.workers.map(({ id }) => id) };
}

const idsOf = (iks) => iks.liveWorkers.map(({ id }) => id);

describe('a roll with spare workers', () => {
  it('is forecast with the time that the spares take to build', async () => {
    const { world, intent } = surging();
    const seconds = async (rollout) => (await world.plan(intent({ rollout }))).estimate.seconds;
    expect((await seconds({ maxSurge: 1 })) - (await seconds({}))).toBe(15 * 60);
  });

  it.each([
    ['a patch', PATCH, {}, ({ actual }) => actual === '1.33.12_1563'],
    ['two minors', version('1.35'), {}, ({ actual }) => actual.startsWith('1.35.')],
    ['OpenShift, whose workers move twice', version('4.22'), ROKS, ({ actual }) => actual.startsWith('4.22.'), 2],
    [
      'an operating system',
      image('UBUNTU_24_64'),
      { pool: { perZone: 2, operatingSystem: 'UBUNTU_22_64' } },
      ({ operatingSystem }) => operatingSystem === 'UBUNTU_24_64',
    ],
    [
      'a version with an operating system',
      { type: 'combined', changes: [version('1.34'), image('UBUNTU_22_64')] },
      {},
      ({ actual, operatingSystem }) => actual.startsWith('1.34.') && operatingSystem === 'UBUNTU_22_64',
    ],
  ])('keeps every zone at its size, and builds no worker twice: %s', async (_name, change, spec, shows, rounds = 1) => {
    const { world, iks, intent, faults } = surging(spec, { lagMs: 60_000 });
    const { status, holds, nodes } = await world.roll(intent({ change }));
    expect({ status, holds, faults: faults() }).toEqual({ status: 'succeeded', holds: [], faults: [] });
    expect({ built: iks.workers.length - 4, changed: iks.liveWorkers.every(shows) }).toEqual({
      built: 4 * rounds,
      changed: true,
    });
    expect(
      nodes
        .slice(-4)
        .map(({ replacedBy }) => replacedBy)
        .sort(),
    ).toEqual(idsOf(iks).sort());
  });

  it('names the cost in the plan, shows the hold, and lets a pool of one roll', async () => {
    const { world, calls, intent, faults } = surging({ pool: { zones: ['z1'] } });
    expect(codesOf(await world.plan(intent({ rollout: {} })))).toContain('SINGLE_NODE_POOL');
    const plan = await world.plan(intent({ rollout: { maxSurge: 3 } }));
    expect(plan.steps.map(({ action }) => action)).toEqual(['replace by spare']);
    expect(plan.findings.filter(({ code }) => /SPARE|SINGLE_NODE|ROOM/.test(code))).toMatchObject([
      { code: 'SPARE_WORKERS', message: expect.stringMatching(/from 1 to 2 workers.*1 spare bx2.4x16 worker,/) },
    ]);
    const id = await world.submit(intent());
    await world.runUntil(() => calls('resize').length === 1);
    expect((await world.get(id)).holds).toMatchObject([
      { description: expect.stringContaining('2 workers in each zone in place of 1') },
    ]);
    expect({ status: (await world.settle(id)).status, faults: faults() }).toEqual({ status: 'succeeded', faults: [] });
  });

  it('grows one pool at a time, and takes no more workers at once than there are spares', async () => {
    const pools = ['default', 'edge'].map((name) => ({ name, zones: ['z1'], perZone: 5 }));
    const { world, calls, intent, faults } = surging({ pools });
    const { status } = await world.roll(intent({ rollout: { maxSurge: 2, maxUnavailable: 4 } }));
    expect({ status, faults: faults(2), peak: world.record.peakOut.get('one') }).toEqual({
      status: 'succeeded',
      faults: [],
      peak: 2,
    });
    expect(calls('resize').map(({ target }) => target)).toEqual(['default', 'default', 'edge', 'edge']);
  });

  it('drains and removes the spare of a zone that has no outdated worker', async () => {
    const { world, iks, intent, faults, originals } = surging({ pool: {} });
    Object.assign(iks.workers[1], { actual: iks.newestWorker(), desired: iks.newestWorker() });
    const { status } = await world.roll(intent());
    expect({ status, faults: faults(), kept: idsOf(iks).filter((id) => originals.includes(id)) }).toEqual({
      status: 'succeeded',
      faults: [],
      kept: [originals[1]],
    });
  });

  it('recycles a named worker, and no other', async () => {
    const { world, iks, intent, faults, originals } = surging();
    const { status } = await world.roll(intent({ change: { type: 'recycle', nodes: [originals[0]] } }));
    expect({ status, faults: faults(), kept: idsOf(iks).filter((id) => originals.includes(id)) }).toEqual({
      status: 'succeeded',
      faults: [],
      kept: originals.slice(1),
    });
  });

  it('does not build the spares again for a fix pack that comes in mid-roll', async () => {
    const { world, iks, calls, intent } = surging();
    const id = await world.submit(intent());
    await world.runUntil(() => calls('replaceWorker').length === 1);
    iks.releases.get('1.33').worker = '1.33.13_1570';
    expect({ status: (await world.settle(id)).status, built: iks.workers.length - 4 }).toEqual({
      status: 'succeeded',
      built: 4,
    });
  });

  it('replaces a worker that is down before it grows any pool', async () => {
    const { world, iks, intent } = surging({
      pools: ['default', 'edge'].map((name) => ({ name, zones: ['z1'], perZone: 2 })),
    });
    const down = iks.workers.at(-1);
    iks.kube.change(down.ip, { ready: false });
    expect((await world.roll(intent())).status).toBe('succeeded');
    expect(world.record.writes.find(({ call }) => /Worker|resize/.test(call))).toMatchObject({
      call: 'replaceWorker',
      target: down.id,
    });
  });

  it('takes a size that somebody sets in mid-roll as the size of the pool', async () => {
    const { world, iks, calls, intent } = surging();
    const id = await world.submit(intent());
    await world.runUntil(() => calls('replaceWorker').length === 1);
    await world.runFor('3m');
    iks.sizes.resize(iks.pools[0], 4);
    const { status, holds } = await world.settle(id);
    expect({
      status,
      holds,
      size: iks.pools[0].perZone,
      workers: iks.liveWorkers.length,
      undrained: world.record.undrained,
    }).toEqual({ status: 'succeeded', holds: [], size: 4, workers: 8, undrained: [] });
  });
});

describe('a pool that can have no spares', () => {
  it.each([
    ['is autoscaled', { pool: { autoscale: true } }, 'cannot be resized'],
    ['is classic', { provider: 'classic' }, 'reimaged in place'],
    ['keeps an older minor', { master: '1.34.9_1544' }, "gets the master's minor"],
  ])('blocks the plan if it %s, unless that is accepted', async (_name, spec, cause) => {
    const { world, calls, intent } = surging(spec);
    expect((await world.plan(intent())).findings).toContainEqual(
      expect.objectContaining({ code: 'CANNOT_SURGE', severity: 'blocker', message: expect.stringContaining(cause) }),
    );
    const { status } = await world.roll(intent({ accept: ['CANNOT_SURGE'] }));
    expect({ status, resizes: calls('resize') }).toEqual({ status: 'succeeded', resizes: [] });
  });

  it('is told so on another provider', async () => {
    const { world, intent } = surging({}, { fleet: true });
    world.sim.rancher.add({ name: 'rke', pools: [{ name: 'all', roles: ['etcd', 'control-plane', 'worker'] }] });
    expect(codesOf(await world.plan(intent({ cluster: 'rke', change: version('1.34') })))).toContain('SURGE_IGNORED');
  });
});

describe('spares that IBM cannot build', () => {
  it('halt the upgrade with nothing drained, and are built again by a retry', async () => {
    const { world, iks, calls, intent, faults } = surging();
    iks.workerFates.push('provision_failed', 'deploy_failed', 'provision_failed');
    const { id, problem } = await world.roll(intent());
    expect({ code: problem.code, cordons: calls('cordon') }).toEqual({ code: 'SPARE_FAILED', cordons: [] });
    await world.runFor('5m');
    await world.command(id, 'retry');
    expect({ code: (await world.settle(id)).problem.code, cordons: calls('cordon') }).toEqual({
      code: 'SPARE_FAILED',
      cordons: [],
    });
    await world.command(id, 'retry');
    expect({ status: (await world.settle(id)).status, faults: faults() }).toEqual({ status: 'succeeded', faults: [] });
  });

  it.each([
    ['provision_failed', 'SPARE_FAILED'],
    ['stuck', 'STEP_TIMEOUT'],
  ])('are removed by an abort when one is %s', async (fate, code) => {
    const { world, iks, intent, faults, originals } = surging();
    iks.workerFates.push(fate);
    const { id, problem } = await world.roll(intent({ rollout: { maxSurge: 1, nodeTimeout: '10m' } }));
    await world.command(id, 'abort');
    const { status, holds } = await world.settle(id);
    expect({ code: problem.code, status, holds, faults: faults(), workers: idsOf(iks) }).toEqual({
      code,
      status: 'aborted',
      holds: [],
      faults: [],
      workers: originals,
    });
  });

  it('leave no hold when IBM refuses the resize', async () => {
    const { world, iks, intent, faults } = surging();
    iks.restricted = /resizeWorkerPool/;
    const { id, problem } = await world.roll(intent());
    await world.command(id, 'abort');
    expect({ code: problem.code, holds: (await world.settle(id)).holds, faults: faults() }).toEqual({
      code: 'REQUEST_REFUSED',
      holds: [],
      faults: [],
    });
  });
});

describe('stopping', () => {
  it.each([
    ['resize', 4],
    ['cordon', 4],
    ['replaceWorker', 3],
    ['removeWorker', 1],
  ])('an abort after the first %s takes back the spares, and no further old worker', async (call, kept) => {
    const { world, iks, calls, intent, faults, originals } = surging();
    const id = await world.submit(intent());
    await world.runUntil(() => calls(call).length > 0);
    await world.command(id, 'abort');
    const { status, holds } = await world.settle(id);
    expect({
      status,
      holds,
      faults: faults(),
      kept: idsOf(iks).filter((one) => originals.includes(one)).length,
    }).toEqual({ status: 'aborted', holds: [], faults: [], kept });
  });

  it('an abort drains no spare until the pods of the one before are Ready', async () => {
    const { world, iks, calls, intent, faults } = surging();
    const id = await world.submit(intent());
    await world.runUntil(() => calls('resize').length > 0);
    await world.command(id, 'abort');
    await world.runUntil(() => iks.kube.nodes.size === 6);
    iks.kube.deploy({ name: 'api', on: iks.workers.map(({ ip }) => ip) });
    iks.kube.podStartMs = 300_000;
    const { holds } = await world.settle(id);
    const { moves, disruptions } = world.record;
    expect({ holds, faults: faults() }).toEqual({ holds: [], faults: [] });
    expect(disruptions[1].cordonedAt).toBeGreaterThanOrEqual(moves[0].recoveredAt);
  });

  /** Aborts a roll whose spare runs a pod that no drain can move. */
  async function withStuckSpare() {
    const cluster = surging({ pool: { zones: ['z1'], perZone: 2 } });
    const { world, iks, calls, intent } = cluster;
    const id = await world.submit(intent());
    await world.runUntil(() => calls('cordon').length > 0);
    const stuck = { name: 'stuck', on: [iks.workers.at(-1).ip], budget: { maxUnavailable: 0 } };
    iks.kube.deploy(stuck);
    await world.command(id, 'abort');
    expect(await world.settle(id)).toMatchObject({
      status: 'aborted',
      holds: [{ id: expect.stringContaining('spares') }],
    });
    return { ...cluster, mend: () => delete stuck.budget };
  }

  it('a spare that cannot be drained stays on record until a hand-back removes it', async () => {
    const { world, iks, faults, originals, mend } = await withStuckSpare();
    const { id } = (await world.core.submissions.handBack('one', ADMIN)).state;
    expect((await world.settle(id)).problem.code).toBe('DRAIN_BLOCKED');
    mend();
    await world.command(id, 'retry');
    const { status, holds } = await world.settle(id);
    expect({ status, holds, faults: faults(), workers: idsOf(iks) }).toEqual({
      status: 'succeeded',
      holds: [],
      faults: [],
      workers: originals,
    });
  });

  it('a later upgrade uses the spare that was left, although it asks for none', async () => {
    const { world, iks, intent, faults, mend } = await withStuckSpare();
    mend();
    const { status, holds } = await world.roll(intent({ rollout: {} }));
    expect({ status, holds, faults: faults(), built: iks.workers.length - 2 }).toEqual({
      status: 'succeeded',
      holds: [],
      faults: [],
      built: 2,
    });
  });

  it('an abort removes no spare whose local volume would be lost', async () => {
    const { world, iks, calls, intent } = surging();
    const id = await world.submit(intent());
    await world.runUntil(() => calls('cordon').length > 0);
    const last = iks.workers.at(-1);
    iks.kube.deploy({ name: 'db', owner: 'StatefulSet', on: [last.ip], volume: 'local' });
    await world.command(id, 'abort');
    expect({
      holds: (await world.settle(id)).holds.length,
      removed: calls('removeWorker').length,
      kept: idsOf(iks).includes(last.id),
    }).toEqual({ holds: 1, removed: 1, kept: true });
  });

  it('a skipped worker stays, and a spare goes in its place', async () => {
    const { world, iks, intent, faults, originals } = surging({ pool: { zones: ['z1'] } });
    iks.kube.deploy({ name: 'stuck', replicas: 1, webhookDenial: 'no' });
    const { id } = await world.roll(intent({ rollout: { maxSurge: 1, retries: 0, drainTimeout: '2m' } }));
    await world.command(id, 'skip');
    const { status, holds } = await world.settle(id);
    expect({ status, holds, faults: faults(), workers: idsOf(iks) }).toEqual({
      status: 'partial',
      holds: [],
      faults: [],
      workers: originals,
    });
  });
});

describe('a crash at any point', () => {
  it.each([
    ['a roll', 'succeeded', 2],
    ['an abort', 'aborted', 1],
  ])('of %s leaves no spare, and no zone short', async (_name, ending, built) => {
    const clusters = new Map();
    const makeWorld = () => {
      const cluster = surging({ pool: { zones: ['z1'], perZone: 2 } }, { lagMs: 120_000 });
      clusters.set(cluster.world, cluster);
      return cluster.world;
    };
    await crashAtEveryPoint(makeWorld, async (world) => {
      const { iks, calls, intent, faults } = clusters.get(world);
      const id = await world.submit(intent());
      if (ending === 'aborted') {
        await world.runUntil(() => calls('resize').length > 0);
        await world.command(id, 'abort');
      }
      const { status, holds } = await world.settle(id);
      expect({ status, holds, faults: faults(), built: iks.workers.length - 2 }).toEqual({
        status: ending,
        holds: [],
        faults: [],
        built,
      });
    });
  });
});

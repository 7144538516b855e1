import { describe, expect, it } from '@jest/globals';
import { badGateway, lostAnswer } from '../../../src/simulator/simulator.js';
import { brokenPromises } from '../../support/world.js';
import {
  image,
  isParked,
  leftovers,
  namesIn,
  NEW,
  OLD,
  pauseAfterFirst,
  SERVER,
  shop,
  WORK,
} from '../../support/rke2.js';

const HOOK = 'pre-drain.delete.hook.machine.cluster.x-k8s.io/drover';
const THREE = { pools: [{ name: 'batch' }, { name: 'control', roles: SERVER }, { name: 'work', size: 2 }] };

async function finishes({ world, cluster, record }, id, images = [NEW, NEW]) {
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
  expect(cluster.bootedImages('work')).toEqual(images);
  expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
    brokenPromises: [],
    leftovers: [],
  });
}

const halted = async (world, id) => {
  await world.runUntil(async () => (await world.get(id)).status === 'halted', '30m');
  return (await world.get(id)).problem;
};

describe('when another writer interferes', () => {
  const edits = [
    ['puts the old image back', 'CHANGE_UNDONE', (cluster) => cluster.editConfig('work', { cloneFrom: OLD })],
    ['edits another field of the config', 'CONFIG_CHANGED', (cluster) => cluster.editConfig('work', { cpuCount: '8' })],
    [
      'lifts the pause',
      'HOLD_STRIPPED',
      (cluster) => cluster.store.annotate(cluster.deployment('work'), { 'cluster.x-k8s.io/paused': null }),
    ],
    [
      'strips the hook',
      'HOLD_STRIPPED',
      (cluster) => cluster.store.annotate(cluster.machines('work')[0], { [HOOK]: null }),
    ],
    [
      'widens rollingUpdate',
      'HOLD_STRIPPED',
      (cluster) => cluster.edit(() => (cluster.pool('work').rollingUpdate = { maxUnavailable: 2 })),
    ],
  ];

  it.each(edits)('and %s during a pause, it brakes, halts, and goes on after a retry', async (_what, code, edit) => {
    const made = shop();
    const { world, cluster, record } = made;
    const id = await pauseAfterFirst(world, WORK);
    edit(cluster);
    expect((await halted(world, id)).code).toBe(code);
    await world.runFor('15m');
    expect({ parked: isParked(cluster, 'work'), disruptions: record.disruptions.length }).toEqual({
      parked: true,
      disruptions: 1,
    });
    expect(cluster.machines('work')[0].metadata.annotations).toHaveProperty([HOOK]);

    await world.command(id, 'retry');
    await world.command(id, 'resume');
    await finishes(made, id);
  });

  it.each(edits)('and %s while a machine is built, no old node is touched', async (_what, code, edit) => {
    const made = shop();
    const { world, cluster, record } = made;
    const id = await world.submit(WORK);
    await world.runUntil(() => cluster.lifecycle.built === 1 && isParked(cluster, 'work'));
    edit(cluster);
    expect((await halted(world, id)).code).toBe(code);
    await world.runFor('15m');
    expect({ parked: isParked(cluster, 'work'), disruptions: record.disruptions }).toEqual({
      parked: true,
      disruptions: [],
    });

    await world.command(id, 'retry');
    await finishes(made, id);
  });

  it('halts when a saved image shows the old value again', async () => {
    const { world, cluster, record } = shop();
    world.sim.fault = ({ method, path }, serve) => {
      const answer = serve();
      if (method === 'PATCH' && path.includes('vmwarevsphereconfigs')) cluster.editConfig('work', { cloneFrom: OLD });
      return answer;
    };
    const { problem } = await world.roll(WORK);
    expect(problem).toMatchObject({ code: 'CHANGE_UNDONE', message: expect.stringMatching(/24\.04.*22\.04/) });
    expect({ configPatches: record.calls('patch VmwarevsphereConfig').length, built: cluster.lifecycle.built }).toEqual(
      { configPatches: 1, built: 0 },
    );
  });

  it('parks a finished pool again when an apply takes its image back', async () => {
    const { world, cluster, record } = shop();
    const id = await pauseAfterFirst(world, { cluster: 'shop', change: image() });
    await world.command(id, 'resume');
    await world.runUntil(() => cluster.lifecycle.built === 2);
    for (const pool of ['control', 'work']) cluster.editConfig(pool, { cloneFrom: OLD });
    expect((await halted(world, id)).code).toBe('CHANGE_UNDONE');
    await world.runFor('20m');
    expect({
      controlParked: isParked(cluster, 'control'),
      workParked: isParked(cluster, 'work'),
      disruptions: record.disruptions.length,
    }).toEqual({ controlParked: true, workParked: true, disruptions: 1 });
  });

  it('halts when a pool outside the intent starts to roll', async () => {
    const { world, cluster } = shop(THREE);
    const id = await world.submit(WORK);
    await world.runUntil(() => cluster.lifecycle.built === 1);
    cluster.editConfig('batch', { cpuCount: '8' });
    expect(await halted(world, id)).toMatchObject({
      code: 'OTHER_POOL_ROLLING',
      message: expect.stringContaining('batch'),
    });
    expect({ workParked: isParked(cluster, 'work'), batchParked: isParked(cluster, 'batch') }).toEqual({
      workParked: true,
      batchParked: false,
    });
  });

  it('halts, with the hooks holding, where Rancher drops the pause from the MachineDeployment', async () => {
    const { world, cluster, record } = shop();
    cluster.keepsForeignAnnotations = false;
    expect((await world.roll(WORK)).problem.code).toBe('HOLD_STRIPPED');
    await world.runFor('20m');
    expect({ parked: isParked(cluster, 'work'), disruptions: record.disruptions }).toEqual({
      parked: true,
      disruptions: [],
    });
  });

  it('follows a pool by name when the one before it is removed', async () => {
    const made = shop({
      pools: [...THREE.pools.slice(0, 2), { name: 'work', size: 2, fields: { rollingUpdate: { maxSurge: 3 } } }],
    });
    const id = await pauseAfterFirst(made.world, WORK);
    made.cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.shift());
    await made.world.runFor('5m');
    made.record.disruptions.pop();
    await made.world.command(id, 'resume');
    await finishes(made, id);
    expect(made.cluster.pools.map(({ rollingUpdate }) => rollingUpdate)).toEqual([undefined, { maxSurge: 3 }]);
  });

  it('lets a parked pool be deleted', async () => {
    const { world, cluster } = shop(THREE);
    const id = await pauseAfterFirst(world, WORK);
    cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.pop());
    await world.runFor('10m');
    expect({ deployment: cluster.deployment('work'), machines: namesIn(cluster, 'work') }).toEqual({
      deployment: undefined,
      machines: [],
    });
    await world.command(id, 'resume');
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it.each([4, 1])('follows a quantity of %d set during a pause', async (quantity) => {
    const made = shop();
    const id = await pauseAfterFirst(made.world, WORK);
    made.cluster.edit(() => (made.cluster.pool('work').quantity = quantity));
    await made.world.runFor('5m');
    await made.world.command(id, 'resume');
    await finishes(made, id, Array(quantity).fill(NEW));
  });

  it('halts rather than let a shrunk pool lose new machines ungated', async () => {
    const { world, cluster } = shop(THREE);
    const id = await pauseAfterFirst(world, WORK);
    cluster.edit(() => (cluster.pool('work').quantity = 0));
    await world.runFor('5m');
    await world.command(id, 'resume');
    expect((await world.settle(id)).problem.code).toBe('POOL_SHRUNK');
    expect(namesIn(cluster, 'work')).toHaveLength(2);
  });

  it('drains a hooked Machine that someone deletes during a pause', async () => {
    const made = shop();
    const id = await pauseAfterFirst(made.world, WORK);
    made.cluster.lifecycle.delete(made.cluster.machines('work')[0]);
    await made.world.command(id, 'resume');
    await finishes(made, id);
  });

  it('does not succeed before a roll that Rancher began by itself is over', async () => {
    const made = shop();
    made.cluster.editConfig('work', { cloneFrom: NEW });
    await made.world.runFor('1m');
    expect((await made.world.roll(WORK)).status).toBe('succeeded');
    expect({ bootedImages: made.cluster.bootedImages('work'), leftovers: leftovers(made.cluster) }).toEqual({
      bootedImages: [NEW, NEW],
      leftovers: [],
    });
  });

  it('marks no Machine while another node is out', async () => {
    const made = shop(THREE);
    const { world, cluster } = made;
    const id = await world.submit(WORK);
    await world.runUntil(() => cluster.lifecycle.built === 1);
    const [other] = namesIn(cluster, 'batch');
    cluster.kube.change(other, { ready: false });
    await world.runFor('15m');
    expect((await world.get(id)).waitingOn.message).toContain(other);
    expect(cluster.machines().filter(({ metadata }) => metadata.deletionTimestamp)).toEqual([]);
    cluster.kube.change(other, { ready: true });
    await finishes(made, id);
  });

  it('gets through lost answers, gateway errors and a dropped tunnel', async () => {
    const made = shop({
      pools: [
        { name: 'control', roles: SERVER, config: 'shared' },
        { name: 'work', size: 2, config: 'shared' },
      ],
    });
    const { world, cluster } = made;
    const id = await world.submit({ ...WORK, accept: ['SPLITS_SHARED_CONFIG'] });
    world.sim.fault = ({ method }, serve) => {
      const luck = world.random() * (method === 'GET' ? 10 : 1);
      cluster.kube.reachable = world.random() > 0.1;
      if (luck < 0.25) return badGateway();
      const answer = serve();
      if (luck < 0.5) throw lostAnswer();
      return answer;
    };
    await finishes(made, id);
    expect(cluster.lifecycle.built).toBe(2);
  });
});

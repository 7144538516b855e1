import { describe, expect, it } from '@jest/globals';
import { autoscale } from '../../../src/simulator/rancher/autoscaler.js';
import {
  AUTOSCALER_PAUSE,
  AUTOSCALERS,
  autoscalerSettings,
  handBack,
  holdsOf,
  leftovers,
  NEW,
  pauseAfterFirst,
  revert,
  SERVER,
  shop,
  WORK,
} from '../../support/rke2.js';
import { brokenPromises } from '../../support/world.js';

const MAX = 'cluster.provisioning.cattle.io/autoscaler-max-size';

function autoscaled(kind, ...names) {
  const pools = ['work', ...names].map((name) => ({
    name,
    size: 2,
    config: 'workers',
    fields: structuredClone(AUTOSCALERS[kind]),
  }));
  const made = shop({ pools: [{ name: 'control', roles: SERVER }, ...pools] });
  return { ...made, before: autoscalerSettings(made.cluster) };
}

const untilHeld = (world, id) =>
  world.runUntil(async () => (await holdsOf(world, id)).some((hold) => hold.includes('autoscaler')));

describe.each(Object.keys(AUTOSCALERS))('an image for a pool under the %s autoscaler', (kind) => {
  it('rolls while the autoscaler stands still, and lets it scale afterwards', async () => {
    const { world, cluster, record, before } = autoscaled(kind);
    const { findings } = await world.plan(WORK);
    expect(findings.find(({ code }) => code === 'AUTOSCALED_POOL').severity).toBe('warning');
    const id = await pauseAfterFirst(world, WORK);
    autoscale(cluster, 'work', 3);
    await world.runFor('5m');
    expect(cluster.pool('work').quantity).toBe(2);

    await world.command(id, 'resume');
    expect((await world.settle(id)).status).toBe('succeeded');
    await world.runFor('10m');
    expect(cluster.bootedImages('work')).toEqual([NEW, NEW, NEW]);
    expect(autoscalerSettings(cluster)).toEqual(before);
    expect({ broken: brokenPromises(record), left: leftovers(cluster) }).toEqual({ broken: [], left: [] });
  });

  it('keeps the new, empty machine from being scaled away', async () => {
    const { world, cluster, record } = autoscaled(kind);
    const id = await world.submit(WORK);
    await world.runUntil(() => cluster.machines('work').length === 3);
    autoscale(cluster, 'work', 1);
    await world.runUntil(() => record.disruptions.length === 2);
    expect(cluster.pool('work').quantity).toBe(2);
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  it('puts the settings back after an early abort', async () => {
    const { world, cluster, before } = autoscaled(kind);
    const id = await world.submit(WORK);
    await untilHeld(world, id);
    await world.command(id, 'abort');
    await world.settle(id);
    expect({ settings: autoscalerSettings(cluster), holds: await holdsOf(world, id) }).toEqual({
      settings: before,
      holds: [],
    });
  });

  it.each([
    ['a hand-back', (world) => handBack(world, 'shop')],
    ['a revert', revert],
  ])('keeps it suspended after an abort in mid-roll, until %s', async (_what, goOn) => {
    const { world, cluster, before } = autoscaled(kind);
    const id = await pauseAfterFirst(world, WORK);
    await world.command(id, 'abort');
    await world.runUntil(async () => (await world.get(id)).status === 'aborted');
    expect(autoscalerSettings(cluster)).not.toEqual(before);
    expect((await world.settle(await goOn(world, id))).status).toBe('succeeded');
    expect(autoscalerSettings(cluster)).toEqual(before);
  });

  it('puts the settings back after a crash on either side of each patch of the Cluster', async () => {
    const isPatch = (point) => /PATCH .*provisioning\.cattle\.io/.test(point);
    for (let wanted = 0; wanted < 4; wanted += 1) {
      const { world, cluster, before } = autoscaled(kind);
      let seen = 0;
      world.crashAt = (point) => isPatch(point) && seen++ === wanted;
      const { status } = await world.roll(WORK);
      expect({ status, crashes: world.crashes, settings: autoscalerSettings(cluster) }).toEqual({
        status: 'succeeded',
        crashes: 1,
        settings: before,
      });
    }
  });
});

it('leaves a pause that a person placed', async () => {
  const { world, cluster } = autoscaled('built-in');
  cluster.store.annotate(cluster.object, { [AUTOSCALER_PAUSE]: 'true' });
  expect((await world.plan(WORK)).findings.map(({ code }) => code)).not.toContain('AUTOSCALED_POOL');
  expect((await world.roll(WORK)).status).toBe('succeeded');
  expect(autoscalerSettings(cluster).pause).toBe('true');
});

it('keeps the one pause until the last of the parked pools is done', async () => {
  const { world, cluster, record, before } = autoscaled('built-in', 'batch');
  const id = await world.submit({ ...WORK, pools: ['work', 'batch'] });
  await untilHeld(world, id);
  await world.runUntil(() => cluster.lifecycle.built > 0 && autoscalerSettings(cluster).pause === undefined);
  expect(record.disruptions).toHaveLength(4);
  await world.settle(id);
  expect(autoscalerSettings(cluster)).toEqual(before);
});

it('puts back the limits that someone set in mid-roll', async () => {
  const { world, cluster } = autoscaled('upstream');
  const id = await pauseAfterFirst(world, WORK);
  const wider = { ...AUTOSCALERS.upstream.machineDeploymentAnnotations, [MAX]: '9' };
  cluster.edit(() => (cluster.pool('work').machineDeploymentAnnotations = { ...wider }));
  await world.command(id, 'resume');
  await world.runUntil(() => cluster.lifecycle.built === 2);
  expect(cluster.pool('work').machineDeploymentAnnotations[MAX]).toBeUndefined();
  await world.settle(id);
  expect(cluster.pool('work').machineDeploymentAnnotations).toEqual(wider);
});

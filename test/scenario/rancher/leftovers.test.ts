import { describe, expect, it } from '@jest/globals';
import { MemoryStore } from '../../support/memory-store.js';
import { version } from '../../support/world.js';
import {
  ALL_ROLES,
  cordoned,
  handBack,
  holdsOf,
  image,
  leftovers,
  NEW,
  pauseAfterFirst,
  shop,
  WORK,
} from '../../support/rke2.js';

const FLAGS = { cluster: 'shop', change: { type: 'kubelet-args', set: ['max-pods=200'] } };
const LABELS = { ...WORK, change: { type: 'node-metadata', labels: { set: { tier: 'web' } } } };
const VERSION = { cluster: 'shop', change: version('1.34') };

const findingIn = async (world, intent) => (await world.plan(intent)).findings.find(({ code }) => code === 'LEFTOVERS');

/** Finishes the upgrade, and then gives the Cluster the settings that a snapshot from mid-roll holds. */
async function restoredFromMidRoll(intent) {
  const made = shop();
  const { world, cluster } = made;
  const id = await pauseAfterFirst(world, intent);
  const snapshot = structuredClone(cluster.object.spec.rkeConfig);
  await world.command(id, 'resume');
  expect((await world.settle(id)).status).toBe('succeeded');
  cluster.edit((spec) => (spec.rkeConfig = snapshot));
  await world.runFor('10m');
  return made;
}

function loseRecords(world) {
  world.store = new MemoryStore();
  world.restart();
}

async function expectHandedBack({ world, cluster }) {
  const { id, status } = await world.settle(await handBack(world, 'shop'));
  await world.runFor('30m');
  expect({ status, holds: await holdsOf(world, id), left: leftovers(cluster) }).toEqual({
    status: 'succeeded',
    holds: [],
    left: [],
  });
  expect(JSON.stringify(cluster.object.spec)).not.toContain('drover');
  expect(cluster.controlPlane.status.conditions).toContainEqual(
    expect.objectContaining({ type: 'Ready', status: 'True' }),
  );
  await expect(handBack(world, 'shop')).rejects.toMatchObject({ code: 'NO_HOLDS' });
}

describe('leftovers that no recorded hold explains', () => {
  it('blocks a flag change on restored drain hooks, until a hand-back lifts them', async () => {
    const made = await restoredFromMidRoll(LABELS);
    expect(await findingIn(made.world, FLAGS)).toMatchObject({
      severity: 'blocker',
      message: expect.stringContaining('drain hooks'),
      hint: expect.stringContaining('drover hand-back shop'),
    });
    await expectHandedBack(made);
    expect(await made.world.roll(FLAGS)).toMatchObject({ status: 'succeeded' });
  });

  it("warns of restored selector entries, and a hand-back keeps the user's own", async () => {
    const made = await restoredFromMidRoll(FLAGS);
    const own = { config: { 'protect-kernel-defaults': false } };
    made.cluster.edit(({ rkeConfig }) => rkeConfig.machineSelectorConfig.unshift(own));
    expect(await findingIn(made.world, WORK)).toMatchObject({
      severity: 'warning',
      message: expect.stringContaining('machineSelectorConfig'),
    });
    await expectHandedBack(made);
    expect(made.cluster.object.spec.rkeConfig.machineSelectorConfig).toContainEqual(own);
  });

  it.each([
    { intent: WORK, named: /pre-drain hook on shop-work.*pause of MachineDeployment shop-work/ },
    { intent: FLAGS, named: /entries for .* the label drover.io\/kubelet-args on shop-work/ },
    { intent: VERSION, named: /drain hooks.*pause of Rancher's planner/ },
  ])('names and lifts all that a paused $intent.change.type change had in place', async ({ intent, named }) => {
    const made = shop();
    await pauseAfterFirst(made.world, intent);
    expect(await findingIn(made.world, intent)).toBeUndefined();
    loseRecords(made.world);
    expect((await findingIn(made.world, intent)).message).toMatch(named);
    await expectHandedBack(made);
  });

  it('answers a node that waits at a drain hook, and lifts the cordon', async () => {
    const made = shop();
    const { world, cluster } = made;
    await world.submit(VERSION);
    await world.runUntil(() => cordoned(cluster).length > 0);
    loseRecords(world);
    await expectHandedBack(made);
  });

  it('unpauses a MachineSet, so that Rancher can finish', async () => {
    const made = shop(ALL_ROLES);
    const { world, cluster } = made;
    await world.submit({ cluster: 'shop', change: image() });
    await world.runUntil(() => leftovers(cluster).some((mark) => /^shop-all-\w+ .*paused/.test(mark)));
    loseRecords(world);
    await expectHandedBack(made);
    expect(cluster.bootedImages()).toEqual([NEW, NEW, NEW]);
  });

  it('lifts a cordon that the restore brought back, and leaves that of a person', async () => {
    const { world, cluster } = shop();
    const [ours, theirs] = [...cluster.kube.nodes.values()];
    ours.metadata.annotations['drover.io/cordoned-by'] = '0123456789abcdef';
    cluster.kube.change(ours.metadata.name, { spec: { ...ours.spec, unschedulable: true } });
    cluster.kube.cordonByHand(theirs.metadata.name);
    expect(await world.settle(await handBack(world, 'shop'))).toMatchObject({ status: 'succeeded' });
    expect(cordoned(cluster).map(({ metadata }) => metadata.name)).toEqual([theirs.metadata.name]);
  });

  it('lifts them together with recorded holds', async () => {
    const made = await restoredFromMidRoll(FLAGS);
    const id = await pauseAfterFirst(made.world, WORK);
    await made.world.command(id, 'abort');
    await made.world.settle(id);
    await expectHandedBack(made);
  });

  it("takes nobody else's pause or hook for its own", async () => {
    const { world, cluster } = shop({
      rkeConfig: { upgradeStrategy: { workerDrainOptions: { preDrainHooks: [{ annotation: 'example.com/hook' }] } } },
    });
    for (const object of [cluster.controlPlane, cluster.deployment('work')])
      cluster.store.annotate(object, { 'cluster.x-k8s.io/paused': 'true' });
    expect(await findingIn(world, FLAGS)).toBeUndefined();
    await expect(handBack(world, 'shop')).rejects.toMatchObject({ code: 'NO_HOLDS' });
  });
});

import { describe, expect, it } from '@jest/globals';
import { ami, amisOf, codes, FIRST_AMI, holds, hostedWorld, rolls, SECOND_AMI } from '../support/hosted.js';
import { image, oneCluster } from '../support/ibm.js';
import { ADMIN, brokenPromises, version } from '../support/world.js';

const combined = (...changes) => ({ type: 'combined', changes });

/** Runs until a step whose key matches has sent something that cannot be taken back. */
const untilIn = (world, id, isStep) =>
  world.runUntil(async () =>
    (await world.store.load(id)).state.active.some(
      ({ step, sent }) => isStep(step) && sent.some(({ effect }) => effect !== 'harmless'),
    ),
  );
const isControlPlane = ({ kind }) => kind === 'control-plane';
const revert = async (world, id) => world.settle((await world.core.submissions.revert(id, ADMIN)).state.id);
const expectNothingToHandBack = (world, cluster) =>
  expect(world.core.submissions.handBack(cluster, ADMIN)).rejects.toThrow('nothing to hand back');

describe('a combined change on IKS', () => {
  const [OLD, NEW] = ['UBUNTU_22_64', 'UBUNTU_24_64'];
  const change = combined(version('1.34'), image(NEW));
  const make = () => oneCluster({ pool: { operatingSystem: OLD } });
  const stateOf = ({ iks, world }) => ({
    master: iks.master.version.slice(0, 4),
    pool: iks.pools[0].operatingSystem,
    workers: iks.liveWorkers.map(({ actual, operatingSystem }) => `${actual?.slice(0, 4)} ${operatingSystem}`).sort(),
    disruptions: world.record.disruptions.length,
    broken: brokenPromises(world.record),
  });
  const [UNTOUCHED, DONE] = [`1.33 ${OLD}`, `1.34 ${NEW}`];
  const WHOLE = { master: '1.34', pool: NEW, workers: [DONE, DONE], disruptions: 2, broken: [] };

  describe.each([
    { phase: 'the master', isStep: isControlPlane, pool: OLD, moved: 0 },
    { phase: "the pool's operating system", isStep: ({ action }) => action === 'set', pool: NEW, moved: 0 },
    { phase: 'the first worker', isStep: ({ kind }) => kind === 'node', pool: NEW, moved: 1 },
  ])('during $phase', ({ isStep, pool, moved }) => {
    async function inMidRoll() {
      const one = make();
      const id = await one.submit(change);
      await untilIn(one.world, id, isStep);
      return { ...one, id };
    }

    it('ends after that step on an abort, holds nothing, and is finished by the same intent', async () => {
      const one = await inMidRoll();
      await one.world.command(one.id, 'abort');
      expect({ status: (await one.world.settle(one.id)).status, ...stateOf(one) }).toEqual({
        ...WHOLE,
        status: 'aborted',
        pool,
        workers: [UNTOUCHED, moved ? DONE : UNTOUCHED],
        disruptions: moved,
      });
      await expectNothingToHandBack(one.world, 'one');
      expect({ status: (await one.roll(change)).status, ...stateOf(one) }).toEqual({ ...WHOLE, status: 'succeeded' });
    });

    it('is superseded at no further disruption', async () => {
      const one = await inMidRoll();
      const { status } = await one.world.roll({ cluster: 'one', change, supersedes: one.id });
      expect({ status, ...stateOf(one) }).toEqual({ ...WHOLE, status: 'succeeded' });
    });

    it('is reverted, all but its version, and only on a worker that had moved', async () => {
      const one = await inMidRoll();
      const { status, findings } = await revert(one.world, one.id);
      expect({ status, warns: codes(findings), ...stateOf(one) }).toEqual({
        ...WHOLE,
        status: 'succeeded',
        warns: expect.arrayContaining(['NOT_REVERTED']),
        pool: OLD,
        workers: [UNTOUCHED, moved ? `1.34 ${OLD}` : UNTOUCHED],
        disruptions: 2 * moved,
      });
    });
  });

  it('goes on past a skipped worker that IBM could not build, and does not blame the change', async () => {
    // With a third worker, the pods of the second have somewhere to go.
    const one = oneCluster({ pool: { operatingSystem: OLD, zones: ['z1', 'z2', 'z3'] } });
    one.iks.workerFates.push('provision_failed');
    const { id, problem, actions } = await one.world.roll({ cluster: 'one', change, rollout: { retries: 0 } });
    expect({ halt: problem.code, first: actions[0].name }).toEqual({ halt: 'NODE_FAILED', first: 'retry' });
    await one.world.command(id, 'skip');
    const { status, nodes } = await one.world.settle(id);
    expect({ status, nodes: nodes.map((node) => node.status), workers: stateOf(one).workers }).toEqual({
      status: 'partial',
      nodes: ['skipped', 'done', 'done'],
      workers: expect.arrayContaining([DONE]),
    });
  });

  it('leaves out a worker that is skipped while the master has failed', async () => {
    const one = make();
    one.iks.masterFates.push('update_failed');
    const { id, nodes } = await one.world.roll({ cluster: 'one', change, rollout: { retries: 0 } });
    await one.world.command(id, 'skip', { node: nodes[0].name });
    await one.world.settle(id);
    await one.world.command(id, 'retry');
    expect({ status: (await one.world.settle(id)).status, ...stateOf(one) }).toEqual({
      ...WHOLE,
      status: 'partial',
      workers: [UNTOUCHED, DONE],
      disruptions: 1,
    });
  });

  it('does not let a failed master be skipped', async () => {
    const one = make();
    one.iks.masterFates.push('update_failed');
    const { id } = await one.world.roll({ cluster: 'one', change, rollout: { retries: 0 } });
    await expect(one.world.command(id, 'skip')).rejects.toThrow('Name the node to skip');
  });
});

describe('a combined change on EKS', () => {
  const change = combined(version('1.34'), ami(SECOND_AMI));
  const stateOf = async (world) => ({
    rolls: rolls(world).length,
    amis: amisOf(world, 'custom'),
    holds: await holds(world),
    violations: world.record.violations,
  });
  const WHOLE = { status: 'succeeded', rolls: 2, amis: [SECOND_AMI], holds: [], violations: [] };

  describe.each([
    { phase: 'the control plane', isStep: isControlPlane, rolled: 0 },
    { phase: 'the group on the stock AMI', isStep: ({ pool }) => pool === 'general', rolled: 1 },
    { phase: 'the group on a custom AMI', isStep: ({ pool }) => pool === 'custom', rolled: 2 },
  ])('during $phase', ({ isStep, rolled }) => {
    const hasImage = rolled === 2;
    async function inMidRoll() {
      const world = hostedWorld('eks-managed');
      const id = await world.submit(world.intent(change));
      await untilIn(world, id, isStep);
      return { world, id };
    }

    it('ends after that step on an abort, holds nothing, and is finished by the same intent', async () => {
      const { world, id } = await inMidRoll();
      await world.command(id, 'abort');
      expect({ status: (await world.settle(id)).status, ...(await stateOf(world)) }).toEqual({
        ...WHOLE,
        status: 'aborted',
        rolls: rolled,
        amis: [hasImage ? SECOND_AMI : FIRST_AMI],
      });
      await expectNothingToHandBack(world, 'eks-managed');
      const { status } = await world.roll(world.intent(change));
      expect({ status, ...(await stateOf(world)) }).toEqual(WHOLE);
    });

    it('is superseded at no further roll', async () => {
      const { world, id } = await inMidRoll();
      const { status } = await world.roll(world.intent(change, { supersedes: id }));
      expect({ status, ...(await stateOf(world)) }).toEqual(WHOLE);
    });

    it('is reverted, all but its version, and only on a group that had the image', async () => {
      const { world, id } = await inMidRoll();
      const { status, findings } = await revert(world, id);
      expect({ status, warns: codes(findings), ...(await stateOf(world)) }).toEqual({
        ...WHOLE,
        warns: expect.arrayContaining(['NOT_REVERTED']),
        rolls: rolled + Number(hasImage),
        amis: [FIRST_AMI],
      });
    });
  });

  async function skipFailed(group) {
    const world = hostedWorld('eks-managed');
    world.cloud.group(group).nodesThatJoin = 0;
    const { id } = await world.roll(world.intent(change));
    await world.command(id, 'skip');
    const { status, problem, nodes } = await world.settle(id);
    return { status, halt: problem?.code, groups: nodes.map((node) => node.status) };
  }

  it('ends as partial when the last group is skipped', async () => {
    expect(await skipFailed('custom')).toEqual({ status: 'partial', groups: ['done', 'skipped'] });
  });

  it('starts no other group while Rancher keeps trying the one that was skipped', async () => {
    expect(await skipFailed('general')).toEqual({
      status: 'halted',
      halt: 'CONTROL_PLANE_BUSY',
      groups: ['skipped', 'pending'],
    });
  });
});

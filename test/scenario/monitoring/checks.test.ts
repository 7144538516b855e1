import { describe, expect, it } from '@jest/globals';
import { HealthService } from '../../../src/upgrades/health.service.js';
import { MINUTE } from '../../support/calendar.js';
import { CampaignWorld, patching, wave } from '../../support/campaigns.js';
import { check, monitor } from '../../support/monitoring.js';
import { leftovers, shop, WORK } from '../../support/rke2.js';
import { ADMIN, brokenPromises, PATCH } from '../../support/world.js';

const STAGING = { cluster: 'staging', change: PATCH };

function checked(checks = [check('errors')]) {
  const world = new CampaignWorld(['staging', 'prod'], { config: { checks } });
  return { world, monitoring: monitor(world) };
}

const eventsOf = async (world, id, pattern) =>
  (await world.store.events(id))
    .filter(({ type }) => pattern.test(type))
    .map(({ type, at, data }) => ({ type, at: Date.parse(at), ...data }));
const reaches = (world, id, type) => world.runUntil(async () => (await world.eventTypes(id)).includes(type));
const minutesSince = (world, start) => Math.floor((world.now - start) / MINUTE);

describe('before a step', () => {
  it('waits with the value and the bound, and records only the changes between pass and fail', async () => {
    const { world, monitoring } = checked();
    let asked = 0;
    monitoring.value = () => 2 + asked++;
    const id = await world.submit(STAGING);
    await world.runFor('10m');
    expect({
      waitingOn: (await world.get(id)).waitingOn,
      writes: world.record.writes,
      events: await world.eventTypes(id),
    }).toMatchObject({
      waitingOn: { reason: 'CHECK', message: 'Check errors fails: the value is 2, and must be at most 1.' },
      writes: [],
      events: ['UpgradeSubmitted', 'CheckFailed', 'WaitChanged'],
    });
    monitoring.value = () => 0.5;
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(await eventsOf(world, id, /^Check/)).toMatchObject([
      { type: 'CheckFailed', check: 'errors', value: 2 },
      { type: 'CheckPassed', check: 'errors', value: 0.5 },
    ]);
  });

  it('tells the present value to those who may see the upgrade, and asks no more once it has ended', async () => {
    const { world, monitoring } = checked();
    const service = new HealthService(world.core.repository, world.core.clusters, world.core.gates);
    monitoring.value = () => 2;
    const id = await world.submit(STAGING);
    await world.runFor('1m');
    monitoring.value = () => 7;
    expect((await service.of(id, ADMIN)).checks).toEqual([
      {
        name: 'errors',
        passes: false,
        value: 7,
        message: 'Check errors fails: the value is 7, and must be at most 1.',
      },
    ]);
    await expect(service.of(id, { ...ADMIN, clusters: ['prod'] })).rejects.toThrow(id);
    monitoring.value = () => 0;
    await world.settle(id);
    expect((await service.of(id, ADMIN)).checks).toEqual([]);
  });

  it('gives each check its own deadline from its own first wait, across a restart, and anew after a retry', async () => {
    const { world, monitoring } = checked([check('slow', { deadline: '1h' }), check('quick', { deadline: '10m' })]);
    const start = world.now;
    monitoring.value = (name) => (name === 'slow' || world.now >= start + 20 * MINUTE ? 2 : 0);
    const id = await world.submit(STAGING);
    await world.runFor('25m');
    world.restart();
    expect({ problem: (await world.settle(id)).problem, minutes: minutesSince(world, start) }).toMatchObject({
      problem: { code: 'CHECK_FAILED', message: expect.stringMatching(/^Check quick fails.* 10m has passed/) },
      minutes: 30,
    });
    await world.command(id, 'retry');
    await world.settle(id);
    expect(minutesSince(world, start)).toBe(40);
  });

  it('does not ask for a cluster that the check leaves out', async () => {
    const { world, monitoring } = checked([check('errors', { clusters: ['prod'] })]);
    monitoring.value = () => 2;
    expect((await world.roll(STAGING)).status).toBe('succeeded');
  });
});

it('finishes the node that has been started, and halts before the next', async () => {
  const { world, monitoring } = checked();
  monitoring.value = () => (world.record.writes.length > 0 ? 2 : 0);
  const { id, problem, nodes } = await world.roll(STAGING);
  expect({ problem, nodes, disrupted: world.record.disruptions.length }).toMatchObject({
    problem: { code: 'CHECK_FAILED' },
    nodes: [{ provedAt: expect.any(String) }, { status: 'pending' }],
    disrupted: 1,
  });
  monitoring.value = () => 0;
  await world.command(id, 'retry');
  expect({ status: (await world.settle(id)).status, broken: brokenPromises(world.record) }).toEqual({
    status: 'succeeded',
    broken: [],
  });
});

describe("in a node's soak", () => {
  const SOAKING = { ...STAGING, rollout: { soak: '10m' } };

  it('starts the soak anew, also after a failure that outlasts nodeTimeout', async () => {
    const { world, monitoring } = checked([check('ceph', { deadline: '3h' })]);
    world.lagMs = MINUTE;
    const id = await world.submit(SOAKING);
    await reaches(world, id, 'StepProved');
    const start = world.now;
    monitoring.value = () => (world.now > start + 5 * MINUTE && world.now < start + 170 * MINUTE ? 2 : 0);
    await reaches(world, id, 'StepCompleted');
    expect(minutesSince(world, start)).toBe(180);
  });

  it('halts in the end when a check keeps coming and going', async () => {
    const { world, monitoring } = checked();
    world.lagMs = MINUTE;
    const id = await world.submit(SOAKING);
    await reaches(world, id, 'StepProved');
    monitoring.value = () => (Math.floor(world.now / MINUTE) % 8 === 0 ? 2 : 0);
    expect((await world.settle(id)).problem.code).toBe('SOAK_FAILED');
  });
});

describe('before the end', () => {
  it('keeps an upgrade from succeeding, but not from being aborted', async () => {
    const { world, monitoring } = checked();
    await world.roll(STAGING);
    monitoring.value = () => 2;
    const { id, problem } = await world.roll(STAGING);
    expect(problem.code).toBe('CHECK_FAILED');
    await world.command(id, 'abort');
    expect((await world.settle(id)).status).toBe('aborted');
  });

  it('holds up neither an abort in mid-roll nor the hand-back', async () => {
    const { world, cluster } = shop({}, { config: { checks: [check('errors')] } });
    const monitoring = monitor(world);
    monitoring.value = () => (world.record.disruptions.length > 0 ? 2 : 0);
    const id = await world.submit(WORK);
    await reaches(world, id, 'CheckFailed');
    await world.command(id, 'abort');
    expect(await world.settle(id, '5m')).toMatchObject({
      status: 'aborted',
      holds: expect.arrayContaining([expect.anything()]),
    });
    const handBack = await world.core.submissions.handBack('shop', ADMIN);
    expect((await world.settle(handBack.state.id)).status).toBe('succeeded');
    expect(leftovers(cluster)).toEqual([]);
  });
});

describe("in a wave's soak", () => {
  const WAVES = patching(wave('canary', ['staging'], { soak: '1h' }), wave('rest', ['prod']));

  async function soaking() {
    const { world, monitoring } = checked();
    await world.launch(WAVES);
    await world.waitsFor('SOAK');
    await world.runFor('30m');
    monitoring.value = (_name, cluster) => (cluster === 'staging' ? 2 + (world.now % 7) : 0);
    return { world, monitoring, waiting: await world.waitsFor('CHECK') };
  }

  it('waits, and then starts the soak anew', async () => {
    const { world, monitoring, waiting } = await soaking();
    expect(waiting.waitingOn.message).toMatch(/staging: Check errors fails: the value is \d, and must be at most 1\.$/);
    await world.runFor('10m');
    monitoring.value = () => 0;
    expect((await world.rest()).status).toBe('succeeded');
    const [failed, passed, completed] = await eventsOf(world, 'campaign:c', /^Check|WaveCompleted/);
    expect({ failed, passed, soakedMinutes: Math.floor((completed.at - passed.at) / MINUTE) }).toMatchObject({
      failed: { type: 'CheckFailed', check: 'errors' },
      passed: { type: 'CheckPassed', value: 0 },
      soakedMinutes: 60,
    });
  });

  it("halts at the check's deadline, and stays halted until a retry", async () => {
    const { world, monitoring } = await soaking();
    const start = world.now;
    expect({ code: (await world.rest()).problem.code, minutes: minutesSince(world, start) }).toEqual({
      code: 'CHECK_FAILED',
      minutes: 30,
    });
    await world.steer('retry');
    await world.runFor('20m');
    expect((await world.campaign()).waitingOn.reason).toBe('CHECK');
    await world.rest();
    monitoring.value = () => 0;
    await world.runFor('2h');
    expect({ status: (await world.campaign()).status, touched: world.touched }).toEqual({
      status: 'halted',
      touched: ['staging'],
    });
    await world.steer('retry');
    expect((await world.rest()).status).toBe('succeeded');
  });
});

describe('in a plan', () => {
  it("shows each check's result, and warns of one that fails", async () => {
    const { world, monitoring } = checked([check('errors'), check('latency')]);
    monitoring.value = (name) => (name === 'errors' ? 2 : 1);
    const expected = {
      checks: [
        { name: 'errors', passes: false, value: 2 },
        { name: 'latency', passes: true, value: 1 },
      ],
      findings: expect.arrayContaining([expect.objectContaining({ code: 'CHECK', severity: 'warning' })]),
    };
    expect(await world.plan(STAGING)).toMatchObject(expected);
    expect((await world.preview(patching(wave('all', ['staging'])))).waves[0].clusters[0]).toMatchObject(expected);
  });

  it('leaves STORAGE_NEEDS_HOOK standing', async () => {
    const { world } = checked();
    world.sim.ibm.cluster('staging').kube.deploy({ name: 'px', owner: 'DaemonSet', image: 'portworx/oci-monitor:3' });
    expect((await world.plan(STAGING)).findings).toContainEqual(
      expect.objectContaining({ code: 'STORAGE_NEEDS_HOOK', severity: 'blocker' }),
    );
  });
});

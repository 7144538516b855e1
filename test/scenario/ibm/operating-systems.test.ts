import { describe, expect, it } from '@jest/globals';
import { PATCH, version } from '../../support/world.js';
import { image, oneCluster, ROKS } from '../../support/ibm.js';

const runningOn = (operatingSystem, spec = ROKS) => oneCluster({ ...spec, pool: { operatingSystem } });

describe('the two names of RHEL 9', () => {
  it.each([
    { has: 'REDHAT_9_64', wanted: 'RHEL_9_64' },
    { has: 'RHEL_9_64', wanted: 'REDHAT_9_64' },
  ])('leave nothing to do from $has to $wanted', async ({ has, wanted }) => {
    expect(await runningOn(has).plan(image(wanted))).toMatchObject({ steps: [], findings: [], sourceChanges: [] });
  });

  it('are no pending change when a pool has one and its workers the other', async () => {
    const { iks, findings } = runningOn('REDHAT_9_64');
    iks.pools[0].operatingSystem = 'RHEL_9_64';
    expect(await findings(PATCH)).toEqual([]);
  });

  it('are sent as IBM offers them, and proved under either', async () => {
    const { world, iks, roll } = runningOn('REDHAT_8_64');
    world.sim.fault = (_request, serve) => {
      const answer = serve();
      return { ...answer, body: answer.body.replace(/(OperatingSystem|operatingSystem)":"RHEL/g, '$1":"REDHAT') };
    };
    expect(await roll(image('REDHAT_9_64'))).toMatchObject({ status: 'succeeded' });
    expect(iks.liveWorkers).toMatchObject([{ operatingSystem: 'RHEL_9_64' }, { operatingSystem: 'RHEL_9_64' }]);
  });
});

it.each([
  { has: 'RHEL_9_64', wanted: 'RHCOS' },
  { has: 'RHCOS', wanted: 'RHEL_9_64' },
])('refuses to move a pool from $has to $wanted', async ({ has, wanted }) => {
  expect(await runningOn(has).findings(image(wanted))).toMatchObject([{ severity: 'blocker', code: 'NEEDS_NEW_POOL' }]);
});

describe("workers on an older minor than the master's", () => {
  const lagging = { master: '1.34.9_1544' };

  it.each(['vpc-gen2', 'classic'])('take another operating system only after that minor, on %s', async (provider) => {
    const { iks, findings, roll } = oneCluster({ ...lagging, provider });
    expect(await findings(image('UBUNTU_22_64'))).toMatchObject([
      { severity: 'blocker', code: 'IMAGE_NEEDS_VERSION', hint: expect.stringContaining('1.34') },
    ]);
    await roll(version('1.34'));
    expect(await roll(image('UBUNTU_22_64'))).toMatchObject({ status: 'succeeded' });
    expect(iks.liveWorkers.map(({ operatingSystem }) => operatingSystem)).toEqual(['UBUNTU_22_64', 'UBUNTU_22_64']);
  });

  it("are said to get their pool's operating system with a version, and not with a patch", async () => {
    const { iks, findings } = oneCluster(lagging);
    iks.pools[0].operatingSystem = 'UBUNTU_22_64';
    expect(await findings(PATCH)).toMatchObject([{ code: 'WORKERS_ON_OLDER_MINOR' }]);
    expect(await findings(version('1.34'))).toMatchObject([{ code: 'OPERATING_SYSTEM_CHANGES' }]);
  });

  it('are not taken down for an operating system when the master moved on in mid-drain', async () => {
    const { world, iks, submit, calls } = oneCluster({}, { lagMs: 1 });
    const id = await submit(image('UBUNTU_22_64'));
    await world.runUntil(() => calls('cordon').length > 0);
    iks.master.version = '1.34.9_1544';
    expect((await world.settle(id)).problem.code).toBe('MASTER_MOVED');
    expect(world.record.disruptions).toEqual([]);
  });
});

describe('an unsupported operating system', () => {
  it.each(['vpc-gen2', 'classic'])('blocks whatever would install it again, on %s', async (provider) => {
    const { findings } = runningOn('UBUNTU_20_64', { provider });
    for (const change of [PATCH, version('1.34')])
      expect(await findings(change)).toMatchObject([{ severity: 'blocker', code: 'UNSUPPORTED_OPERATING_SYSTEM' }]);
    expect(await findings({ ...version('1.34'), scope: 'control-plane' })).toEqual([]);
  });

  it('can be left for a supported one, with a warning that IBM may refuse', async () => {
    const { findings, roll } = runningOn('UBUNTU_20_64', {});
    expect(await findings(image('UBUNTU_24_64'))).toMatchObject([
      { severity: 'warning', code: 'UNSUPPORTED_OPERATING_SYSTEM' },
    ]);
    expect(await roll(image('UBUNTU_24_64'))).toMatchObject({ status: 'succeeded' });
  });
});

import { describe, expect, it } from '@jest/globals';
import { CampaignWorld, patching, wave } from '../../support/campaigns.js';
import { PATCH } from '../../support/world.js';

const HOUR = 3_600_000;

describe("the workloads in a wave's soak", () => {
  async function soaking(rollout) {
    const world = new CampaignWorld(['staging', 'prod']);
    const { waves } = patching(wave('canary', ['staging'], { soak: '2h' }), wave('prod', ['prod']));
    await world.launch({ intent: { change: PATCH, rollout }, waves });
    await world.waitsFor('SOAK');
    const soakFrom = world.now;
    await world.runFor('1h');
    const { pods } = world.sim.ibm.cluster('staging').kube;
    const setReady = (app, ready) => (pods.find(({ workload }) => workload.name === app).ready = ready);
    const nextWaveAt = () => world.record.writes.find(({ cluster }) => cluster === 'prod').at;
    return { world, setReady, soakFrom, nextWaveAt };
  }

  it.each(['web', 'log-agent'])('halt the campaign when %s stays short of a pod', async (app) => {
    const { world, setReady } = await soaking();
    setReady(app, false);

    const { problem } = await world.rest();

    expect(problem).toMatchObject({ code: 'SOAK_FAILED', message: expect.stringContaining(`/${app}`) });
    expect(world.touched).toEqual(['staging']);
  });

  it('start it anew after an outage that lasted', async () => {
    const { world, setReady, nextWaveAt } = await soaking();
    setReady('web', false);
    await world.runFor('20m');
    setReady('web', true);
    const back = world.now;

    expect((await world.rest()).status).toBe('succeeded');
    expect(nextWaveAt() - back).toBeGreaterThanOrEqual(2 * HOUR);
  });

  it('do not start it anew for a pod that is back at the next look', async () => {
    const { world, setReady, soakFrom, nextWaveAt } = await soaking();
    setReady('web', false);
    await world.waitsFor('WAVE_UNHEALTHY');
    setReady('web', true);

    expect((await world.rest()).status).toBe('succeeded');
    expect(nextWaveAt() - soakFrom).toBeLessThan(2.5 * HOUR);
  });

  it('are left out with a workloadTimeout of 0s', async () => {
    const { world, setReady } = await soaking({ workloadTimeout: '0s' });
    setReady('web', false);

    expect((await world.rest()).status).toBe('succeeded');
  });
});

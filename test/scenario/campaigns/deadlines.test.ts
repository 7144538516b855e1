import { describe, expect, it } from '@jest/globals';
import { campaignKind } from '../../../src/campaigns/engine/evolve.js';
import { StreamRepository, SYSTEM } from '../../../src/platform/store/stream-repository.js';
import { MINUTE } from '../../support/calendar.js';
import { CampaignWorld, patching, wave } from '../../support/campaigns.js';

const countOf = async (world, type) => (await world.eventTypes('campaign:c')).filter((one) => one === type).length;

async function pauseFor(world, duration) {
  await world.steer('pause');
  await world.runFor(duration);
  await world.steer('resume');
}

describe('a cluster that did not answer at its turn', () => {
  it.each([0, 1])('is not given up for a second blip after a long pause, with tolerate: %i', async (tolerate) => {
    const world = new CampaignWorld(['staging']);
    await world.launch(patching(wave('only', ['staging'], { tolerate })));
    world.cutOff('staging');
    await world.waitsFor('PROVIDER_UNREACHABLE');
    await pauseFor(world, '2h');
    await world.runFor('1m');
    world.sim.fault = undefined;
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('shares its last minutes with the others that do not answer', async () => {
    const dark = ['prod-a', 'prod-b', 'prod-c', 'prod-d', 'prod-e', 'prod-f'];
    const world = new CampaignWorld(dark);
    await world.launch(patching(wave('only', ['prod-*'], { tolerate: 6 })));
    world.lagMs = 1000;
    world.cutOff(...dark);
    await world.runFor('61m');
    const withinGrace = await countOf(world, 'ClusterTolerated');
    await world.runFor('3m');
    expect({ withinGrace, afterIt: await countOf(world, 'ClusterTolerated') }).toEqual({ withinGrace: 0, afterIt: 6 });
  });

  it('stays the reason for a halt that was stored before there was a grace', async () => {
    const world = new CampaignWorld(['staging']);
    await world.launch(patching(wave('only', ['staging'])));
    world.cutOff('staging');
    await world.waitsFor('PROVIDER_UNREACHABLE');
    world.sim.fault = undefined;
    const halt = ({ waves }) => ({
      problem: { code: 'PROVIDER_UNREACHABLE', message: 'staging could not be read for 1h.', hint: '' },
      culprits: [waves[0].members[0].key],
      retryable: true,
    });
    await new StreamRepository(campaignKind, world.runtime).update('campaign:c', SYSTEM, (state) => [
      { type: 'CampaignHalted', data: halt(state) },
    ]);
    await world.runFor('10m');
    expect({ status: (await world.campaign()).status, touched: world.touched }).toEqual({
      status: 'halted',
      touched: [],
    });
  });
});

describe('a cluster that was unhealthy in a soak', () => {
  async function ailing(tolerate) {
    const world = new CampaignWorld(['staging']);
    await world.launch(patching(wave('only', ['staging'], { soak: '20m', tolerate })));
    await world.waitsFor('SOAK');
    world.cutOff('staging');
    await world.waitsFor('WAVE_UNHEALTHY');
    return world;
  }

  it.each([0, 1])('passes if it was fixed during a long pause, with tolerate: %i', async (tolerate) => {
    const world = await ailing(tolerate);
    world.sim.fault = undefined;
    await pauseFor(world, '2h');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('halts the campaign at its deadline, until a person retries', async () => {
    const world = await ailing(0);
    const since = world.now;
    const { problem } = await world.rest();
    expect({ code: problem.code, minutes: Math.round((world.now - since) / MINUTE) }).toEqual({
      code: 'SOAK_FAILED',
      minutes: 60,
    });
    world.sim.fault = undefined;
    await pauseFor(world, '1m');
    await world.runFor('1h');
    expect((await world.campaign()).status).toBe('halted');
    await world.steer('retry');
    expect((await world.rest()).status).toBe('succeeded');
  });
});

// A process stalls just before it stores one cluster's upgrade, and the campaign goes on without it.
import { expect, it } from '@jest/globals';
import { HOUR, MINUTE } from '../../support/calendar.js';
import { CampaignWorld, patching, wave } from '../../support/campaigns.js';

/** The first cluster stops answering while the process stands still. The function that is returned ends that. */
async function stalledFor(ms) {
  const world = new CampaignWorld(['prod-a', 'prod-b']);
  await world.launch(patching(wave('prod', ['prod-*'], { concurrency: 1, tolerate: 1 })));
  let commits = 0;
  world.stallAt = (point) => (point === 'before commit' && ++commits === 2 ? ms : 0);
  await world.step();
  world.cutOff('prod-a');
  return { world, answerAgain: () => (world.sim.fault = undefined) };
}

it('keeps the late upgrade back until the wave has room for it', async () => {
  const { world, answerAgain } = await stalledFor(5 * MINUTE);
  await world.runUntil(() => world.touched.length > 0);
  answerAgain();
  await world.runUntil(async () => (await world.upgraded()).length === 2);
  await world.runFor('2m');
  const [, late] = await world.store.find({ kind: 'upgrade' });
  expect((await world.get(late.id)).waitingOn.reason).toBe('WAVE_FULL');
  expect((await world.rest()).status).toBe('succeeded');
  const [first, second] = await world.store.find({ kind: 'upgrade' });
  expect(world.touched).toEqual(['prod-b', 'prod-a']);
  expect(second.state.finished[0].startedAt).toBeGreaterThanOrEqual(first.state.ended.at);
});

it('aborts the late upgrade if the campaign has ended without its cluster', async () => {
  const { world, answerAgain } = await stalledFor(5 * HOUR);
  expect((await world.rest()).status).toBe('partial');
  answerAgain();
  await world.runFor('6h');
  const upgrades = await world.store.find({ kind: 'upgrade' });
  expect(upgrades.map(({ status }) => status)).toEqual(['succeeded', 'aborted']);
  expect(world.touched).toEqual(['prod-b']);
});

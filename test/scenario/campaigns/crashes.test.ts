import { expect, it } from '@jest/globals';
import { ADMIN, brokenPromises, crashAtEveryPoint } from '../../support/world.js';
import { CampaignWorld, NEW, patching, wave } from '../../support/campaigns.js';

const CLUSTERS = ['staging', 'prod-a', 'prod-b'];
const RUN = 'weekly@2027-01-09T2200Z';

function makeWorld() {
  const world = new CampaignWorld(CLUSTERS, { workers: 1, now: Date.parse('2027-01-09T21:59:00Z') });
  world.lagMs = 45_000;
  return world;
}
const document = (...waves) => {
  const { intent } = patching();
  return { intent: { ...intent, accept: ['SINGLE_NODE_POOL'] }, waves };
};

it('gives each cluster exactly one upgrade, wherever a scheduled campaign crashes', async () => {
  const points = await crashAtEveryPoint(makeWorld, async (world) => {
    await world.window();
    await world.schedule(
      document(
        wave('canary', ['staging'], { soak: '2m' }),
        wave('prod', ['prod-*'], { concurrency: 2, approval: 'required' }),
      ),
    );
    await world.rest(RUN);
    expect(world.touched).toEqual(['staging']);
    await world.steer('approve', ADMIN, RUN);
    expect((await world.rest(RUN)).status).toBe('succeeded');
    await world.runFor('1d');
    expect({ runs: await world.runs(), upgraded: await world.upgraded() }).toEqual({ runs: [RUN], upgraded: CLUSTERS });
    expect(CLUSTERS.map((name) => world.versions(name))).toEqual([[NEW], [NEW], [NEW]]);
    expect(brokenPromises(world.record)).toEqual([]);
  });
  expect(points).toBeGreaterThan(50);
});

it('passes on a pause, a resume and an abort, wherever it crashes', async () => {
  await crashAtEveryPoint(makeWorld, async (world) => {
    await world.launch(document(wave('all', ['*'], { concurrency: 2, intent: { notBefore: '2027-02-01T00:00:00Z' } })));
    const statuses = async () => {
      await world.runFor('2h');
      return (await world.store.find({})).map(({ status }) => status);
    };
    expect(await statuses()).toEqual(['waiting', 'waiting', 'waiting']);
    for (const [command, status] of Object.entries({ pause: 'paused', resume: 'waiting', abort: 'aborted' })) {
      await world.steer(command);
      expect(await statuses()).toEqual([status, status, status]);
    }
  });
});

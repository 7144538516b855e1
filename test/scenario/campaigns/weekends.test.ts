import { expect, it } from '@jest/globals';
import { brokenPromises, PATCH, version } from '../../support/world.js';
import { CampaignWorld, NEW, patching, upgradeOf, wave } from '../../support/campaigns.js';

const roles = ['etcd', 'control-plane', 'worker'];
const addRke2 = (world, name) => world.sim.rancher.add({ name, pools: [{ name: 'all', size: 3, roles }] });
const kubelets = ({ nodes }) => [...new Set([...nodes.values()].map(({ nodeInfo }) => nodeInfo.kubeletVersion))];

it('takes IBM, RKE2 and EKS through several weekends, and holds every later wave while the canary is halted', async () => {
  const world = new CampaignWorld(['staging', 'prod-ibm']);
  const rke2 = addRke2(world, 'prod-rke2');
  const eks = world.sim.rancher.hosted.add({ name: 'prod-eks', provider: 'eks', groups: [{ name: 'general' }] });
  const staging = world.sim.ibm.cluster('staging');
  staging.workerFates.push('stuck');
  await world.window();
  await world.schedule(
    patching(
      wave('canary', ['staging'], { soak: '24h' }),
      wave('prod', ['prod-*', '!prod-eks'], { concurrency: 2 }),
      wave('eks', ['prod-eks'], { intent: { change: version('1.34') } }),
    ),
  );
  const first = 'weekly@2027-01-09T2200Z';
  const halted = await world.rest(first, '7d');
  expect(halted.problem).toMatchObject({ code: 'UPGRADE_HALTED', message: expect.stringContaining('staging') });

  await world.skipTo('2027-01-20T12:00:00Z');
  expect({ touched: world.touched, upgraded: await world.upgraded() }).toEqual({
    touched: ['staging'],
    upgraded: ['staging'],
  });

  staging.heal(staging.liveWorkers.find(({ state }) => state !== 'deployed'));
  await world.command(upgradeOf(halted, 'staging'), 'retry');
  await world.runFor('5d');
  expect({ versions: world.versions('staging'), touched: world.touched }).toEqual({
    versions: [NEW],
    touched: ['staging'],
  });

  expect(await world.rest(first, '14d')).toMatchObject({ status: 'succeeded', progress: { done: 4, total: 4 } });
  expect({ ibm: world.versions('prod-ibm'), rke2: kubelets(rke2.kube) }).toEqual({
    ibm: [NEW],
    rke2: ['v1.33.12+rke2r1'],
  });
  expect(kubelets(eks.cloud.kube)).toEqual([expect.stringMatching(/^v1\.34\./)]);
  expect(await world.upgraded()).toEqual(['staging', 'prod-ibm', 'prod-rke2', 'prod-eks']);

  const disruptions = world.record.disruptions.length;
  const next = 'weekly@2027-02-06T2200Z';
  expect((await world.rest(next, '14d')).status).toBe('succeeded');
  expect(await world.runs()).toEqual([first, 'STILL_GOING', 'STILL_GOING', 'STILL_GOING', next]);
  expect(world.record.disruptions).toHaveLength(disruptions);
  const sinceOpening = ({ at }) => (at - Date.parse('2027-01-09T22:00:00Z')) % (7 * 86_400_000);
  expect(Math.max(...world.record.disruptions.map(sinceOpening))).toBeLessThan(8 * 3_600_000);
  expect(brokenPromises(world.record)).toEqual([]);
});

it('gives every wave the RKE2 release that was newest at submission', async () => {
  const world = new CampaignWorld([]);
  const clusters = ['staging', 'prod'].map((name) => addRke2(world, name));
  await world.launch(patching(wave('canary', ['staging'], { soak: '3h' }), wave('prod', ['prod'])));
  await world.waitsFor('SOAK');
  world.sim.rancher.inPlace.releases.push('v1.33.13+rke2r1');
  world.restart();
  expect((await world.plan({ cluster: 'prod', change: PATCH })).steps.at(-1).to).toBe('v1.33.13+rke2r1');
  expect((await world.rest()).status).toBe('succeeded');
  expect(clusters.map(({ kube }) => kubelets(kube))).toEqual([['v1.33.12+rke2r1'], ['v1.33.12+rke2r1']]);
});

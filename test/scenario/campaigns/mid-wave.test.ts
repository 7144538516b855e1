import { expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { MINUTE } from '../../support/calendar.js';
import { CampaignWorld, patching, upgradeOf, wave } from '../../support/campaigns.js';
import { PATCH, version } from '../../support/world.js';

const TWO_WAVES = patching(wave('canary', ['staging']), wave('prod', ['prod-a']));

it('ends an aborted campaign whose upgrade has to drain a worker to give its spares back', async () => {
  const world = new CampaignWorld(['staging']);
  await world.launch({ intent: { change: PATCH, rollout: { maxSurge: 2 } }, waves: [wave('all', ['staging'])] });
  await world.runUntil(() => world.record.disruptions.length === 1);
  await world.steer('abort');
  expect({
    status: (await world.rest('c', '3h')).status,
    workers: world.sim.ibm.cluster('staging').liveWorkers.length,
  }).toEqual({ status: 'aborted', workers: 2 });
});

it('shows what its upgrade waits for, and no longer than that lasts', async () => {
  const world = new CampaignWorld();
  await world.window({ timezone: 'UTC', start: '10:10', end: '16:00' });
  await world.launch({ ...TWO_WAVES, intent: { change: PATCH, window: 'weekend' } });
  await world.runFor('3m');
  const first = (await world.campaign()).waitingOn.reason;
  world.sim.ibm.cluster('staging').kube.reachable = false;
  await world.runFor('70m');
  expect({ first, second: (await world.campaign()).waitingOn.reason }).toEqual({
    first: 'WINDOW',
    second: 'KUBERNETES_UNREACHABLE',
  });
});

it.each([
  { outage: '10m', outcome: { status: 'succeeded' } },
  { outage: '90m', outcome: { status: 'halted', problem: { code: 'PROVIDER_UNREACHABLE' } } },
])('is $outcome.status if a Kubernetes API is out of reach for $outage at its turn', async ({ outage, outcome }) => {
  const world = new CampaignWorld();
  await world.launch(TWO_WAVES);
  const { kube } = world.sim.ibm.cluster('staging');
  kube.reachable = false;
  await world.runFor(outage);
  kube.reachable = true;
  expect(await world.rest()).toMatchObject(outcome);
});

it('gives the whole soak to a tolerated cluster that is mended in mid-soak', async () => {
  const world = new CampaignWorld();
  const { kube } = world.sim.ibm.cluster('prod-a');
  await world.launch(patching(wave('first', ['staging']), wave('prod', ['prod-*'], { tolerate: 1, soak: '2h' })));
  kube.startFailure = () => 'ImagePullBackOff';
  const mended = upgradeOf(await world.waitsFor('SOAK'), 'prod-a');
  await world.runFor('100m');
  kube.mendStarts();
  await world.command(mended, 'retry');
  await world.settle(mended);
  const endedAt = world.now;
  const { status } = await world.rest();
  expect({ status, soakedMinutes: Math.round((world.now - endedAt) / MINUTE) }).toEqual({
    status: 'succeeded',
    soakedMinutes: 120,
  });
});

it("waits if Rancher's list of versions fails at a cluster's turn", async () => {
  const world = new CampaignWorld([], { fleet: true });
  await world.launch({ intent: { change: version('1.34') }, waves: [wave('only', ['aks-managed'])] });
  world.sim.fault = ({ path }, serve) => (path.startsWith('/meta/') ? badGateway() : serve());
  await world.runFor('10m');
  expect(await world.campaign()).toMatchObject({ status: 'waiting', waitingOn: { reason: 'PROVIDER_UNREACHABLE' } });
  world.sim.fault = undefined;
  expect((await world.rest()).status).toBe('succeeded');
});

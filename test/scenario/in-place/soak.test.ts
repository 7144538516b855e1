import { expect, it } from '@jest/globals';
import { flags, Shop } from '../../support/in-place.js';

async function soaking() {
  const world = new Shop();
  const { kube } = world.cluster;
  kube.deploy({ name: 'api', replicas: 2, on: world.names('work') });
  kube.startFailure = ({ name }) => (name === 'api' ? 'ImagePullBackOff' : undefined);
  const id = await world.start(flags(['max-pods=200']), {
    pools: ['work'],
    rollout: { soak: '5m', nodeTimeout: '20m', workloadTimeout: '2h' },
  });
  await world.runUntil(async () => (await world.get(id)).waitingOn.reason === 'SOAK');
  const blip = async () => {
    kube.reachable = false;
    await world.runFor('1m');
    kube.reachable = true;
  };
  return { world, id, blip };
}

it('starts a soak over if the Kubernetes API drops out in it', async () => {
  const { world, id, blip } = await soaking();
  await blip();
  expect(await world.eventTypes(id)).toContain('SoakBroken');
});

it('does not fail a finished soak for a blip while it waits for workloads', async () => {
  const { world, id, blip } = await soaking();
  await world.runFor('1h');
  await blip();
  world.cluster.kube.mendStarts();
  expect(await world.settle(id)).toMatchObject({ status: 'succeeded', problem: null });
  expect(await world.eventTypes(id)).not.toContain('SoakBroken');
});

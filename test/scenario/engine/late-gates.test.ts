// What shuts a gate may come about after a step has started, when nothing else would hold the step back.
import { expect, it } from '@jest/globals';
import { cordoned, namesIn, shop } from '../../support/rke2.js';
import { addCluster, brokenPromises, PATCH, World } from '../../support/world.js';

it('takes no node when it is paused while a step is still preparing', async () => {
  const { world, cluster, record } = shop();
  const [node] = namesIn(cluster, 'work');
  const id = await world.submit({ cluster: 'shop', change: { type: 'recycle', nodes: [node] } });
  const isPreparing = ({ step, gated }) => step.kind === 'node' && !gated;
  await world.runUntil(async () => (await world.store.load(id)).state.active.some(isPreparing));
  await world.command(id, 'pause');
  const { status } = await world.settle(id);
  expect({ status, disruptions: record.disruptions, cordoned: cordoned(cluster) }).toEqual({
    status: 'paused',
    disruptions: [],
    cordoned: [],
  });
  await world.command(id, 'resume');
  expect((await world.settle(id)).status).toBe('succeeded');
});

it('replaces no half-drained node while the Kubernetes API is out of reach', async () => {
  const world = new World({ fleet: false, lagMs: 15_000 });
  const { kube } = addCluster(world.sim, 'shop', ['a', 'b']);
  kube.podStopMs = 60_000;
  const id = await world.submit({ cluster: 'shop', change: PATCH });
  await world.runUntil(() => world.record.calls('cordon').length > 0);
  kube.reachable = false;
  await world.runFor('10m');
  expect({ replaced: world.record.calls('replaceWorker'), reason: (await world.get(id)).waitingOn?.reason }).toEqual({
    replaced: [],
    reason: 'KUBERNETES_UNREACHABLE',
  });
  kube.reachable = true;
  const { status } = await world.settle(id);
  expect({ status, broken: brokenPromises(world.record) }).toEqual({ status: 'succeeded', broken: [] });
});

// A revert makes the servers due again after Rancher has begun on a worker, and Rancher always finishes them first.
// Two nodes are then out at once, which a person has to accept.
import { expect, it } from '@jest/globals';
import { json } from '../../../src/simulator/world.js';
import { entry, metadata, Shop } from '../../support/in-place.js';
import { ADMIN } from '../../support/world.js';

const LABEL = metadata({ labels: { set: { tier: 'web' } } });

function shopWhoseWorkersBreak() {
  const breaksWorkers = entry(['no-such-flag'], { tier: 'web', 'rke.cattle.io/worker-role': 'true' });
  return new Shop({ rkeConfig: { machineSelectorConfig: [breaksWorkers] } });
}

async function revertWithServersFirst(shop, id) {
  await expect(shop.revert(id)).rejects.toThrow(
    /has taken shop-work-\S+ out of service.* after restarting shop-control/,
  );
  const revert = await shop.core.submissions.revert(id, ADMIN, { accept: ['SERVERS_FIRST'] });
  await shop.finish(revert.state.id);
  expect(shop.cluster.object.spec).toEqual(shop.before);
}

it('reverts the servers, and then the worker that Rancher was already asking for', async () => {
  const shop = new Shop();
  const id = await shop.start(LABEL, { rollout: { retries: 0 } });
  shop.sim.fault = ({ method, path }, serve) =>
    method === 'PATCH' && /\/secrets\/.*-work-/.test(path) ? json(400, {}) : serve();
  expect((await shop.settle(id)).problem.code).toBe('REQUEST_REFUSED');
  shop.sim.fault = undefined;
  const [server] = shop.restarted();
  await revertWithServersFirst(shop, id);
  expect(shop.restarted()).toEqual([server, server]);
});

it('reverts the servers, and then the worker that the change brought down', async () => {
  const shop = shopWhoseWorkersBreak();
  const id = await shop.start(LABEL, { rollout: { nodeTimeout: '5m' } });
  expect((await shop.settle(id)).problem.code).toBe('NODE_TIMEOUT');
  const [server, worker] = shop.restarted();
  await revertWithServersFirst(shop, id);
  expect(shop.restarted()).toEqual([server, worker, server, worker]);
});

it('halts a revert at its turn if the worker that was in flight does not come back', async () => {
  const shop = shopWhoseWorkersBreak();
  const id = await shop.start(LABEL, { rollout: { nodeTimeout: '5m' } });
  await shop.runUntil(() => shop.restarted().length === 2);
  expect((await shop.settle(await shop.revert(id))).problem.code).toBe('SERVERS_FIRST');
  const revert = await shop.core.submissions.revert(id, ADMIN, { accept: ['SERVERS_FIRST'] });
  await shop.finish(revert.state.id);
  expect(shop.cluster.object.spec).toEqual(shop.before);
});

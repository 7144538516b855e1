import { expect, it } from '@jest/globals';
import { flags, SERVER, Shop } from '../../support/in-place.js';

const FATAL = flags(['v=2']);

function shopWithFatalFlag() {
  const shop = new Shop({ pools: [{ name: 'control', roles: SERVER }, { name: 'work' }] });
  shop.planner.fatalFlags.add('v=2');
  return shop;
}

it('says at once that Rancher waits for the kubelet, and halts minutes later rather than at nodeTimeout', async () => {
  const shop = shopWithFatalFlag();
  const id = await shop.start(FATAL);
  await shop.runUntil(() => shop.restarted().length > 0);
  await shop.runFor('1m');
  expect((await shop.store.load(id)).state.waiting.message).toContain('its kubelet has not started');
  const { problem } = await shop.settle(id, '4m');
  expect(problem).toMatchObject({ code: 'NODE_FAILED', message: expect.stringContaining('v=2 in place of no flags') });
  expect(shop.restarted()).toEqual(shop.names('work'));
});

it('raises no alarm over a restart whose probes fail for two minutes', async () => {
  const shop = new Shop();
  shop.planner.restartMs = 120_000;
  await shop.make(flags(['v=2']));
});

it('does not take flags on a Node that still reads Ready for proof, while Rancher says nothing of the machine', async () => {
  const shop = shopWithFatalFlag();
  shop.planner.staleReadyMs = 50_000;
  shop.planner.unreconciled.add(shop.names('work')[0]);
  const upgrade = await shop.settle(await shop.start(FATAL, { rollout: { nodeTimeout: '5m' } }));
  expect(upgrade).toMatchObject({ status: 'halted', progress: { done: 0 } });
  expect(shop.restarted()).toEqual(shop.names('work'));
});

it('does not find a node done that shows the flag which stopped its kubelet', async () => {
  const shop = shopWithFatalFlag();
  const { id } = await shop.settle(await shop.start(FATAL, { pools: ['work'] }));
  const again = await shop.settle(await shop.start(FATAL, { pools: ['work'], supersedes: id }));
  expect(again).toMatchObject({ status: 'halted', problem: { code: 'NODE_FAILED' } });
});

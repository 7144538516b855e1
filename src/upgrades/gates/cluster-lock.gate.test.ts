import { expect, it } from '@jest/globals';
import { ask, MINUTE, NOW, reads, TOOK_CLUSTER, upgrade } from '../../../test/support/given.js';
import { clusterLockGate } from './cluster-lock.gate.js';

const stream = (state, wakeAt = NOW) => ({ id: state.id, state, status: 'waiting', wakeAt });
const askBehind = (earlier, state = upgrade()) =>
  ask(clusterLockGate, {
    moment: 'before-plan',
    state,
    read: reads({ openUpgrades: async () => [earlier, stream(state)] }),
  });

it('waits for the upgrade that has the cluster', async () => {
  const holder = stream(upgrade({ id: 'u0', events: [TOOK_CLUSTER] }));
  expect(await askBehind(holder)).toMatchObject({ wait: { message: 'Upgrade u0 is in progress on this cluster.' } });
});

it('waits for an earlier upgrade that could start, but not for one that sleeps', async () => {
  const earlier = upgrade({ id: 'u0' });
  expect(await askBehind(stream(earlier))).toMatchObject({
    wait: { message: 'Upgrade u0 is queued ahead of this one.' },
  });
  expect(await askBehind(stream(earlier, NOW + MINUTE))).toEqual({ is: 'pass' });
});

it('lets an upgrade that supersedes go ahead of the line', async () => {
  const urgent = upgrade({ intent: { supersedes: 'ended' } });
  expect(await askBehind(stream(upgrade({ id: 'u0' })), urgent)).toEqual({ is: 'pass' });
});

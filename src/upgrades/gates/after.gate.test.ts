import { expect, it } from '@jest/globals';
import { ask, reads, upgrade } from '../../../test/support/given.js';
import { afterGate } from './after.gate.js';

it.each([
  [undefined, { is: 'wait', wait: { reason: 'AFTER' } }],
  ['succeeded', { is: 'pass' }],
  ['partial', { is: 'fail', problem: { code: 'PREDECESSOR_FAILED' } }],
  ['aborted', { is: 'fail', problem: { code: 'PREDECESSOR_FAILED' } }],
])('answers for a predecessor whose ending is %s', async (status, expected) => {
  const predecessor = upgrade({ events: status ? [{ type: 'UpgradeEnded', data: { status } }] : [] });
  const read = reads({ upgrade: async () => predecessor });
  const state = upgrade({ intent: { after: 'u0' } });
  expect(await ask(afterGate, { moment: 'before-plan', state, read })).toMatchObject(expected);
});

import { expect, it } from '@jest/globals';
import { ask, upgrade } from '../../../test/support/given.js';
import { approvalGate } from './approval.gate.js';

it('waits until the upgrade is approved', async () => {
  expect(await ask(approvalGate, { state: upgrade({ needsApproval: true }) })).toMatchObject({
    wait: { reason: 'APPROVAL' },
  });
  const approved = upgrade({ needsApproval: true, events: [{ type: 'UpgradeApproved', data: {} }] });
  expect(await ask(approvalGate, { state: approved })).toEqual({ is: 'pass' });
});

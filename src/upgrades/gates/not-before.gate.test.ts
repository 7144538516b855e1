import { expect, it } from '@jest/globals';
import { ask, MINUTE, NOW, reads, upgrade } from '../../../test/support/given.js';
import { notBeforeGate } from './not-before.gate.js';

it('waits until notBefore, and passes from then on', async () => {
  const given = { moment: 'before-plan', state: upgrade({ intent: { notBefore: '2027-01-04T09:01:00Z' } }) };
  expect(await ask(notBeforeGate, given)).toMatchObject({
    wait: { reason: 'NOT_BEFORE', until: '2027-01-04T09:01:00.000Z' },
  });
  expect(await ask(notBeforeGate, { ...given, read: reads({ now: NOW + MINUTE }) })).toEqual({ is: 'pass' });
});

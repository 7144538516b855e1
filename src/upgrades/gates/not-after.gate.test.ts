import { expect, it } from '@jest/globals';
import { ask, MINUTE, NOW, reads, upgrade } from '../../../test/support/given.js';
import { notAfterGate } from './not-after.gate.js';

const state = upgrade({ intent: { notAfter: '2027-01-04T09:01:00Z' } });
const late = reads({ now: NOW + MINUTE });

it('passes until notAfter, and fails from then on', async () => {
  expect(await ask(notAfterGate, { state })).toEqual({ is: 'pass', until: NOW + MINUTE });
  expect(await ask(notAfterGate, { state, read: late })).toMatchObject({ problem: { code: 'NOT_AFTER_PASSED' } });
});

it('lets an upgrade with no step left end after it', async () => {
  expect(await ask(notAfterGate, { moment: 'before-plan', state, read: late, step: undefined })).toEqual({
    is: 'pass',
  });
});

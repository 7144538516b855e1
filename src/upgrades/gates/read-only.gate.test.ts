import { expect, it } from '@jest/globals';
import { ask } from '../../../test/support/given.js';
import { readOnlyGate } from './read-only.gate.js';

const gateFor = (readOnly) => readOnlyGate({ providerOf: () => ({ connection: 'ibm', readOnly }) });

it('fails only on a connection that is read-only', async () => {
  expect(await ask(gateFor(true))).toMatchObject({ is: 'fail', problem: { code: 'READ_ONLY_CONNECTION' } });
  expect(await ask(gateFor(false))).toEqual({ is: 'pass' });
});

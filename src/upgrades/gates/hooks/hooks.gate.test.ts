import { expect, it } from '@jest/globals';
import { ask, MINUTE, nodeStep } from '../../../../test/support/given.js';
import { HooksGate } from './hooks.gate.js';

const hook = {
  name: 'storage',
  clusters: ['*'],
  when: ['before-drain'],
  deadlineMs: MINUTE,
  signer: { request: () => ({}) },
};
const answering = (verdict) =>
  new HooksGate([hook], async () => ({ status: 200, headers: {}, body: JSON.stringify({ verdict }) }));

it.each([
  ['go', { is: 'pass' }],
  ['wait', { wait: { reason: 'HOOK' }, deadline: { ms: MINUTE, then: { problem: { code: 'HOOK_TIMEOUT' } } } }],
  ['fail', { problem: { code: 'HOOK_FAILED' } }],
  ['nonsense', { wait: { message: expect.stringContaining('gave no usable answer') } }],
])('follows a hook that says %s', async (verdict, expected) => {
  expect(await ask(answering(verdict))).toMatchObject(expected);
});

it('asks no hook at a moment that it did not choose, or about a step without a node', async () => {
  const step = nodeStep('master', { kind: 'control-plane', node: undefined });
  expect(await ask(answering('fail'), { moment: 'after-proof' })).toEqual({ is: 'pass' });
  expect(await ask(answering('fail'), { step })).toEqual({ is: 'pass' });
});

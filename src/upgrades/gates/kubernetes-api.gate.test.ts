import { expect, it } from '@jest/globals';
import { ask, nodeStep, reads, upgrade } from '../../../test/support/given.js';
import { kubernetesApiGate } from './kubernetes-api.gate.js';

const read = reads({ view: { kubernetesProblem: 'connection refused' } });

it('waits while the API is out of reach, unless CANNOT_DRAIN is accepted', async () => {
  expect(await ask(kubernetesApiGate, { read })).toMatchObject({ wait: { reason: 'KUBERNETES_UNREACHABLE' } });
  const state = upgrade({ intent: { accept: ['CANNOT_DRAIN'] } });
  expect(await ask(kubernetesApiGate, { read, state })).toEqual({ is: 'pass' });
});

it('lets an upgrade of the control plane alone go on', async () => {
  const step = nodeStep('master', { kind: 'control-plane', node: undefined });
  expect(await ask(kubernetesApiGate, { read, step, state: upgrade({ steps: [step] }) })).toEqual({ is: 'pass' });
});

import { expect, it } from '@jest/globals';
import { ask, MINUTE, node, nodeStep, reads, upgrade } from '../../../test/support/given.js';
import { controlPlaneGate } from './control-plane.gate.js';

const given = (state, view) => reads({ view: { controlPlane: { state, detail: 'Updating.' }, ...view } });

it('waits for a busy control plane, for nodeTimeout at most', async () => {
  expect(await ask(controlPlaneGate, { read: given('busy') })).toMatchObject({
    wait: { message: 'The control plane is not ready: Updating.' },
    deadline: { ms: 60 * MINUTE, then: { problem: { code: 'CONTROL_PLANE_BUSY' } } },
  });
});

it('lets only a control-plane step start after a failed update', async () => {
  const step = nodeStep('master', { kind: 'control-plane', node: undefined });
  expect(await ask(controlPlaneGate, { read: given('failed'), step })).toEqual({ is: 'pass' });
  expect(await ask(controlPlaneGate, { read: given('failed') })).toMatchObject({ is: 'wait' });
});

it('lets a revert bring back a node that is down', async () => {
  const read = given('busy', { nodes: [node('a', { health: 'down' })] });
  expect(await ask(controlPlaneGate, { read, state: upgrade({ purpose: 'revert' }) })).toEqual({ is: 'pass' });
});

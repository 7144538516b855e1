import { expect, it } from '@jest/globals';
import { ask, reads, upgrade } from '../../../test/support/given.js';
import { localVolumesGate } from './local-volumes.gate.js';

const volume = {
  spec: { local: { path: '/data' }, claimRef: { namespace: 'db', name: 'data-0' } },
  status: { phase: 'Bound' },
};
const read = reads({ kubernetes: { list: async () => [volume], pods: async () => [] } });

it('fails before a machine with a local volume is replaced, and names the claim', async () => {
  expect(await ask(localVolumesGate, { read })).toMatchObject({
    problem: { code: 'LOCAL_VOLUMES_LOST', message: expect.stringContaining('db/data-0 (on a)') },
  });
});

it.each([
  ['the risk is accepted', { intent: { accept: ['LOCAL_VOLUMES_LOST'] } }],
  ['the change is made in place', { cluster: { provider: 'rke2' } }],
])('passes when %s', async (_title, given) => {
  expect(await ask(localVolumesGate, { read, state: upgrade(given) })).toEqual({ is: 'pass' });
});

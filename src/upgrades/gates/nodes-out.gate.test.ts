import { expect, it } from '@jest/globals';
import { ask, node, reads } from '../../../test/support/given.js';
import { nodesOutGate } from './nodes-out.gate.js';

const down = (id) => node(id, { health: 'down', detail: 'NotReady' });

it.each(['before-step', 'before-disruption'])('waits %s while another node is out, and blames it', async (moment) => {
  expect(await ask(nodesOutGate, { moment, read: reads({ view: { nodes: [node('a'), down('b')] } }) })).toMatchObject({
    wait: { reason: 'NODE_OUT', message: 'Out of service: b (NotReady).' },
    deadline: { then: { culprits: [{ id: 'b' }] } },
  });
});

it('takes a node that is down already, although another is out too', async () => {
  expect(await ask(nodesOutGate, { read: reads({ view: { nodes: [down('a'), down('b')] } }) })).toEqual({ is: 'pass' });
});

it('does not let an upgrade end while a node is missing from a pool', async () => {
  const read = reads({ view: { vacancies: [{ pool: 'default', zone: 'a' }] } });
  expect(await ask(nodesOutGate, { moment: 'before-end', step: undefined, read })).toMatchObject({ is: 'wait' });
});

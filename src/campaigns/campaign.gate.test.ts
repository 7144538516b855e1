import { expect, it } from '@jest/globals';
import { ask, nodeStep, TOOK_CLUSTER, upgrade } from '../../test/support/given.js';
import { campaignGate } from './campaign.gate.js';

const gateFor = (fields) =>
  campaignGate({ load: async () => ({ state: { name: 'q1', waves: [], approvedPatches: [], ...fields } }) });
const state = upgrade({ parent: 'campaign:q1' });

it('holds back a new upgrade of a halted campaign, but not one that has its cluster', async () => {
  const gate = gateFor({ halt: {} });
  expect(await ask(gate, { state })).toMatchObject({ wait: { reason: 'CAMPAIGN_HALTED' } });
  expect(await ask(gate, { state: upgrade({ parent: 'campaign:q1', events: [TOOK_CLUSTER] }) })).toEqual({
    is: 'pass',
  });
});

it('reports a fix pack that no earlier wave has tested, and waits', async () => {
  const members = [{ cluster: { provider: 'iks' }, ended: { versions: ['1.33.2_1500'] } }];
  const step = nodeStep('a', { to: '1.33.3_1510' });
  expect(await ask(gateFor({ waves: [{ phase: 'done', members }] }), { state, step })).toMatchObject({
    wait: { reason: 'CAMPAIGN_APPROVAL' },
    report: { type: 'PatchMoved', data: { version: '1.33.3_1510', tested: ['1.33.2_1500'] } },
  });
});

import { expect, it } from '@jest/globals';
import { ask, nodeStep, TOOK_CLUSTER, upgrade } from '../../test/support/given.js';
import { campaignGate } from './campaign.gate.js';

const state = upgrade({ parent: 'campaign:q1' });
const own = { key: state.clusterKey, cluster: state.cluster, upgrade: state.id };
const waveWith = (...members) => ({ phase: 'running', concurrency: 1, members });
const gateFor = (fields) =>
  campaignGate({
    load: async () => ({ state: { name: 'q1', waves: [waveWith(own)], approvedPatches: [], ...fields } }),
  });

it.each([
  ['it does not know of', { waves: [waveWith({ ...own, upgrade: undefined })] }, 'QUEUED'],
  ['it has skipped', { waves: [waveWith({ ...own, skipped: true })] }, 'QUEUED'],
  ['it has ended without', { ended: {}, waves: [waveWith({ ...own, upgrade: undefined })] }, 'CAMPAIGN_ENDED'],
  ['it has no room for', { waves: [waveWith({ ...own, place: 1 }, { key: 'b', upgrade: 'b' })] }, 'WAVE_FULL'],
  ['is first in line', { waves: [waveWith({ ...own, place: 1 }, { key: 'b', upgrade: 'b', place: 2 })] }, undefined],
])('judges an upgrade that %s', async (_how, fields, reason) => {
  const { is, wait } = await ask(gateFor(fields), { state });
  expect({ is, reason: wait?.reason }).toEqual({ is: reason ? 'wait' : 'pass', reason });
});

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
  expect(await ask(gateFor({ waves: [{ phase: 'done', members }, waveWith(own)] }), { state, step })).toMatchObject({
    wait: { reason: 'CAMPAIGN_APPROVAL' },
    report: { type: 'PatchMoved', data: { version: '1.33.3_1510', tested: ['1.33.2_1500'] } },
  });
});

import { expect, it } from '@jest/globals';
import { MINUTE, node, nodeStep, NOW, reads, TOOK_CLUSTER, upgrade } from '../../../test/support/given.js';
import { ProviderError } from '../../providers/port/index.js';
import { fail, PASS, waitFor } from '../gates/gate.js';
import { decide } from './decide.js';

const REPLACE = { key: 'replace', summary: 'replace a', write: {}, effect: { disrupts: 'a' }, repeatable: true };
const strategy = (move = { do: 'write', ...REPLACE }, steps = [nodeStep('a'), nodeStep('b')]) => ({
  plan: () => ({ steps, findings: [] }),
  next: () => move,
});

const event = (type, data) => ({ type, data });
const DRAINING = [
  TOOK_CLUSTER,
  event('StepStarted', { step: nodeStep('a') }),
  event('GatePassed', { step: 'a' }),
  event('DrainStarted', { step: 'a', node: 'a' }),
];
const NOT_AFTER = '2027-01-04T09:00:10.000Z';
const REQUESTED = [
  ...DRAINING,
  event('NodeDrained', { step: 'a', node: 'a' }),
  event('WriteRecorded', { step: 'a', request: REPLACE, notAfter: NOT_AFTER, slot: { id: 'a', incarnation: 'old' } }),
  event('WriteSettled', { step: 'a', index: 0, notAfter: NOT_AFTER, outcome: { is: 'accepted' } }),
];
const CORDONED = node('a');
CORDONED.kube.spec.unschedulable = true;

/** Decides once, and gives the decision with the types of its events and the kinds of its effects. */
async function when(state, given = {}, gates = []) {
  const inputs = reads({ strategy: strategy(), ...given });
  for (const gate of gates) inputs.gates.add(gate);
  const decision = await decide(state, inputs);
  return { ...decision, types: decision.events.map(({ type }) => type), does: decision.effects.map((one) => one.do) };
}

it('takes the cluster, passes the gates and cordons the node, and sends nothing yet', async () => {
  expect(await when(upgrade())).toMatchObject({
    types: ['ClusterTaken', 'StepStarted', 'GatePassed', 'DrainStarted', 'TaintsPlaced', 'WaitChanged'],
    does: ['taint', 'cordon'],
  });
});

it('records and sends the write once the node is seen cordoned and empty', async () => {
  expect(await when(upgrade({ events: DRAINING }), { view: { nodes: [CORDONED, node('b')] } })).toMatchObject({
    types: ['NodeDrained', 'WriteRecorded', 'WaitChanged'],
    does: ['send'],
  });
});

it('gives the node back if another goes out during the drain', async () => {
  const nodes = [CORDONED, node('b', { health: 'unsure' })];
  const { types, does } = await when(upgrade({ events: DRAINING }), {
    view: { nodes },
    strategy: strategy(undefined, [nodeStep('a')]),
  });
  expect(types[0]).toBe('StepAbandoned');
  expect(does).not.toContain('send');
});

it('does not ask again while the provider still shows the old node', async () => {
  expect(await when(upgrade({ events: REQUESTED }))).toMatchObject({ types: ['WaitChanged'], does: [] });
});

it('halts when a node is not proved by its deadline', async () => {
  const { events } = await when(upgrade({ events: REQUESTED }), { now: NOW + 60 * MINUTE });
  expect(events.at(-1)).toMatchObject({
    type: 'UpgradeHalted',
    data: { problem: { code: 'NODE_TIMEOUT' }, culprits: [{ id: 'a' }] },
  });
});

it('ends once the last node is proved', async () => {
  const done = strategy({ do: 'done', proved: ['a'] }, []);
  const { events } = await when(upgrade({ steps: [nodeStep('a')], events: REQUESTED }), { strategy: done });
  expect(events.at(-1)).toMatchObject({ type: 'UpgradeEnded', data: { status: 'succeeded' } });
});

it('asks the provider nothing while it waits for its time', async () => {
  const state = upgrade({ intent: { notBefore: '2027-01-04T10:00:00Z' } });
  const cluster = () => Promise.reject(new Error('The provider was asked.'));
  expect(await when(state, { cluster })).toMatchObject({ types: ['WaitChanged'], wakeAt: NOW + 60 * MINUTE });
});

const waiting = {
  name: 'HOOK',
  at: ['before-step'],
  check: () => ({
    is: 'wait',
    wait: waitFor('HOOK', 'No.'),
    deadline: { ms: 5 * MINUTE, then: fail('LATE', 'Late.', '') },
  }),
};

it("runs a gate's deadline from its first wait, also across an outage", async () => {
  const first = await when(upgrade(), {}, [waiting]);
  const cluster = () => Promise.reject(new ProviderError('PROVIDER_UNREACHABLE', 'ibm', 'HTTP 502', ''));
  const outage = await when(upgrade({ events: first.events }), { now: NOW + MINUTE, cluster }, [waiting]);
  const state = upgrade({ events: [...first.events, ...outage.events] });
  expect(state.waiting.reason).toBe('PROVIDER_UNREACHABLE');
  expect((await when(state, { now: NOW + 5 * MINUTE }, [waiting])).events).toMatchObject([
    { type: 'UpgradeHalted', data: { problem: { code: 'LATE' } } },
  ]);
});

it('asks the gates in their fixed order, however they were added', async () => {
  const asked = [];
  const gate = (name) => ({ name, at: ['before-plan'], check: () => (asked.push(name), PASS) });
  await when(upgrade(), {}, [gate('HOOK'), gate('CAMPAIGN'), gate('CALENDAR')]);
  expect(asked).toEqual(['CALENDAR', 'CAMPAIGN', 'HOOK']);
});

// Builds the inputs of the engine's and the gates' unit tests: an upgrade from its past events, and a cluster as plain data.
import { rolloutOf } from '../../src/contract/rollout.js';
import { evolve } from '../../src/upgrades/domain/evolve.js';
import { GateList } from '../../src/upgrades/gates/gate-list.js';

export const NOW = Date.parse('2027-01-04T09:00:00Z');
export const MINUTE = 60_000;

export const node = (id, fields = {}) => ({
  id,
  name: id,
  pool: 'default',
  zone: 'a',
  health: 'ready',
  detail: '',
  version: '1.33.1',
  incarnation: 'old',
  kube: { metadata: { name: id }, spec: {}, status: { conditions: [{ type: 'Ready', status: 'True' }] } },
  ...fields,
});

export const nodeStep = (id, fields = {}) => ({
  key: id,
  kind: 'node',
  stage: 'nodes',
  name: id,
  action: 'replace',
  from: '1.33.1',
  to: '1.33.2',
  node: id,
  pool: 'default',
  zone: 'a',
  ...fields,
});

export const TOOK_CLUSTER = { type: 'ClusterTaken', data: { tenure: 1, holds: [], slots: [], cordons: [] } };

/** A patch of nodes a and b that was submitted now, after these further events. */
export function upgrade({ intent = {}, events = [], ...submission } = {}) {
  const data = {
    id: 'u1',
    cluster: { id: 'c1', name: 'shop', provider: 'iks', connection: 'ibm' },
    clusterKey: 'iks:c1',
    intent: { cluster: 'shop', change: { type: 'patch' }, ...intent },
    purpose: 'upgrade',
    needsApproval: false,
    steps: [nodeStep('a'), nodeStep('b')],
    findings: [],
    sourceChanges: [],
    ...submission,
  };
  const actor = { type: 'token', name: 'admin' };
  return [{ type: 'UpgradeSubmitted', data }, ...events].reduce(
    (state, event) => evolve(state, { at: NOW, actor, ...event }),
    undefined,
  );
}

/** A healthy cluster with the nodes a and b and no pods, unless told otherwise. */
export function reads({ now = NOW, view = {}, strategy, kubernetes, ...others } = {}) {
  const controlPlane = { state: 'ready', detail: '' };
  const observation = {
    view: { controlPlane, pools: [], nodes: [node('a'), node('b')], vacancies: [], ...view },
    strategy: () => strategy,
    kubernetes,
  };
  return {
    now: () => now,
    cluster: async () => observation,
    upgrade: async () => undefined,
    lockHolder: async () => undefined,
    openUpgrades: async () => [],
    podsOn: async () => [],
    gates: new GateList(),
    gateResults: new Map(),
    shortestGapMs: 0,
    ...others,
  };
}

/** Asks one gate, by default before the step of node a. */
export async function ask(gate, { moment = 'before-step', state = upgrade(), read = reads(), ...given } = {}) {
  const step = 'step' in given ? given.step : nodeStep('a');
  if (!gate.at.includes(moment)) throw new Error(`${gate.name} is not asked ${moment}.`);
  return gate.check({
    moment,
    state,
    rollout: rolloutOf(state.intent),
    step,
    own: step?.node ? [step.node] : [],
    read,
  });
}

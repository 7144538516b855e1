// What `remove-guards.js` takes out. An edit is `[file, text, replacement]`, and `test` is a part of a test's name.
import './typescript.js';

const { GATE_ORDER } = await import('../../src/upgrades/gates/gate.ts');

const scenario = (file, test) => ({ file: `test/scenario/${file}.test.ts`, test });
const steering = (test) => scenario('engine/steering', test);
const workloads = (test) => scenario('engine/workloads', test);
const taintsAndLabels = (test) => scenario('engine/taints-and-labels', test);

const RECONCILER = 'src/upgrades/upgrade.reconciler.ts';
const MEMORY_STORE = 'test/support/memory-store.ts';
const DRAIN = 'src/upgrades/engine/drain.ts';
const TAINTS = 'src/upgrades/engine/taints.ts';
const PACE = 'src/kubernetes/pace.ts';
const HEALTH = 'src/kubernetes/workload-health.ts';

const withoutGate = (name) => [
  'src/upgrades/gates/gate-list.ts',
  '({ at }) => at.includes(moment)',
  `({ at, name }) => at.includes(moment) && name !== '${name}'`,
];

const engine = [
  {
    name: 'the record before the call',
    noticedBy: scenario('ibm/faults', 'whichever commit or call it crashes at'),
    edits: [
      [
        RECONCILER,
        'const commit = async (): Promise<void> => {',
        `const commit = async () => {
           for (const one of decision.effects.filter((effect) => effect.do === 'send'))
             one.sent = await this.clusters.providerOf(state.cluster).send(state.cluster, one.write, one.notAfter);`,
      ],
      [RECONCILER, '({ step, index, write, notAfter })', '({ step, index, notAfter, sent })'],
      [RECONCILER, 'await this.clusters.providerOf(cluster).send(cluster, write, notAfter)', 'sent'],
    ],
  },
  {
    name: 'the version check in memory',
    noticedBy: steering('a worker that stalled before its commit'),
    edits: [[MEMORY_STORE, '(before?.stream.version ?? 0) !== read.version ||', '']],
  },
  {
    name: "the version check in PostgreSQL's statement",
    noticedBy: { file: 'test/integration/store.test.ts', test: 'lets one of two writers at a version win' },
    edits: [
      ['src/platform/store/postgres-store.ts', 'WHERE id = ${id} AND version = ${read.version}', 'WHERE id = ${id}'],
      ['prisma/migrations/0001_streams/migration.sql', ',\n  PRIMARY KEY (stream_id, sequence)', ''],
    ],
  },
  {
    name: 'the cluster lock',
    noticedBy: steering('runs upgrades of one cluster in order'),
    edits: [
      withoutGate('CLUSTER_BUSY'),
      ['src/upgrades/engine/between-steps.ts', 'if (last && (!last.ended', 'if (false && (!last.ended'],
      [MEMORY_STORE, '(bothTook &&', '(false &&'],
    ],
  },
  {
    name: 'the proof',
    noticedBy: steering('halts at the deadline'),
    edits: [
      [
        'src/upgrades/engine/write.ts',
        "if (resend.is === 'never') return waitForStep(decision, key, 'PROVIDER', asked);",
        "if (resend.is === 'never') return decision.record('StepProved', { step: key, nodes: [] });",
      ],
    ],
  },
];

const GATE_TESTS = {
  PAUSED: scenario('engine/late-gates', 'paused'),
  NOT_AFTER: steering('finishes the node in flight at notAfter'),
  NOT_BEFORE: steering('waits for notBefore'),
  AFTER: steering('the upgrade named in after'),
  APPROVAL: scenario('auth/policies', 'writes nothing until a second person approves'),
  CALENDAR: scenario('calendar/gate', 'finishes the node in flight when the window closes'),
  POLICY: scenario('auth/policies', 'waits when the window that listed the cluster lists it no more'),
  CAMPAIGN: scenario('campaigns/campaigns', 'from beginning while another is halted'),
  READ_ONLY: scenario('ibm/connections', 'halts before any cordon'),
  CLUSTER_BUSY: steering('runs upgrades of one cluster in order'),
  CONTROL_PLANE_BUSY: scenario('ibm/states', 'means busy when it reads'),
  KUBERNETES_UNREACHABLE: scenario('engine/late-gates', 'out of reach'),
  NODE_OUT: steering('halts and names a node that somebody else took out'),
  LOCAL_VOLUMES: scenario('engine/local-volumes', 'halt the upgrade before their node'),
  WORKLOADS: workloads('halts a bad image by the second node'),
  DO_NOT_DISRUPT: scenario('engine/do-not-disrupt', 'until last, uncordoned'),
  CHECK: scenario('monitoring/checks', 'finishes the node that has been started, and halts before the next'),
  HOOK: scenario('calendar/hooks', 'waits while it says wait'),
};

// A gate with no test named here is tried against every scenario, which is slow.
const gates = GATE_ORDER.map((name) => ({
  name: `the gate ${name}`,
  noticedBy: GATE_TESTS[name] ?? { file: 'test/scenario/', test: '' },
  edits: [withoutGate(name)],
}));

const eighthPromise = [
  {
    name: 'the taint of outdated nodes',
    noticedBy: taintsAndLabels('is on the nodes still to be rolled'),
    edits: [[TAINTS, '.view, stillToRoll(state), inFlight)', '.view, [], inFlight)']],
  },
  {
    name: 'the lifting of taints before a pause',
    noticedBy: taintsAndLabels('is gone before the pause is recorded'),
    edits: [[TAINTS, 'if (!decision.state.taints || !isStopping(decision.state)) return [];', 'return [];']],
  },
  {
    name: 'the lifting of taints for a long wait',
    noticedBy: taintsAndLabels('comes off for a freeze'),
    edits: [[TAINTS, ' && !waitsForLong(decision)', '']],
  },
  {
    name: 'the last place for a do-not-disrupt node',
    noticedBy: scenario('engine/do-not-disrupt', 'until last, uncordoned'),
    edits: [['src/upgrades/engine/defer-nodes.ts', "const pods = step.kind === 'node' ?", 'const pods = false ?']],
  },
  {
    name: 'the load balancer label',
    noticedBy: taintsAndLabels('comes with the cordon'),
    edits: [[DRAIN, 'await mayLeaveLoadBalancers(decision)', 'false']],
  },
  {
    name: 'the last node in the load balancer',
    noticedBy: taintsAndLabels('is not placed on the last node without it'),
    edits: [[DRAIN, 'await mayLeaveLoadBalancers(decision)', 'true']],
  },
  {
    name: 'the lifting of the load balancer label',
    noticedBy: taintsAndLabels('leaves nothing after an abort'),
    edits: [['src/kubernetes/drain.ts', '!ours && label === EXCLUDED_BY_US', 'false']],
  },
  {
    name: 'the pace of evictions',
    noticedBy: workloads('at a time of 8 replicas'),
    edits: [[PACE, '!before.hasBudget && isAsRecorded(snapshot)', 'false']],
  },
  {
    name: 'the pace past pods that have no node',
    noticedBy: workloads('lets pods wait for the new node'),
    edits: [[PACE, 'if (stranded <= 0) return missing;', 'return missing;']],
  },
  {
    name: 'the last Ready pod',
    noticedBy: workloads('keeps the last Ready pod'),
    edits: [[PACE, 'pods.filter(isServing).length - 1', 'Infinity']],
  },
  {
    name: 'the wait for volume attachments',
    noticedBy: workloads('keep a node from being disrupted until they have gone'),
    edits: [[DRAIN, 'await volumesLeft(decision, kube)', '[]']],
  },
  {
    name: 'the wait for DaemonSets',
    noticedBy: workloads('halts after the first node for a DaemonSet'),
    edits: [[HEALTH, 'return judgeDaemonSet(snapshot, nodes);', 'return [];']],
  },
  {
    name: 'the wait for moved workloads',
    noticedBy: workloads('halts a bad image by the second node'),
    edits: [[HEALTH, 'if (pods.filter(isServing).length >= needed) return [];', 'return [];']],
  },
  {
    name: 'the wait for workloads between hosted groups',
    noticedBy: workloads('halts between the groups of a hosted cluster'),
    edits: [['src/upgrades/engine/write.ts', 'await recordWorkloads(decision, key, group);', '']],
  },
  {
    name: "a singleton's second pod",
    noticedBy: scenario('engine/singletons', 'without a gap'),
    edits: [[DRAIN, 'await surgeSingletons(decision, key, node, evictable(decision, pods))', 'new Map()']],
  },
  {
    name: "the wait for a singleton's second pod",
    noticedBy: scenario('engine/singletons', 'also when evictions are not paced'),
    edits: [['src/upgrades/engine/surge-singletons.ts', 'others.some(isServing) ||', 'true ||']],
  },
  {
    name: "the taking back of a singleton's second pod",
    noticedBy: scenario('engine/singletons', 'without a gap'),
    edits: [
      ['src/upgrades/engine/surge-singletons.ts', 'const { surges = [] } = decision.state;', 'const surges = [];'],
    ],
  },
];

export const GUARDS = [...engine, ...gates, ...eighthPromise];

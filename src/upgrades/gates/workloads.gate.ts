import { listSome } from '../../contract/nearest.js';
import { KubernetesError } from '../../kubernetes/client.js';
import { isCordoned } from '../../kubernetes/drain.js';
import { isReady, type KubeNode } from '../../kubernetes/objects.js';
import {
  isUnschedulable,
  type RecordedWorkload,
  snapshotWorkloads,
  type UnhealthyWorkload,
  unhealthyWorkloads,
  type WorkloadSnapshot,
} from '../../kubernetes/workload-health.js';
import { WorkloadReader } from '../../kubernetes/workloads.js';
import type { NodeId, Observation } from '../../providers/port/index.js';
import { isCommitted, liveSteps, takesNodes, type UpgradeState } from '../domain/state.js';
import { movedBy, WORKLOADS_UNHEALTHY, workloadsProblem } from '../domain/workloads.js';
import { type Gate, type GateInputs, type GateWait, nodesOfStep, PASS, waitFor } from './gate.js';

/** The steps whose workloads have to be back, and the nodes whose DaemonSets have to be Ready. */
interface Scope {
  steps: string[];
  nodes: NodeId[];
}

/** Covers the steps that were proved, and the drains that were given up half-way. */
function scopeBetweenSteps({ active, moved = {} }: UpgradeState): Scope {
  const underWay = active.filter(({ proved }) => !proved).map((one) => one.step.key);
  return {
    steps: Object.keys(moved).filter((key) => !underWay.includes(key)),
    nodes: active.flatMap(({ proved = [] }) => proved),
  };
}

function scopeOf({ moment, state, step, own }: GateInputs): Scope {
  if (step && moment === 'after-proof') return { steps: [step.key], nodes: own };
  const active = state.active.find((one) => one.step.key === step?.key);
  if (moment === 'before-disruption' && active && !isCommitted(active)) {
    // The step may have started while its node was down, and the node has come back since.
    const isGivenUp = (key: string): boolean => !state.active.some((one) => one.step.key === key);
    return { steps: Object.keys(state.moved ?? {}).filter(isGivenUp), nodes: [] };
  }
  // A step that has started may be what the pods are waiting for.
  if (!step || !takesNodes(step) || active) return { steps: [], nodes: [] };
  return scopeBetweenSteps(state);
}

/** An abort stops waiting for what its steps moved, so a node that is taken to lift a hold waits for all of it. */
function awaitedBy({ moment, state, step, own }: GateInputs, steps: string[]): RecordedWorkload[] {
  const takesNodeToLift = moment === 'before-step' && step?.kind === 'restore' && own.length > 0;
  return takesNodeToLift ? Object.values(state.workloads ?? {}) : movedBy(state, steps);
}

/** No time runs out while another node is out, since the pods may be waiting for that node. */
function deadlineOf(
  { moment, state, step, rollout }: GateInputs,
  unhealthy: UnhealthyWorkload[],
): GateWait['deadline'] {
  const ms = rollout.workloadTimeoutMs;
  const then = { is: 'fail', problem: workloadsProblem(unhealthy, ms) } as const;
  if (moment !== 'after-proof') return state.active.length > 0 && step?.kind !== 'restore' ? undefined : { ms, then };
  if (liveSteps(state).some(({ proved }) => !proved)) return undefined;
  // A retry sets the step's clock anew.
  const { clockFrom = 0, soakFrom = 0 } = state.active.find((one) => one.step.key === step?.key) ?? {};
  const proofs = [...state.active, ...state.finished.slice(-1)].map(({ provedAt = 0 }) => provedAt);
  return { ms, from: Math.max(clockFrom, soakFrom + rollout.soakMs, ...proofs), then };
}

/** Its one pod cannot come back without its volume. A workload with more is waited for, since it has more to lose. */
const hasLostItsVolume = ({ before, pods }: WorkloadSnapshot): boolean =>
  before.ready === 1 &&
  pods.some((pod) => isUnschedulable(pod) && pod.spec?.volumes?.some((volume) => volume.persistentVolumeClaim));

function readerOf({ kubernetes, view }: Observation): WorkloadReader {
  if (!kubernetes || view.kubernetesProblem) throw new KubernetesError(view.kubernetesProblem ?? 'no access');
  return new WorkloadReader(kubernetes);
}

const nodesIn = (scope: Scope, { view }: Observation): KubeNode[] =>
  view.nodes.flatMap(({ id, kube }) => (kube && scope.nodes.includes(id) ? [kube] : []));

async function judge(
  { intent }: UpgradeState,
  reader: WorkloadReader,
  recorded: RecordedWorkload[],
  nodes: KubeNode[],
): Promise<UnhealthyWorkload[]> {
  const snapshots = await snapshotWorkloads(reader, recorded, nodes);
  const acceptsLoss = intent.accept?.includes('LOCAL_VOLUMES_LOST');
  return unhealthyWorkloads(
    snapshots.filter((one) => !(acceptsLoss && hasLostItsVolume(one))),
    nodes,
  );
}

export const isHeldByWorkloads = ({ ended, halt, waiting }: UpgradeState): boolean =>
  !ended && (halt ? halt.problem.code === WORKLOADS_UNHEALTHY : waiting?.reason === 'WORKLOADS');

/** Reads the workloads that hold the upgrade up, outside any reconcile. Throws `KubernetesError`. */
export function awaitedWorkloads(state: UpgradeState, seen: Observation): Promise<UnhealthyWorkload[]> {
  const scope = scopeBetweenSteps(state);
  const isLifting = (state.active[0]?.step ?? state.remaining[0])?.kind === 'restore';
  const recorded = isLifting ? Object.values(state.workloads ?? {}) : movedBy(state, scope.steps);
  return judge(state, readerOf(seen), recorded, nodesIn(scope, seen));
}

/** No further node is taken until the workloads that were moved are as healthy as before. */
export const workloadsGate: Gate = {
  name: 'WORKLOADS',
  at: ['before-step', 'before-disruption', 'after-proof'],
  askOnce: true,
  async check(inputs) {
    const { moment, state, read } = inputs;
    const scope = scopeOf(inputs);
    const recorded = awaitedBy(inputs, scope.steps);
    if (recorded.length === 0) return PASS;
    const seen = await read.cluster();
    if ((!seen.kubernetes || seen.view.kubernetesProblem) && state.intent.accept?.includes('CANNOT_DRAIN')) return PASS;
    const reader = readerOf(seen);
    // Taking a node that is down costs no pod, and may be what brings the workloads back.
    const next = moment === 'after-proof' ? [] : await nodesOfStep(inputs);
    if (next.length > 0 && next.every(({ kube }) => !kube || !isReady(kube))) return PASS;
    // Once the drain has begun, its own evictions are among the missing pods.
    if (moment === 'before-disruption' && next.some(({ kube }) => kube && isCordoned(kube))) return PASS;

    const unhealthy = await judge(state, reader, recorded, nodesIn(scope, seen));
    if (unhealthy.length === 0) return PASS;
    const deadline = deadlineOf(inputs, unhealthy);
    const message = `Waiting for workloads to be Ready: ${listSome(unhealthy.map(({ name }) => name))}.`;
    const until = deadline?.from === undefined ? undefined : deadline.from + deadline.ms;
    return { is: 'wait', wait: waitFor('WORKLOADS', message, until), pace: 'soon', deadline };
  },
};

// What an upgrade remembers of the workloads whose pods it has moved.
import { listSome } from '../../contract/nearest.js';
import { type Finding, type KnownProblem, warning } from '../../contract/problem.js';
import { formatDuration } from '../../contract/duration.js';
import type { RecordedWorkload, UnhealthyWorkload } from '../../kubernetes/workload-health.js';
import { workloadName } from '../../kubernetes/workloads.js';
import type { DataOf } from './events.js';
import type { UpgradeState } from './state.js';

export const WORKLOADS_UNHEALTHY = 'WORKLOADS_UNHEALTHY';

/** The workloads that these steps have moved, and that have not been seen to recover. */
export function movedBy({ moved = {}, workloads = {} }: UpgradeState, steps: string[]): RecordedWorkload[] {
  const names = new Set(steps.flatMap((key) => moved[key]?.workloads ?? []));
  return [...names].flatMap((name) => workloads[name] ?? []);
}

export function recordWorkloads(state: UpgradeState, event: DataOf<'WorkloadsRecorded'>): UpgradeState {
  const awaited = new Set(movedBy(state, Object.keys(state.moved ?? {})));
  const workloads = { ...state.workloads };
  for (const workload of event.workloads) {
    const known = workloads[workloadName(workload)];
    // While an earlier drain's pods are on their way, the count from before that drain is the true one.
    const isLower = known && awaited.has(known) && known.revision === workload.revision && known.ready > workload.ready;
    if (!isLower) workloads[workloadName(workload)] = workload;
  }
  const earlier = state.moved?.[event.step];
  const names = event.workloads.filter(({ ready }) => ready > 0).map(workloadName);
  const entry = {
    workloads: [...new Set([...(earlier?.workloads ?? []), ...names])],
    owners: [...(earlier?.owners ?? []), ...event.owners],
  };
  return { ...state, workloads, moved: { ...state.moved, [event.step]: entry } };
}

/** Stops waiting for what this step has moved. */
export function forgetMoved(state: UpgradeState, step: string): UpgradeState {
  if (!state.moved) return state;
  const { [step]: _over, ...moved } = state.moved;
  return { ...state, moved };
}

/** A step that starts again still owes what it has moved, and looks its node's workloads up anew. */
export function recountMoved(state: UpgradeState, step: string): UpgradeState {
  const earlier = state.moved?.[step];
  return earlier ? { ...state, moved: { ...state.moved, [step]: { ...earlier, owners: [] } } } : state;
}

/** Drops the counts that were being waited for, so that no later check holds the workloads to them. */
export function acceptWorkloads(state: UpgradeState): UpgradeState {
  const awaited = new Set(movedBy(state, Object.keys(state.moved ?? {})));
  const kept = Object.entries(state.workloads ?? {}).filter(([, workload]) => !awaited.has(workload));
  return { ...state, workloads: Object.fromEntries(kept), moved: {} };
}

export function workloadsProblem(unhealthy: UnhealthyWorkload[], timeoutMs: number): KnownProblem {
  const causes = unhealthy.map(({ description }) => `${description}.`).slice(0, 3);
  const others = unhealthy.slice(3).map(({ name }) => name);
  const more = others.length > 0 ? [`Not Ready either: ${listSome(others)}.`] : [];
  return {
    code: WORKLOADS_UNHEALTHY,
    message: [`Workloads did not recover within ${formatDuration(timeoutMs)}.`, ...causes, ...more].join(' '),
    hint: 'Find out why those pods are not Ready; the new node may be at fault. Then retry to wait again, skip to accept the workloads as they are, or abort.',
  };
}

export const missingWorkloadRights = (rights: string[]): Finding =>
  warning(
    'WORKLOADS_UNCHECKED',
    `Drover lacks these rights in this cluster: ${rights.join(', ')}. The roll goes on, but does not wait for the workloads or volumes that it cannot read.`,
    "Grant them to the connection's user for the whole cluster, with a ClusterRoleBinding.",
  );

import { isReady, type Pod, qualifiedName } from '../../kubernetes/objects.js';
import { evictionsAllowed, isStuckSince } from '../../kubernetes/pace.js';
import {
  isServing,
  isUnschedulable,
  snapshotWorkloads,
  type UnhealthyWorkload,
  unhealthyWorkloads,
  type WorkloadSnapshot,
} from '../../kubernetes/workload-health.js';
import { belongsTo, WorkloadReader } from '../../kubernetes/workloads.js';
import { iso } from '../../platform/clock.js';
import type { NodeView } from '../../providers/port/index.js';
import { movedBy } from '../domain/workloads.js';
import type { DecisionBuilder } from './decision-builder.js';
import { workloadClient } from './record-workloads.js';

export interface EvictionPace {
  /** The pods that have to stay for now, each with the workload that cannot spare it. */
  kept: Map<Pod, WorkloadSnapshot>;
  /** The workloads with pods left on the node whose replacements have not been Ready for `workloadTimeout`. */
  stuck: UnhealthyWorkload[];
}

/** The drains of one reconcile all read before any of them evicts, so each has to count what the others will take. */
function afterOtherDrains(decision: DecisionBuilder, snapshots: WorkloadSnapshot[]): WorkloadSnapshot[] {
  const evicted = new Set(decision.evictedPods().map(qualifiedName));
  const terminating = (pod: Pod): Pod => ({
    ...pod,
    metadata: { ...pod.metadata, deletionTimestamp: iso(decision.now) },
  });
  return snapshots.map((snapshot) => ({
    ...snapshot,
    pods: snapshot.pods.map((pod) => (evicted.has(qualifiedName(pod)) ? terminating(pod) : pod)),
  }));
}

/** Says which of the pods that could be evicted must wait for their workloads. */
export async function paceEvictions(
  decision: DecisionBuilder,
  key: string,
  node: NodeView,
  leaving: Pod[],
): Promise<EvictionPace> {
  const kept: EvictionPace['kept'] = new Map();
  const client = await workloadClient(decision);
  // The pods of a node that is down serve nobody, whatever they last reported.
  if (!client || !node.kube || !isReady(node.kube)) return { kept, stuck: [] };
  const concerned = movedBy(decision.state, [key]).filter((workload) =>
    leaving.some((pod) => belongsTo(pod, workload)),
  );
  const snapshots = afterOtherDrains(decision, await snapshotWorkloads(new WorkloadReader(client), concerned, []));
  const { nodes } = (await decision.inputs.cluster()).view;
  const isAlone = nodes.every(({ id, pool }) => id === node.id || pool !== node.pool);
  for (const snapshot of snapshots) {
    // What can run only on a pool's one node has to be down while that node is.
    if (isAlone && snapshot.pods.some(isUnschedulable)) continue;
    // The allowance is counted from the workload's own list, so that list also says which pods are Ready.
    const serving = new Set(snapshot.pods.filter(isServing).map(({ metadata }) => metadata.name));
    const ready = leaving.filter((pod) => belongsTo(pod, snapshot.before) && serving.has(pod.metadata.name));
    for (const pod of ready.slice(evictionsAllowed(snapshot))) kept.set(pod, snapshot);
  }
  const overdueFrom = decision.now - decision.rollout.workloadTimeoutMs;
  const hasLasted = (decision.active(key).drain?.since ?? decision.now) <= overdueFrom;
  const overdue = snapshots.filter((snapshot) => hasLasted && isStuckSince(snapshot, overdueFrom));
  return { kept, stuck: unhealthyWorkloads(overdue, []) };
}

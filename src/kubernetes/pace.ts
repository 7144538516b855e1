import type { Pod } from './objects.js';
import { isTerminating } from './pods.js';
import {
  isAsRecorded,
  isServing,
  isStarting,
  isUnschedulable,
  wantedBy,
  type WorkloadSnapshot,
} from './workload-health.js';

/** A Deployment's own rollout takes this share of its replicas at a time, unless told otherwise. */
const SHARE_AT_ONCE = 1 / 4;

/** The Ready pods that it lacks and can be expected to get back while the node is still out. */
function missingPods(snapshot: WorkloadSnapshot): number {
  const { before, pods } = snapshot;
  const missing = Math.min(before.ready, wantedBy(snapshot)) - pods.filter(isServing).length;
  const stranded = pods.filter(isUnschedulable).length - (before.unschedulable ?? 0);
  if (stranded <= 0) return missing;
  // A StatefulSet makes no further pod while one has no node, so only the pods that are on their way count.
  return Math.min(missing - stranded, pods.filter((pod) => isStarting(pod) || isTerminating(pod)).length);
}

/** How many of the workload's Ready pods may be evicted at this moment. */
export function evictionsAllowed(snapshot: WorkloadSnapshot): number {
  const { before, current, pods } = snapshot;
  // An operator may not have made the replacement of an evicted pod yet.
  const replicas = current?.object ? wantedBy(snapshot) : Math.max(pods.length, before.ready);
  if (!current || replicas < 2) return Infinity;
  const allButLast = pods.filter(isServing).length - 1;
  const atOnce = Math.max(1, Math.floor(replicas * SHARE_AT_ONCE));
  const isPaced = !before.hasBudget && isAsRecorded(snapshot);
  return Math.max(0, Math.min(allButLast, isPaced ? atOnce - Math.max(0, missingPods(snapshot)) : Infinity));
}

/** Whether its newest replacement has had a node since before `time`, and is still not Ready. */
export function isStuckSince({ pods }: WorkloadSnapshot, time: number): boolean {
  const createdAt = ({ metadata }: Pod): number => Date.parse(metadata.creationTimestamp ?? '');
  const [newest] = pods.filter((pod) => !isServing(pod)).sort((a, b) => createdAt(b) - createdAt(a));
  return newest !== undefined && isStarting(newest) && createdAt(newest) <= time && !pods.some(isTerminating);
}

import { KubernetesError } from '../../kubernetes/client.js';
import { snapshotWorkloads, type UnhealthyWorkload, unhealthyWorkloads } from '../../kubernetes/workload-health.js';
import { WorkloadReader } from '../../kubernetes/workloads.js';
import type { Observation } from '../../providers/port/index.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';

/**
 * Finds the workloads that the upgrade moved and that are less healthy than before it. DaemonSets are judged on the nodes
 * that it proved. Returns the reason as text when they cannot be read.
 */
export async function ailingWorkloads(
  { workloads = {}, finished }: UpgradeState,
  { kubernetes, view }: Observation,
): Promise<UnhealthyWorkload[] | string> {
  if (!kubernetes || view.kubernetesProblem) return [];
  const proved = new Set(finished.flatMap((step) => step.proved));
  const nodes = view.nodes.flatMap(({ id, kube }) => (kube && proved.has(id) ? [kube] : []));
  try {
    const snapshots = await snapshotWorkloads(new WorkloadReader(kubernetes), Object.values(workloads), nodes);
    return unhealthyWorkloads(snapshots, nodes);
  } catch (error) {
    if (error instanceof KubernetesError) return error.message;
    throw error;
  }
}

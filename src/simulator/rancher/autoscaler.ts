// Both of Rancher's autoscalers end up writing a pool's quantity. A test stands in for the pods that drive them.
import { SECOND } from '../timeline.js';
import type { SimRancherCluster } from './cluster.js';
import { isDeleting, type MachineObject, type PoolObject } from './objects.js';

const SCAN_INTERVAL_MS = 10 * SECOND;
const LIMIT = 'cluster.provisioning.cattle.io/autoscaler-';

/** Gives undefined for a pool that no running autoscaler manages. */
function limitsOf({ object }: SimRancherCluster, pool: PoolObject): { min: number; max: number } | undefined {
  const isPaused = object.metadata.annotations?.['provisioning.cattle.io/cluster-autoscaler-paused'] === 'true';
  const { autoscalingMinSize, autoscalingMaxSize, machineDeploymentAnnotations: annotations } = pool;
  const [min, max] =
    autoscalingMaxSize !== undefined && !isPaused
      ? [autoscalingMinSize, autoscalingMaxSize]
      : [annotations?.[`${LIMIT}min-size`], annotations?.[`${LIMIT}max-size`]];
  return min === undefined || max === undefined ? undefined : { min: Number(min), max: Number(max) };
}

/** It takes a node that runs nothing, such as one that was just built. */
const idleMachine = (cluster: SimRancherCluster, pool: string): MachineObject | undefined =>
  cluster
    .machines(pool)
    .find(
      (machine) =>
        cluster.lifecycle.isAvailable(machine) &&
        !cluster.kube.pods.some(
          ({ node, workload }) =>
            node === machine.metadata.name && !['DaemonSet', 'static'].includes(workload.owner ?? ''),
        ),
    );

/** The load now needs `size` machines. The autoscaler gets there as soon as it may, and until then keeps looking. */
export function autoscale(cluster: SimRancherCluster, name: string, size: number): void {
  const pool = cluster.pools.find((one) => one.name === name);
  if (!pool) return;
  const limits = limitsOf(cluster, pool);
  const quantity = pool.quantity ?? 1;
  const wanted = limits && Math.min(limits.max, Math.max(limits.min, size));
  if (wanted === quantity) return;
  const idle = cluster.machines(name).some(isDeleting) ? undefined : idleMachine(cluster, name);
  if (wanted !== undefined && wanted > quantity) cluster.edit(() => (pool.quantity = wanted));
  else if (wanted !== undefined && idle) {
    cluster.store.annotate(idle, { 'cluster.x-k8s.io/delete-machine': cluster.store.timestamp() });
    cluster.edit(() => (pool.quantity = quantity - 1));
  }
  cluster.world.timeline.after(SCAN_INTERVAL_MS, () => autoscale(cluster, name, size));
}

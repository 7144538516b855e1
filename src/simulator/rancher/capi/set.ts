// Cluster API's MachineSet controller carries on under a parked MachineDeployment, and stops only for its own pause.
import { durationMs } from '../../../contract/duration.js';
import type { ClusterState } from '../cluster-state.js';
import {
  type DeploymentObject,
  isDeleting,
  isPaused,
  type MachineObject,
  POOL_LABEL,
  SET_LABEL,
  type SetObject,
} from '../objects.js';

export const machinesOf = (cluster: ClusterState, set: SetObject): MachineObject[] =>
  cluster.machines().filter(({ metadata }) => metadata.labels?.[SET_LABEL] === set.metadata.name);

/** A pool's health check has a sick Machine deleted, but only in the MachineSet of the present template. */
function checkHealth(cluster: ClusterState, set: SetObject, machine: MachineObject): void {
  const pool = cluster.pools.find(({ name }) => name === machine.metadata.labels?.[POOL_LABEL]);
  const templateOf = (owner?: SetObject | DeploymentObject): string | undefined =>
    owner?.spec.template.spec.infrastructureRef.name;
  const isDue = (): boolean => {
    const node = cluster.lifecycle.nodeOf(machine);
    return (
      node?.ready === false && !node.joining && templateOf(cluster.deployment(pool?.name ?? '')) === templateOf(set)
    );
  };
  if (typeof pool?.unhealthyNodeTimeout === 'string' && isDue())
    cluster.world.timeline.after(
      durationMs(pool.unhealthyNodeTimeout),
      () => isDue() && cluster.lifecycle.delete(machine),
    );
}

export function reconcileSet(cluster: ClusterState, set: SetObject): void {
  const { lifecycle, store } = cluster;
  if (isPaused(set)) return;
  const machines = machinesOf(cluster, set);
  for (const machine of machines) lifecycle.applyTemplate(machine, set.spec.template);
  for (let count = machines.length; count < set.spec.replicas; count += 1) lifecycle.create(set.spec.template);

  for (const machine of machines) checkHealth(cluster, set, machine);

  const rank = (machine: MachineObject): number =>
    [
      isDeleting(machine),
      machine.metadata.annotations?.['cluster.x-k8s.io/delete-machine'] !== undefined,
      !lifecycle.isAvailable(machine),
      true,
    ].indexOf(true);
  const surplus = Math.max(0, machines.length - set.spec.replicas);
  for (const machine of machines.toSorted((a, b) => rank(a) - rank(b)).slice(0, surplus)) lifecycle.delete(machine);

  const availableReplicas = machines.filter((machine) => lifecycle.isAvailable(machine)).length;
  store.update(set, () => (set.status = { replicas: machines.length, availableReplicas }));
}

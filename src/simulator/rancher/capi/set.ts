// Cluster API's MachineSet controller. It carries on under a parked MachineDeployment.
import type { SimRancherCluster } from '../cluster.js';
import { isDeleting, type MachineObject, SET_LABEL, type SetObject } from '../objects.js';

export const machinesOf = (cluster: SimRancherCluster, set: SetObject): MachineObject[] =>
  cluster.machines().filter(({ metadata }) => metadata.labels?.[SET_LABEL] === set.metadata.name);

export function reconcileSet(cluster: SimRancherCluster, set: SetObject): void {
  const { lifecycle, store } = cluster;
  const machines = machinesOf(cluster, set);
  for (const machine of machines) lifecycle.applyTemplate(machine, set.spec.template);
  for (let count = machines.length; count < set.spec.replicas; count += 1) lifecycle.create(set.spec.template);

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

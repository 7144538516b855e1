import type { NodeSpec } from '../../kubernetes/cluster.js';
import type { SimRancherCluster } from '../cluster.js';
import { hasRole, isPaused, type MachineObject } from '../objects.js';
import type { RancherSite } from '../site.js';

/** Rancher's planner for one cluster. It owns the RKEControlPlane's status and the Cluster's conditions. */
export class SimPlanner {
  constructor(private readonly cluster: SimRancherCluster) {}

  /** Asked again after each change, while a booted machine waits. */
  mayJoin(_machine: MachineObject): boolean {
    return !isPaused(this.cluster.controlPlane);
  }

  /** The machine joins now, with these settings. */
  join(machine: MachineObject): Pick<NodeSpec, 'kubeletVersion' | 'labels' | 'annotations' | 'taints'> {
    const taints = hasRole(machine, 'worker')
      ? undefined
      : [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }];
    return { kubeletVersion: this.cluster.controlPlane.spec.kubernetesVersion, taints };
  }

  /** Runs once at the founding, and a second after any change to the cluster's objects or Nodes. */
  reconcile(): void {
    const { store, controlPlane } = this.cluster;
    store.update(controlPlane, ({ spec, status }) => (status.appliedSpec = structuredClone(spec)));
  }
}

/** What all planners of a site share. */
export class SimInPlace {
  constructor(readonly site: RancherSite) {}

  plannerFor(cluster: SimRancherCluster): SimPlanner {
    return new SimPlanner(cluster);
  }
}

import { SECOND } from '../timeline.js';
import type { SimKubernetes, Workload } from './cluster.js';

const RECONCILE_MS = 3 * SECOND;

/**
 * Longhorn runs an instance manager on each worker, under a budget that allows no eviction. It removes that budget
 * once the node is cordoned and no volume is attached there, and starts no instance manager on a cordoned node.
 */
export class Longhorn {
  /** These nodes hold the last healthy replica of a volume, so their budget stays. */
  readonly lastReplicaOn = new Set<string>();
  private readonly managers = new Map<string, Workload>();

  constructor(private readonly kube: SimKubernetes) {
    kube.operators.push(() => kube.world.timeline.after(RECONCILE_MS, () => this.reconcile()));
    this.reconcile();
  }

  private reconcile(): void {
    const { kube } = this;
    for (const [name, manager] of this.managers) {
      if (!kube.pods.some(({ workload }) => workload === manager)) {
        kube.workloads.splice(kube.workloads.indexOf(manager), 1);
        this.managers.delete(name);
      } else if (!kube.nodes.get(name)?.spec.unschedulable) manager.budget = { minAvailable: 1 };
      else if (!this.isNeededOn(name)) manager.budget = undefined;
    }
    for (const [name, node] of kube.nodes) if (!this.managers.has(name) && kube.takesPods(node)) this.startOn(name);
  }

  private isNeededOn(name: string): boolean {
    const isAttached = this.kube.pods.some(({ node, workload }) => node === name && workload.volume === 'longhorn');
    return isAttached || this.lastReplicaOn.has(name);
  }

  private startOn(node: string): void {
    const manager: Workload = {
      name: `instance-manager-${node}`,
      namespace: 'longhorn-system',
      owner: 'InstanceManager',
      pinned: true,
      on: [node],
      budget: { minAvailable: 1 },
    };
    this.managers.set(node, manager);
    this.kube.deploy(manager);
  }
}

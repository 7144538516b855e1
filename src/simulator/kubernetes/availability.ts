import type { Move, Outage } from '../record.js';
import type { World } from '../world.js';
import type { SimPod, Workload } from './model.js';

interface Cluster {
  name: string;
  world: World;
  workloads: Workload[];
  pods: SimPod[];
  isHealthy(pod: SimPod): boolean;
}

const SERVICES = ['Deployment', 'ReplicaSet', 'StatefulSet'];
const isService = ({ owner = 'Deployment' }: Workload): boolean => SERVICES.includes(owner);

/** Records when a cluster's workloads had no Ready pod, and when they recovered from each eviction. */
export class Availability {
  /** Holds the workloads that have had a Ready pod, each with its outage if it has none at present. */
  private readonly served = new Map<Workload, Outage | undefined>();
  private readonly recovering = new Map<Move, { workload: Workload; readyBefore: number }>();

  constructor(private readonly kube: Cluster) {}

  evicting(pod: SimPod): void {
    const { workload, node } = pod;
    if (!isService(workload) || !this.kube.isHealthy(pod)) return;
    const { record, timeline } = this.kube.world;
    const move = { cluster: this.kube.name, workload: workload.name, node, at: timeline.now };
    record.moves.push(move);
    this.recovering.set(move, { workload, readyBefore: this.readyPods(workload) });
  }

  /** This is called after each change to a pod or a node. */
  observe(cause: Outage['cause'] = 'other'): void {
    const { record, timeline } = this.kube.world;
    for (const [move, { workload, readyBefore }] of this.recovering) {
      if (this.readyPods(workload) < Math.min(readyBefore, workload.replicas ?? 0)) continue;
      move.recoveredAt = timeline.now;
      this.recovering.delete(move);
    }
    for (const workload of this.kube.workloads.filter(isService)) {
      const outage = this.served.get(workload);
      if (this.kube.pods.some((pod) => pod.workload === workload && this.kube.isHealthy(pod))) {
        if (outage) outage.to = timeline.now;
        this.served.set(workload, undefined);
      } else if (!outage && this.served.has(workload) && (workload.replicas ?? 0) >= 2) {
        const begun = { cluster: this.kube.name, workload: workload.name, from: timeline.now, cause };
        record.outages.push(begun);
        this.served.set(workload, begun);
      }
    }
  }

  private readyPods(workload: Workload): number {
    return this.kube.pods.filter((pod) => pod.workload === workload && this.kube.isHealthy(pod)).length;
  }
}

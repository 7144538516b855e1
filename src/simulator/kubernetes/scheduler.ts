import type { SimNode, SimPod, SimVolume } from './model.js';

interface Cluster {
  nodes: Map<string, SimNode>;
  pods: SimPod[];
  volumes: SimVolume[];
  podsPerNode: number;
  takesPods(node: SimNode): boolean;
}

function hasRoom(kube: Cluster, pod: SimPod, neighbours: SimPod[]): boolean {
  const scheduled = neighbours.filter(({ workload }) => workload.owner !== 'DaemonSet' && workload.owner !== 'static');
  const isRepelled = pod.workload.antiAffinity && neighbours.some(({ workload }) => workload === pod.workload);
  return scheduled.length < kube.podsPerNode && !isRepelled;
}

/** Picks the node with the fewest pods, among those with the fewest PreferNoSchedule taints. Undefined if none fits. */
export function place(kube: Cluster, pod: SimPod): string | undefined {
  const podsOn = new Map<string | undefined, SimPod[]>();
  for (const other of kube.pods) podsOn.set(other.node, [...(podsOn.get(other.node) ?? []), other]);
  const volume = kube.volumes.find(({ claim }) => claim === pod.claim);
  const isLocal = volume?.kind === 'local' || volume?.kind === 'local-path';
  const scored = [...kube.nodes].flatMap(([name, node]) => {
    const neighbours = podsOn.get(name) ?? [];
    if (!kube.takesPods(node) || (isLocal && volume.node !== name) || !hasRoom(kube, pod, neighbours)) return [];
    const taints = pod.workload.toleratesAll ? [] : (node.spec.taints ?? []);
    const shunned = taints.filter(({ effect }) => effect === 'PreferNoSchedule').length;
    return { name, shunned, load: neighbours.length };
  });
  return scored.sort((a, b) => a.shunned - b.shunned || a.load - b.load)[0]?.name;
}

import type { SimKubernetes, SimNode, SimPod } from './cluster.js';

function fits(kube: SimKubernetes, pod: SimPod, node: SimNode): boolean {
  const { name } = node.metadata;
  const neighbours = kube.pods.filter((other) => other.node === name);
  const volume = kube.volumes.find(({ claim }) => claim === pod.claim);
  const isBoundElsewhere = (volume?.kind === 'local' || volume?.kind === 'local-path') && volume.node !== name;
  const scheduled = neighbours.filter(({ workload }) => workload.owner !== 'DaemonSet' && workload.owner !== 'static');
  return (
    kube.takesPods(node) &&
    !isBoundElsewhere &&
    scheduled.length < kube.podsPerNode &&
    !(pod.workload.antiAffinity && neighbours.some(({ workload }) => workload === pod.workload))
  );
}

/** Picks the node with the fewest pods, among those with the fewest PreferNoSchedule taints. Undefined if none fits. */
export function place(kube: SimKubernetes, pod: SimPod): string | undefined {
  const scored = [...kube.nodes.values()]
    .filter((node) => fits(kube, pod, node))
    .map(({ metadata: { name }, spec: { taints = [] } }) => ({
      name,
      shunned: pod.workload.toleratesAll ? 0 : taints.filter(({ effect }) => effect === 'PreferNoSchedule').length,
      load: kube.pods.filter(({ node }) => node === name).length,
    }));
  return scored.sort((a, b) => a.shunned - b.shunned || a.load - b.load)[0]?.name;
}

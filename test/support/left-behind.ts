export const EXCLUDED = 'node.kubernetes.io/exclude-from-external-load-balancers';

const namesOf = (kube, test) => [...kube.nodes.values()].filter(test).map(({ metadata }) => metadata.name);

export const tainted = (kube) =>
  namesOf(kube, ({ spec }) => spec.taints?.some(({ key }) => key === 'drover.io/outdated'));

export const excluded = (kube) => namesOf(kube, ({ metadata }) => EXCLUDED in metadata.labels);

/** What Drover placed on a simulated cluster and did not take back. A node that is still out keeps its cordon and label. */
export function leftBehind(kube) {
  const isCordoned = (name) => kube.nodes.get(name).spec.unschedulable;
  return [
    ...tainted(kube).map((name) => `the taint of ${name}`),
    ...kube.workloads
      .filter(({ labels }) => labels?.['drover.io/surged'])
      .map(({ name }) => `the second replica of ${name}`),
    ...excluded(kube)
      .filter((name) => !isCordoned(name))
      .map((name) => `the label of ${name}`),
  ];
}

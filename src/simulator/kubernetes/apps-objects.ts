// These functions show Deployments, ReplicaSets, StatefulSets and DaemonSets as the API server does.
import { namespaceOf, type SimKubernetes, type Workload } from './cluster.js';
import { controllerName } from './workload-objects.js';

function objectOf(kube: SimKubernetes, workload: Workload, kind: string, name: string): object {
  const { owner = 'Deployment', replicas, image = workload.name, toleratesAll } = workload;
  const labels = { app: workload.name };
  const parent = { apiVersion: 'apps/v1', kind: owner, name: workload.name, controller: true };
  const tolerations = toleratesAll || owner === 'DaemonSet' ? [{ operator: 'Exists' }] : undefined;
  const readyReplicas = kube.livePods(workload).filter((pod) => kube.isHealthy(pod)).length;
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: {
      name,
      namespace: namespaceOf(workload),
      resourceVersion: String(workload.version ?? 0),
      ...(kind === owner ? { labels: workload.labels } : { ownerReferences: [parent] }),
    },
    spec: {
      replicas: owner === 'DaemonSet' ? undefined : replicas,
      strategy: kind === 'Deployment' ? { type: workload.strategy ?? 'RollingUpdate' } : undefined,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'main', image }], tolerations } },
    },
    status: owner === 'DaemonSet' ? { numberReady: readyReplicas } : { readyReplicas },
  };
}

export function appsObject(
  kube: SimKubernetes,
  resource: string,
  namespace: string | undefined,
  name: string | undefined,
): object | undefined {
  for (const workload of kube.workloads.filter((one) => namespaceOf(one) === namespace)) {
    const { owner = 'Deployment' } = workload;
    if (resource === `${owner.toLowerCase()}s` && name === workload.name) return objectOf(kube, workload, owner, name);
    if (resource === 'replicasets' && owner === 'Deployment' && name === controllerName(workload))
      return objectOf(kube, workload, 'ReplicaSet', name);
  }
  return undefined;
}

// These functions show pods, budgets and volumes as the API server does.
import { namespaceOf, type SimKubernetes, type SimPod, type SimVolume, type Workload } from './cluster.js';

const OWNERS = {
  ReplicaSet: { apiVersion: 'apps/v1', kind: 'ReplicaSet' },
  DaemonSet: { apiVersion: 'apps/v1', kind: 'DaemonSet' },
  InstanceManager: { apiVersion: 'longhorn.io/v1beta2', kind: 'InstanceManager' },
  static: { apiVersion: 'v1', kind: 'Node' },
};

export function podObject(kube: SimKubernetes, pod: SimPod): object {
  const { name, uid, workload, node, ready, deletedAt, claim } = pod;
  const { owner = 'ReplicaSet', requests = { cpu: '100m', memory: '128Mi' }, image = workload.name } = workload;
  const volumes = [
    ...(workload.emptyDir ? [{ name: 'scratch', emptyDir: {} }] : []),
    ...(claim ? [{ name: 'data', persistentVolumeClaim: { claimName: claim } }] : []),
  ];
  return {
    metadata: {
      name,
      uid,
      namespace: namespaceOf(workload),
      labels: { app: workload.name },
      annotations: owner === 'static' ? { 'kubernetes.io/config.mirror': uid } : undefined,
      ownerReferences: owner === 'none' ? undefined : [{ ...OWNERS[owner], name: workload.name, controller: true }],
      finalizers: workload.finalizer ? [workload.finalizer] : undefined,
      managedFields: workload.pinned ? [{ fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }] : undefined,
      ...(deletedAt !== undefined && {
        deletionTimestamp: new Date(deletedAt).toISOString(),
        // The kubelet deletes a pod once more, with no grace, when its containers have stopped.
        deletionGracePeriodSeconds: kube.hasStopped(pod) ? 0 : 30,
      }),
    },
    spec: {
      nodeName: node,
      containers: [{ name: 'main', image, resources: { requests } }],
      tolerations: workload.toleratesAll ? [{ operator: 'Exists' }] : undefined,
      volumes: volumes.length > 0 ? volumes : undefined,
    },
    status: {
      phase: ready ? 'Running' : 'Pending',
      conditions: [{ type: 'Ready', status: kube.isHealthy(pod) ? 'True' : 'False' }],
      containerStatuses: workload.crashing ? [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }] : undefined,
    },
  };
}

export function budgetObjects(kube: SimKubernetes, workload: Workload): object[] {
  if (!workload.budget) return [];
  return [workload.name, ...(workload.secondBudget ? [workload.secondBudget] : [])].map((name) => ({
    metadata: { name, namespace: namespaceOf(workload) },
    spec: { ...workload.budget, selector: { matchLabels: { app: workload.name } } },
    status: kube.budgetStatus(workload),
  }));
}

export function volumeObject({ kind, namespace, claim, node }: SimVolume): object {
  const path = `/mnt/${claim}`;
  const matchExpressions = [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }];
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions }] } };
  const source = {
    local: { local: { path }, nodeAffinity },
    hostPath: { hostPath: { path } },
    'local-path': { hostPath: { path }, nodeAffinity },
    longhorn: { csi: { driver: 'driver.longhorn.io', volumeHandle: claim } },
  }[kind];
  return {
    metadata: { name: `pv-${claim}` },
    spec: { ...source, claimRef: { namespace, name: claim } },
    status: { phase: 'Bound' },
  };
}

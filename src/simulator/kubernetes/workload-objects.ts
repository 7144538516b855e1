// These functions show pods, budgets and volumes as the API server does.
import {
  namespaceOf,
  type SimAttachment,
  type SimKubernetes,
  type SimPod,
  type SimVolume,
  type Workload,
} from './cluster.js';

const OWNERS = {
  Deployment: { apiVersion: 'apps/v1', kind: 'ReplicaSet' },
  StatefulSet: { apiVersion: 'apps/v1', kind: 'StatefulSet' },
  Job: { apiVersion: 'batch/v1', kind: 'Job' },
  ReplicaSet: { apiVersion: 'apps/v1', kind: 'ReplicaSet' },
  DaemonSet: { apiVersion: 'apps/v1', kind: 'DaemonSet' },
  InstanceManager: { apiVersion: 'longhorn.io/v1beta2', kind: 'InstanceManager' },
  static: { apiVersion: 'v1', kind: 'Node' },
};

/** A Deployment owns its pods through a ReplicaSet, whose name ends in a hash. */
export const controllerName = ({ name, owner = 'Deployment' }: Workload): string =>
  owner === 'Deployment' ? `${name}-7d4b9c` : name;

const NO_NODE = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no nodes are available.' };

export function podObject(kube: SimKubernetes, pod: SimPod): object {
  const { name, uid, workload, node, ready, deletedAt, claim } = pod;
  const { owner = 'Deployment', requests = { cpu: '100m', memory: '128Mi' }, image = workload.name } = workload;
  const waiting = pod.failure ?? (workload.crashing ? 'CrashLoopBackOff' : undefined);
  const volumes = [
    ...(workload.emptyDir ? [{ name: 'scratch', emptyDir: {} }] : []),
    ...(claim ? [{ name: 'data', persistentVolumeClaim: { claimName: claim } }] : []),
  ];
  return {
    metadata: {
      name,
      uid,
      namespace: namespaceOf(workload),
      creationTimestamp: new Date(pod.createdAt).toISOString(),
      labels: { app: workload.name },
      annotations: owner === 'static' ? { 'kubernetes.io/config.mirror': uid } : workload.annotations,
      ownerReferences:
        owner === 'none' ? undefined : [{ ...OWNERS[owner], name: controllerName(workload), controller: true }],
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
      restartPolicy: owner === 'Job' ? 'Never' : 'Always',
      containers: [{ name: 'main', image, resources: { requests } }],
      tolerations: workload.toleratesAll ? [{ operator: 'Exists' }] : undefined,
      volumes: volumes.length > 0 ? volumes : undefined,
    },
    status: {
      phase: ready ? 'Running' : 'Pending',
      conditions: [node ? { type: 'Ready', status: kube.isHealthy(pod) ? 'True' : 'False' } : NO_NODE],
      containerStatuses: node && waiting ? [{ state: { waiting: { reason: waiting } } }] : undefined,
    },
  };
}

export const attachmentObject = ({ claim, node }: SimAttachment): object => ({
  metadata: { name: `csi-${claim}-${node}` },
  spec: { attacher: 'driver.longhorn.io', nodeName: node, source: { persistentVolumeName: `pv-${claim}` } },
  status: { attached: true },
});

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

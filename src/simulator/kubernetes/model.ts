// What a simulated cluster is made of.
import type { KubeNode, Metadata } from '../../kubernetes/objects.js';

export interface SimNode {
  metadata: Metadata & { labels: Record<string, string>; annotations: Record<string, string> };
  spec: NonNullable<KubeNode['spec']>;
  nodeInfo: Record<string, string>;
  allocatable: Record<string, string>;
  ready: boolean;
  /** Its disruption has begun, whatever it still reports. */
  doomed: boolean;
  /** A surge machine that has never been Ready does not count as out, since the cluster loses nothing by it. */
  joining: boolean;
  /** A person's cordon does not make it out. */
  cordonedByHand: boolean;
  cordonedAt: number | undefined;
  cordonedWhileDown?: boolean;
}

export interface Workload {
  name: string;
  namespace?: string;
  /** The default is Deployment. `none` makes bare pods, and an InstanceManager is Longhorn's. */
  owner?: 'Deployment' | 'ReplicaSet' | 'StatefulSet' | 'Job' | 'DaemonSet' | 'InstanceManager' | 'static' | 'none';
  replicas?: number;
  budget?: { minAvailable?: number; maxUnavailable?: number };
  /** This names a second budget that selects the same pods. */
  secondBudget?: string;
  /** The workload's first pods start here. */
  on?: string[];
  emptyDir?: boolean;
  image?: string;
  requests?: Record<string, string>;
  /** Each of its first pods gets a claim, bound to a PersistentVolume of this kind. */
  volume?: SimVolume['kind'];
  /** It tolerates every taint, and prefers the node that it ran on. */
  toleratesAll?: boolean;
  /** Its pods are created with `spec.nodeName`, so no scheduler is asked. */
  pinned?: boolean;
  /** Its pods run, and never become Ready. */
  crashing?: boolean;
  /** These are on its pods. */
  annotations?: Record<string, string>;
  /** These are on the controller itself. */
  labels?: Record<string, string>;
  /** The controller's `resourceVersion`. */
  version?: number;
  strategy?: 'Recreate';
  /** A HorizontalPodAutoscaler names it as its target. */
  autoscaled?: boolean;
  /** No two of its pods share a node. */
  antiAffinity?: boolean;
  /** Nobody removes it, so a stopped pod stays listed. */
  finalizer?: string;
  /** An admission webhook gives this answer to each eviction. */
  webhookDenial?: string;
}

export interface SimVolume {
  /** A `hostPath` volume has no node affinity. One of the `local-path` provisioner is a hostPath that has. */
  kind: 'local' | 'hostPath' | 'local-path' | 'longhorn';
  namespace: string;
  claim: string;
  node: string | undefined;
}

export interface SimPod {
  name: string;
  uid: string;
  workload: Workload;
  node: string | undefined;
  ready: boolean;
  deletedAt: number | undefined;
  createdAt: number;
  /** Its container waits for ever, with this reason. */
  failure?: string;
  claim?: string;
  /** It came to its node under the present cordon, so no drain could have kept it away. */
  cameDespiteCordon: boolean;
}

export interface SimAttachment {
  claim: string;
  node: string;
}

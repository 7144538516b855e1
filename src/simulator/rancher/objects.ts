// The simulator declares Rancher's and Cluster API's objects apart from the client, and stores them as v1beta2.
import type { Condition, LabelSelector, Taint } from '../../kubernetes/objects.js';
import type { KubeObject } from './store.js';

export const CAPI = 'cluster.x-k8s.io/v1beta2';
export const CONFIG_API = 'rke-machine-config.cattle.io/v1';
export const MACHINE_API = 'rke-machine.cattle.io/v1';
export const CLUSTERS = 'clusters.provisioning.cattle.io';
const PAUSED = 'cluster.x-k8s.io/paused';
export const CLUSTER_LABEL = 'cluster.x-k8s.io/cluster-name';
export const DEPLOYMENT_LABEL = 'cluster.x-k8s.io/deployment-name';
export const SET_LABEL = 'cluster.x-k8s.io/set-name';
export const POOL_LABEL = 'rke.cattle.io/rke-machine-pool-name';
export const NO_DRAIN = 'machine.cluster.x-k8s.io/exclude-node-draining';

export type Role = 'etcd' | 'control-plane' | 'worker';
export type Strings = Record<string, string>;

interface RollingUpdate {
  maxSurge?: number | string;
  maxUnavailable?: number | string;
}

export interface PoolObject {
  name: string;
  quantity?: number;
  etcdRole?: boolean;
  controlPlaneRole?: boolean;
  workerRole?: boolean;
  paused?: boolean;
  drainBeforeDelete?: boolean;
  machineOS?: string;
  machineConfigRef: { apiVersion?: string; kind: string; name: string };
  rollingUpdate?: RollingUpdate | null;
  labels?: Strings | null;
  taints?: Taint[] | null;
  machineDeploymentAnnotations?: Strings | null;
  [other: string]: unknown;
}

export interface DrainOptions {
  enabled?: boolean;
  preDrainHooks?: { annotation: string }[] | null;
  postDrainHooks?: { annotation: string }[] | null;
  [other: string]: unknown;
}

export interface RkeSettings {
  machineGlobalConfig?: Record<string, unknown> | null;
  machineSelectorConfig?:
    { machineLabelSelector?: LabelSelector | null; config?: Record<string, unknown> | null }[] | null;
  upgradeStrategy?: {
    controlPlaneConcurrency?: string;
    workerConcurrency?: string;
    controlPlaneDrainOptions?: DrainOptions;
    workerDrainOptions?: DrainOptions;
  };
  etcdSnapshotCreate?: { generation?: number } | null;
  [other: string]: unknown;
}

export interface ClusterObject extends KubeObject {
  spec: {
    kubernetesVersion: string;
    defaultPodSecurityAdmissionConfigurationTemplateName?: string;
    rkeConfig: RkeSettings & { machinePools?: PoolObject[] | null };
  };
  status: { clusterName: string; ready: boolean; observedGeneration: number; conditions: Condition[] };
}

export type ControlPlaneSpec = RkeSettings & { kubernetesVersion: string };

export interface ControlPlaneObject extends KubeObject {
  spec: ControlPlaneSpec;
  status: {
    observedGeneration: number;
    conditions: Condition[];
    appliedSpec: ControlPlaneSpec;
    [other: string]: unknown;
  };
}

/** In a machine config the driver's fields sit at the top level. */
export type ConfigObject = KubeObject & Record<string, unknown>;

export interface TemplateObject extends KubeObject {
  spec: { template: { spec: Record<string, unknown> } };
}

interface Reference {
  apiGroup: string;
  kind: string;
  name: string;
}

export interface MachineSpec {
  clusterName: string;
  bootstrap: { configRef: Reference };
  infrastructureRef: Reference;
}

export interface MachineTemplate {
  metadata: { labels: Strings; annotations: Strings };
  spec: MachineSpec;
}

export interface SetObject extends KubeObject {
  spec: { clusterName: string; replicas: number; selector: LabelSelector; template: MachineTemplate };
  status: { replicas: number; availableReplicas: number };
}

export interface DeploymentObject extends KubeObject {
  spec: SetObject['spec'] & {
    paused: boolean;
    rollout: { strategy: { type: 'RollingUpdate'; rollingUpdate: Required<RollingUpdate> } };
  };
  status: {
    observedGeneration?: number;
    replicas?: number;
    upToDateReplicas?: number;
    availableReplicas?: number;
    conditions?: Condition[];
  };
}

export interface MachineObject extends KubeObject {
  spec: MachineSpec;
  status: { phase: string; nodeRef?: { name: string }; conditions?: Condition[] };
}

export const hasRole = ({ metadata }: KubeObject, role: Role): boolean =>
  metadata.labels?.[`rke.cattle.io/${role}-role`] === 'true';

export const isDeleting = ({ metadata }: KubeObject): boolean => metadata.deletionTimestamp !== undefined;

export const isPaused = ({ metadata }: KubeObject): boolean => metadata.annotations?.[PAUSED] !== undefined;

/** Replaces the condition of the same type. Cluster API demands a reason and a time. */
export function withCondition(conditions: Condition[] | undefined, condition: Condition, at: string): Condition[] {
  const old = conditions?.find(({ type }) => type === condition.type);
  const lastTransitionTime = old?.status === condition.status ? old.lastTransitionTime : at;
  const next = { reason: condition.type, message: '', ...condition, lastTransitionTime };
  return old ? (conditions ?? []).map((one) => (one === old ? next : one)) : [...(conditions ?? []), next];
}

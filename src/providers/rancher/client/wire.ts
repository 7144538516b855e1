// The fields of Rancher's and Cluster API's objects that Drover reads. False and empty values may be absent or null.
import type { Condition, LabelSelector, Metadata, Taint } from '../../../kubernetes/objects.js';

export const PAUSED = 'cluster.x-k8s.io/paused';
/** The value of the annotations that park a pool and hold its Machines. */
export const OURS = 'drover';
export const PRE_DRAIN_HOOK = 'pre-drain.delete.hook.machine.cluster.x-k8s.io/drover';
export const CLUSTER_LABEL = 'cluster.x-k8s.io/cluster-name';
export const POOL_LABEL = 'rke.cattle.io/rke-machine-pool-name';
export const DEPLOYMENT_LABEL = 'cluster.x-k8s.io/deployment-name';
export const SET_LABEL = 'cluster.x-k8s.io/set-name';
export const CONFIG_API = 'rke-machine-config.cattle.io/v1';

export interface RollingUpdate {
  maxSurge?: number | string;
  maxUnavailable?: number | string;
}

export interface WirePool {
  name: string;
  quantity?: number | null;
  etcdRole?: boolean;
  controlPlaneRole?: boolean;
  workerRole?: boolean;
  paused?: boolean;
  machineOS?: string;
  machineConfigRef?: { apiVersion?: string; kind?: string; name?: string } | null;
  rollingUpdate?: RollingUpdate | null;
  labels?: Record<string, string> | null;
  taints?: Taint[] | null;
  machineDeploymentAnnotations?: Record<string, string> | null;
  autoscalingMinSize?: number | null;
  autoscalingMaxSize?: number | null;
}

export interface DrainOptions {
  enabled?: boolean;
  preDrainHooks?: { annotation?: string }[] | null;
  postDrainHooks?: { annotation?: string }[] | null;
  [other: string]: unknown;
}

export interface SelectorConfig {
  machineLabelSelector?: LabelSelector | null;
  config?: Record<string, unknown> | null;
}

/** What a Cluster's `rkeConfig` shares with the RKEControlPlane's spec. */
export interface RkeSettings {
  machineGlobalConfig?: Record<string, unknown> | null;
  machineSelectorConfig?: SelectorConfig[] | null;
  machineSelectorFiles?: unknown[] | null;
  upgradeStrategy?: {
    controlPlaneConcurrency?: string;
    workerConcurrency?: string;
    controlPlaneDrainOptions?: DrainOptions | null;
    workerDrainOptions?: DrainOptions | null;
  } | null;
  etcdSnapshotCreate?: { generation?: number } | null;
  etcdSnapshotRestore?: { generation?: number; name?: string } | null;
  rotateCertificates?: { generation?: number } | null;
  rotateEncryptionKeys?: { generation?: number } | null;
}

export interface WireCluster {
  metadata: Metadata;
  spec: {
    kubernetesVersion?: string;
    defaultPodSecurityAdmissionConfigurationTemplateName?: string;
    rkeConfig?: (RkeSettings & { machinePools?: WirePool[] | null }) | null;
  };
  status?: { clusterName?: string; ready?: boolean; observedGeneration?: number; conditions?: Condition[] };
}

type ControlPlaneSpec = RkeSettings & { kubernetesVersion?: string };

export interface WireControlPlane {
  metadata: Metadata;
  spec: ControlPlaneSpec;
  status?: {
    observedGeneration?: number;
    conditions?: Condition[];
    appliedSpec?: ControlPlaneSpec | null;
    etcdSnapshotCreate?: { generation?: number } | null;
    etcdSnapshotCreatePhase?: string;
    etcdSnapshotRestore?: { generation?: number } | null;
    etcdSnapshotRestorePhase?: string;
    rotateEncryptionKeys?: { generation?: number } | null;
    rotateEncryptionKeysPhase?: string;
    certificateRotationGeneration?: number;
  };
}

interface MachineTemplate {
  metadata?: Pick<Metadata, 'labels' | 'annotations'>;
  spec?: { infrastructureRef?: { kind?: string; name?: string } };
}

export interface WireDeployment {
  metadata: Metadata;
  spec: {
    replicas?: number;
    paused?: boolean;
    template?: MachineTemplate;
    /** v1beta2. */
    rollout?: { strategy?: { rollingUpdate?: RollingUpdate } };
    /** v1beta1. */
    strategy?: { rollingUpdate?: RollingUpdate };
  };
  status?: { observedGeneration?: number; conditions?: Condition[]; v1beta2?: { conditions?: Condition[] } };
}

export interface WireSet {
  metadata: Metadata;
  spec: { replicas?: number; template?: MachineTemplate };
}

export interface WireMachine {
  metadata: Metadata;
  spec: { bootstrap?: { configRef?: { name?: string } }; infrastructureRef?: { kind?: string; name?: string } };
  status?: {
    phase?: string;
    nodeRef?: { name?: string };
    nodeInfo?: { kubeletVersion?: string };
    conditions?: Condition[];
  };
}

export const conditionOf = (conditions: Condition[] | undefined, type: string): Condition | undefined =>
  conditions?.find((condition) => condition.type === type);

export const annotationOf = ({ metadata }: { metadata: Metadata }, key: string): string | undefined =>
  metadata.annotations?.[key];

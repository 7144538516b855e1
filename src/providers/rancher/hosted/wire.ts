import type { Condition, Metadata } from '../../../kubernetes/objects.js';

export type Cloud = 'eks' | 'aks' | 'gke';

/** Rancher leaves a field alone if it is absent or null. It enforces any other value, even an empty one. */
type Unmanaged = null | undefined;

/** An EKS node group, or an AKS or GKE node pool. It is always copied whole, with the keys that are not named here. */
export interface Entry {
  [field: string]: unknown;
  nodegroupName?: string | null;
  name?: string | null;
  version?: string | null;
  orchestratorVersion?: string | null;
  imageId?: string | null;
  launchTemplate?: { id?: string | null; name?: string | null; version?: number | null } | null;
  resourceTags?: Record<string, string> | null;
  userData?: string | null;
  desiredSize?: number | null;
  minSize?: number | null;
  maxSize?: number | null;
  mode?: string;
  count?: number;
  minCount?: number;
  enableAutoScaling?: boolean;
  autoscaling?: { enabled?: boolean } | null;
  management?: { autoUpgrade?: boolean } | null;
  config?: object | null;
}

export interface HostedConfig {
  [field: string]: unknown;
  imported?: boolean;
  kubernetesVersion?: string | Unmanaged;
  nodeGroups?: Entry[] | Unmanaged;
  nodePools?: Entry[] | Unmanaged;
  azureCredentialSecret?: string;
  resourceLocation?: string;
  googleCredentialSecret?: string;
  projectID?: string;
  region?: string;
  zone?: string;
  locations?: string[] | Unmanaged;
  autopilotConfig?: { enabled?: boolean } | null;
}

type Configs = Partial<Record<`${Cloud}Config`, HostedConfig | null>>;

/** A `management.cattle.io/v3` Cluster. */
export interface HostedObject {
  metadata: Metadata;
  spec?: Configs & { displayName?: string };
  status?: Partial<Record<`${Cloud}Status`, { upstreamSpec?: HostedConfig | null }>> & {
    appliedSpec?: Configs;
    conditions?: (Condition & { lastUpdateTime?: string })[];
    nodeCount?: number;
  };
}

export const REFRESH_STAMP = 'clusters.management.cattle.io/ke-last-refresh';

interface CloudDetails {
  title: string;
  list: 'nodeGroups' | 'nodePools';
  name: 'nodegroupName' | 'name';
  version: 'version' | 'orchestratorVersion';
  /** The size that the operator enforces, if null there makes it leave the size alone. */
  size?: 'desiredSize' | 'initialNodeCount';
  groupLabel: string;
  /** How many minors a group may be behind the control plane. */
  skew: number;
  drain: string;
}

export const CLOUDS: Record<Cloud, CloudDetails> = {
  eks: {
    title: 'EKS',
    list: 'nodeGroups',
    name: 'nodegroupName',
    version: 'version',
    size: 'desiredSize',
    groupLabel: 'eks.amazonaws.com/nodegroup',
    skew: 3,
    drain: 'It fails the roll when a PodDisruptionBudget blocks a drain for 15 minutes.',
  },
  aks: {
    title: 'AKS',
    list: 'nodePools',
    name: 'name',
    version: 'orchestratorVersion',
    groupLabel: 'kubernetes.azure.com/agentpool',
    skew: 2,
    drain: 'By default it fails the roll when a PodDisruptionBudget blocks a drain for 30 minutes.',
  },
  gke: {
    title: 'GKE',
    list: 'nodePools',
    name: 'name',
    version: 'version',
    size: 'initialNodeCount',
    groupLabel: 'cloud.google.com/gke-nodepool',
    skew: 2,
    drain: 'It honours a PodDisruptionBudget for one hour, and then evicts the pods anyway.',
  },
};

// These types list only the fields of Kubernetes objects that Drover reads.

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  deletionGracePeriodSeconds?: number;
  finalizers?: string[];
  ownerReferences?: { apiVersion?: string; kind: string; name: string; controller?: boolean }[];
  managedFields?: { fieldsV1?: { 'f:spec'?: Record<string, unknown> } }[];
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface KubeNode {
  metadata: Metadata;
  spec?: { unschedulable?: boolean; providerID?: string; podCIDR?: string; taints?: Taint[] };
  status?: {
    conditions?: Condition[];
    allocatable?: Record<string, string>;
    nodeInfo?: { kubeletVersion?: string; bootID?: string; osImage?: string; operatingSystem?: string };
  };
}

interface Container {
  image?: string;
  resources?: { requests?: Record<string, string> };
}

interface Toleration extends Partial<Taint> {
  operator?: string;
}

interface ContainerStatus {
  state?: { waiting?: { reason?: string; message?: string } };
}

export interface Pod {
  metadata: Metadata;
  spec?: {
    nodeName?: string;
    restartPolicy?: string;
    volumes?: { name: string; emptyDir?: object; ephemeral?: object; persistentVolumeClaim?: { claimName: string } }[];
    affinity?: {
      nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeSelectorTerm[] } };
    };
    containers?: Container[];
    nodeSelector?: Record<string, string>;
    tolerations?: Toleration[];
  };
  status?: {
    phase?: string;
    conditions?: Condition[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface DisruptionBudget {
  metadata: Metadata;
  spec?: { selector?: LabelSelector };
  status?: { disruptionsAllowed?: number; expectedPods?: number; currentHealthy?: number };
}

export interface PersistentVolume {
  metadata: Metadata;
  spec?: {
    local?: object;
    hostPath?: object;
    claimRef?: { namespace: string; name: string };
    persistentVolumeReclaimPolicy?: string;
    nodeAffinity?: { required?: { nodeSelectorTerms?: NodeSelectorTerm[] } };
  };
  status?: { phase?: string };
}

interface NodeSelectorTerm {
  matchExpressions?: LabelSelector['matchExpressions'];
  matchFields?: LabelSelector['matchExpressions'];
}

export const isReady = ({ status }: KubeNode | Pod): boolean =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

export const qualifiedName = ({ metadata }: { metadata: Metadata }): string => `${metadata.namespace}/${metadata.name}`;

export function selects(
  { matchLabels, matchExpressions }: LabelSelector,
  labels: Record<string, string> = {},
): boolean {
  const holds = ({ key, operator, values }: NonNullable<LabelSelector['matchExpressions']>[number]): boolean => {
    const present = Object.hasOwn(labels, key);
    const listed = present && (values?.includes(labels[key] ?? '') ?? false);
    return { In: listed, NotIn: !listed, Exists: present, DoesNotExist: !present }[operator] ?? false;
  };
  return (
    Object.entries(matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (matchExpressions ?? []).every(holds)
  );
}

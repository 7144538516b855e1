import type { Change } from '../../contract/changes.js';
import type { KubeNode } from '../../kubernetes/objects.js';
import type { Pool } from '../../contract/cluster.js';

export type NodeId = string;

export interface ClusterView {
  version: string;
  state: string;
  controlPlane: {
    /** `failed`: its last update failed. Only a control-plane step may start then. */
    state: 'ready' | 'busy' | 'failed';
    detail: string;
    /** It counts as ready only because its update cannot end while a node is down. */
    awaitsNode?: boolean;
  };
  /** Why the Kubernetes API is out of reach, if it is. */
  kubernetesProblem?: string;
  availableVersions: string[];
  /** The minors that the provider has for this kind of cluster, which `latest` counts from. Empty if it would not say. */
  offeredMinors?: string[];
  /** The date on which the provider's support for the control plane's minor ends, where it names one. */
  endOfSupport?: string;
  changes: Change['type'][];
  pools: Pool[];
  nodes: NodeView[];
  /** One entry for each node that a pool should have and lacks. */
  vacancies: { pool: string; zone: string | null }[];
}

export interface NodeView {
  id: NodeId;
  name: string;
  pool: string;
  zone: string | null;
  /** `unsure` means in transit, or that the sources disagree. It counts as out, but only a `down` node is taken out of turn. */
  health: 'ready' | 'down' | 'unsure';
  detail: string;
  /** Empty while it is not known. */
  version: string;
  /** The newest patch that the provider has for it, where that is newer than `version`. */
  newest?: string;
  image?: string;
  kubeletArgs?: string[];
  /** The flags that its kubelet was last started with, which can trail `kubeletArgs`. */
  startedWith?: string[];
  /** What a `machineSelector` matches. */
  machineLabels?: Record<string, string>;
  /** Changes when the node has been through a disruption. */
  incarnation: string;
  /** Changes at each boot. It is set where a disruption can leave `incarnation` as it was. */
  boot?: string;
  /** When the provider created the machine, where it says so. Otherwise the age is that of its Node. */
  createdAt?: string;
  kube?: KubeNode;
}

/** When Drover last had each node reimaged in place. Such a node keeps its Node, so only Drover knows its age. */
export type Reimaged = Record<NodeId, number>;

/** When the node was built, as far as anybody knows. */
export function builtAtOf(
  { id, createdAt, kube }: Pick<NodeView, 'id' | 'createdAt' | 'kube'>,
  reimaged: Reimaged = {},
): number | undefined {
  const created = Date.parse(createdAt ?? kube?.metadata.creationTimestamp ?? '');
  const times = [created, reimaged[id] ?? NaN].filter(Number.isFinite);
  return times.length > 0 ? Math.max(...times) : undefined;
}

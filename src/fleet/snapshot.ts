import type { Cluster, Undone } from '../contract/cluster.js';
import { isCordoned } from '../kubernetes/drain.js';
import type { Taint } from '../kubernetes/objects.js';
import { iso } from '../platform/clock.js';
import {
  builtAtOf,
  type ClusterView,
  type ListedCluster,
  type NodeView,
  type Reimaged,
} from '../providers/port/index.js';

type Node = Cluster['nodes'][number];

export interface ReadNode extends Node {
  /** It serves comparisons and is in no answer. Only a node whose flags and labels Drover can change has it. */
  settings?: Pick<NodeView, 'startedWith' | 'machineLabels'> & { labels?: Record<string, string>; taints?: Taint[] };
}

/** A reading that an earlier release stored lacks the optional fields. */
export interface Details extends Pick<Cluster, 'availableVersions' | 'pools' | 'endOfSupport'> {
  changes: ClusterView['changes'];
  nodes: ReadNode[];
  /** Set where `nodes` is empty only because the Kubernetes API was out of reach. */
  nodesUnread?: boolean;
  offeredMinors?: string[];
  undone?: Undone[];
  at: number;
}

/** What was last learned of one cluster. It is JSON, so that it can outlive the process. */
export interface Snapshot {
  listed: ListedCluster;
  listedAt: number;
  details?: Details;
}

function settingsOf({ startedWith, machineLabels, kube }: NodeView): ReadNode['settings'] {
  const marks = kube && { labels: kube.metadata.labels ?? {}, taints: kube.spec?.taints ?? [] };
  return machineLabels && { startedWith, machineLabels, ...marks };
}

export function detailsOf(view: ClusterView, at: number): Details {
  const { availableVersions, offeredMinors, changes, pools, endOfSupport = null } = view;
  const nodes = view.nodes.map((node): ReadNode => {
    const { id, name, pool, zone, health, version, newest, image, kubeletArgs, kube } = node;
    const builtAt = builtAtOf(node);
    return {
      id,
      name,
      pool,
      zone,
      ready: health === 'ready',
      cordoned: kube !== undefined && isCordoned(kube),
      version,
      newest,
      image,
      kubeletArgs,
      builtAt: builtAt === undefined ? undefined : iso(builtAt),
      settings: settingsOf(node),
    };
  });
  const nodesUnread = nodes.length === 0 && view.kubernetesProblem !== undefined;
  return { at, availableVersions, offeredMinors, changes, pools, nodes, nodesUnread, endOfSupport };
}

/** A reading holds when each node was created, so its age is worked out when it is shown. */
export function withAge(node: ReadNode, reimaged: Reimaged | undefined, now: number): ReadNode {
  const builtAt = builtAtOf({ id: node.id, createdAt: node.builtAt }, reimaged);
  if (builtAt === undefined) return node;
  return { ...node, builtAt: iso(builtAt), ageSeconds: Math.max(0, Math.floor((now - builtAt) / 1000)) };
}

import type { Cluster } from '../contract/cluster.js';
import { isCordoned } from '../kubernetes/drain.js';
import { iso } from '../platform/clock.js';
import { builtAtOf, type ClusterView, type ListedCluster, type Reimaged } from '../providers/port/index.js';

export interface Details extends Pick<Cluster, 'availableVersions' | 'pools' | 'nodes' | 'endOfSupport'> {
  changes: ClusterView['changes'];
  at: number;
}

/** What was last learned of one cluster. It is JSON, so that it can outlive the process. */
export interface Snapshot {
  listed: ListedCluster;
  listedAt: number;
  details?: Details;
}

type Node = Cluster['nodes'][number];

export function detailsOf(view: ClusterView, at: number): Details {
  const { availableVersions, changes, pools, endOfSupport = null } = view;
  const nodes = view.nodes.map((node): Node => {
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
    };
  });
  return { at, availableVersions, changes, pools, nodes, endOfSupport };
}

/** A reading holds when each node was created, so its age is worked out when it is shown. */
export function withAge(node: Node, reimaged: Reimaged | undefined, now: number): Node {
  const builtAt = builtAtOf({ id: node.id, createdAt: node.builtAt }, reimaged);
  if (builtAt === undefined) return node;
  return { ...node, builtAt: iso(builtAt), ageSeconds: Math.max(0, Math.floor((now - builtAt) / 1000)) };
}

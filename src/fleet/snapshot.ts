import type { Cluster } from '../contract/cluster.js';
import { isCordoned } from '../kubernetes/drain.js';
import type { ClusterView, ListedCluster } from '../providers/port/index.js';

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

export function detailsOf(view: ClusterView, at: number): Details {
  const { availableVersions, changes, pools, endOfSupport = null } = view;
  const nodes = view.nodes.map(({ id, name, pool, zone, health, version, newest, image, kubeletArgs, kube }) => ({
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
  }));
  return { at, availableVersions, changes, pools, nodes, endOfSupport };
}

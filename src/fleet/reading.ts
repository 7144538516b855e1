import type { Cluster } from '../contract/cluster.js';
import { isCordoned } from '../kubernetes/drain.js';
import type { ClusterView, ListedCluster } from '../providers/port/index.js';

export interface Details extends Pick<Cluster, 'availableVersions' | 'pools' | 'nodes' | 'endOfSupport'> {
  changes: ClusterView['changes'];
  at: number;
}

/** What was last learned of one cluster. It is JSON, so that it can outlive the process. */
export interface Reading {
  listed: ListedCluster;
  listedAt: number;
  details?: Details;
}

/** Keeps readings across restarts. They are a cache: losing them loses no truth. */
export interface ReadingStore {
  load(connection: string): Promise<Reading[]>;
  save(readings: Reading[]): Promise<void>;
  /** Forgets the connection's other clusters. */
  keepOnly(connection: string, ids: string[]): Promise<void>;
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

import { clusterKey, type Clusters, refOf } from '../clusters/clusters.js';
import type { Caller } from '../contract/caller.js';
import type { Cluster, ClusterSummary } from '../contract/cluster.js';
import { type Page, type PageQuery, slicePage } from '../contract/page.js';
import { isCordoned } from '../kubernetes/drain.js';
import { mayReach } from '../platform/patterns.js';
import { presentHolds } from '../upgrades/present.js';
import type { UpgradeJournal } from '../upgrades/upgrade-journal.js';

/** What the providers report, beside what Drover holds. */
export class Fleet {
  constructor(
    private readonly clusters: Clusters,
    private readonly journal: UpgradeJournal,
  ) {}

  async list(query: PageQuery, caller: Caller): Promise<Page<ClusterSummary>> {
    const { clusters, failures } = await this.clusters.discover(query.cursor ? undefined : 0);
    if (failures[0]) throw failures[0];
    const visible = clusters
      .filter((cluster) => mayReach(caller, cluster))
      .sort((a, b) => a.name.localeCompare(b.name));
    const { items, next } = slicePage(visible, query);
    const tenants = await this.journal.tenants(items);
    return {
      items: items.map((cluster) => ({ ...cluster, holds: presentHolds(tenants.get(clusterKey(cluster))) })),
      next,
    };
  }

  async get(name: string, caller: Caller): Promise<Cluster> {
    const cluster = refOf(await this.clusters.resolve(name, caller));
    const { view } = await this.clusters.providerOf(cluster).observe(cluster, { purpose: 'inventory' });
    const { version, state, availableVersions, changes, pools } = view;
    const nodes = view.nodes.map(({ id, name, pool, zone, health, version, image, kubeletArgs, kube }) => ({
      id,
      name,
      pool,
      zone,
      ready: health === 'ready',
      cordoned: kube !== undefined && isCordoned(kube),
      version,
      image,
      kubeletArgs,
    }));
    const holds = presentHolds(await this.journal.tenant(cluster));
    return { ...cluster, version, state, nodeCount: nodes.length, holds, availableVersions, changes, pools, nodes };
  }
}

import type { HttpAnswer } from '../../../platform/transport.js';
import { json } from '../../world.js';
import type { SimRancherCluster } from '../cluster.js';
import type { RancherSite } from '../site.js';
import { SimPlanner } from './planner.js';
import { builtInReleases, serveReleases } from './releases.js';

export type { SimPlanner };

/** What all planners of a site share. */
export class SimInPlace {
  /** The releases that Rancher lists. Any other fails on the first node. */
  readonly releases = builtInReleases();

  constructor(private readonly site: RancherSite) {
    site.routes.push(({ path }, cluster) =>
      cluster ? this.serveConfigz(cluster, path) : serveReleases(this.releases, path),
    );
  }

  plannerFor(cluster: SimRancherCluster): SimPlanner {
    return new SimPlanner(cluster);
  }

  private serveConfigz(id: string, path: string): HttpAnswer | undefined {
    const [, node] = /^\/api\/v1\/nodes\/([^/]+)\/proxy\/configz$/.exec(path) ?? [];
    if (!node) return undefined;
    const cluster = [...this.site.clusters.values()].find((one) => one.id === id && one.kube.reachable);
    const args = cluster?.planner.kubeletArgs(node);
    const maxPods = args?.findLast((item) => /^(--)?max-pods=/.test(item))?.split('=')[1] ?? 110;
    return args && json(200, { kubeletconfig: { maxPods: Number(maxPods) } });
  }
}

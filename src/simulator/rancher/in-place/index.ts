import type { HttpAnswer } from '../../../platform/transport.js';
import { json } from '../../world.js';
import type { SimRancherCluster } from '../cluster.js';
import type { RancherServer } from '../server.js';
import { builtInReleases, serveReleases } from './releases.js';

/** Serves the release list and the kubelets' configuration for all clusters of a site. */
export class SimInPlace {
  /** Rancher lists these releases. Any other fails on the first node. */
  readonly releases = builtInReleases();

  constructor(private readonly site: RancherServer & { clusters: Map<string, SimRancherCluster> }) {
    site.routes.push(({ path }, cluster) =>
      cluster ? this.serveConfigz(cluster, path) : serveReleases(this.releases, path),
    );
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

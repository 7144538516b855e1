import type { HttpAnswer } from '../../platform/transport.js';
import { pagedList, serveKubernetes } from '../kubernetes/api.js';
import type { SimKubernetes } from '../kubernetes/cluster.js';
import { MINUTE } from '../timeline.js';
import { json, type SimRequest, type Site, type World } from '../world.js';
import { SimRancherCluster } from './cluster.js';
import { builtInClusters } from './fleet.js';
import { SimHosted } from './hosted/index.js';
import { SimInPlace } from './in-place/index.js';
import { serveManagement } from './management-api.js';
import { CLUSTER_LABEL, CLUSTERS, CONFIG_API } from './objects.js';
import { renderPodSecurity } from './pod-security.js';
import type { RancherSpec } from './spec.js';
import { type KubeObject, ObjectStore } from './store.js';
import { admitCluster } from './webhook.js';

export const RANCHER_TOKEN = 'token-sim:simulated-rancher-secret';

/** Asked first, for a request with a good token. `cluster` is `local`, a downstream id, or undefined for Rancher's own paths. */
export type Route = (request: SimRequest, cluster: string | undefined) => HttpAnswer | undefined;

const OWN_PATHS = /^\/(k8s\/clusters\/|meta\/|apis?\/|v1\/|v3(\/|$)|v1-(rke2|k3s)-release\/|rancherversion$)/;

/** A Rancher server: its management cluster, and the proxy to each downstream one. */
export class RancherSite implements Site {
  readonly store: ObjectStore;
  /** Their `path` has lost the proxy's prefix. */
  readonly routes: Route[] = [];
  /** By management cluster id. */
  readonly downstream = new Map<string, SimKubernetes>();
  readonly clusters = new Map<string, SimRancherCluster>();
  token = RANCHER_TOKEN;
  /** The token is scoped to this cluster, and so is refused everywhere else. */
  tokenScope: string | undefined;
  /** The token has rights inside namespaces only. */
  namespacedOnly = false;
  /** Rights that the client lacks in the management cluster, such as `list secrets`. */
  readonly denied = new Set<string>();
  readonly rightsUsed = new Set<string>();
  version = 'v2.15.0';
  capiVersion: 'v1beta1' | 'v1beta2' = 'v1beta2';
  /** The policy of each pod security template, by its name. */
  readonly podSecurityTemplates = new Map<string, string>();
  readonly inPlace: SimInPlace;
  readonly hosted: SimHosted;

  constructor(readonly world: World) {
    this.store = new ObjectStore(world);
    this.store.admit(CLUSTERS, admitCluster);
    this.store.admit(CLUSTERS, renderPodSecurity(this.podSecurityTemplates));
    this.store.watch((object) => {
      if (object.apiVersion !== CONFIG_API) return this.clusters.get(this.clusterNameOf(object))?.notice(object);
      for (const cluster of this.clusters.values()) if (cluster.uses(object)) cluster.notice(object);
    });
    this.store.watch((object) => this.sweepIfOrphan(object));
    this.inPlace = new SimInPlace(this);
    this.hosted = new SimHosted(this);
  }

  /** An RKE2 or K3s cluster, settled and healthy. */
  add(spec: RancherSpec): SimRancherCluster {
    const cluster = new SimRancherCluster(spec, this);
    this.clusters.set(cluster.name, cluster);
    this.downstream.set(cluster.id, cluster.kube);
    return cluster;
  }

  addBuiltInFleet(): void {
    for (const spec of builtInClusters()) this.add(spec);
    this.hosted.addBuiltInFleet();
  }

  cluster(name: string): SimRancherCluster {
    const cluster = this.clusters.get(name);
    if (!cluster) throw new Error(`The simulator has no RKE2 or K3s cluster ${name}.`);
    return cluster;
  }

  variables(origin: string): Record<string, string> {
    return { RANCHER_URL: origin, RANCHER_TOKEN_KEY: RANCHER_TOKEN };
  }

  /** Its `call` reads like `patch MachineDeployment`. */
  recordWrite({ method }: SimRequest, object: KubeObject): void {
    const { record, timeline } = this.world;
    const call = `${method.toLowerCase()} ${object.kind}`;
    record.writes.push({ at: timeline.now, cluster: this.clusterNameOf(object), call, target: object.metadata.name });
  }

  handle(outer: SimRequest): HttpAnswer | undefined {
    if (!OWN_PATHS.test(outer.path)) return undefined;
    if (outer.path === '/rancherversion') return json(200, { Version: this.version, RancherPrime: 'false' });
    const [, proxied, path = outer.path] = /^\/k8s\/clusters\/([^/]+)(\/.*)$/.exec(outer.path) ?? [];
    const cluster = proxied ?? (/^\/apis?\//.test(path) ? 'local' : undefined);
    const request = { ...outer, path };
    if (!/^\/v1-(rke2|k3s)-release\//.test(outer.path) && !this.accepts(request, cluster))
      return json(401, { type: 'error', status: '401', message: 'Unauthorized 401: must authenticate' });
    for (const route of this.routes) {
      const answer = route(request, cluster);
      if (answer) return answer;
    }
    if (cluster === 'local') return serveManagement(this, request);
    if (cluster === undefined)
      return path === '/v1/provisioning.cattle.io.clusters' ? this.steveClusters(request) : undefined;
    const kube = this.downstream.get(cluster);
    return kube?.reachable
      ? serveKubernetes(kube, path, request)
      : { status: 503, headers: {}, body: 'cluster agent disconnected' };
  }

  /** Rancher's nightly job deletes a machine config that no cluster has adopted. */
  private sweepIfOrphan(object: KubeObject): void {
    const isOrphan = (): boolean => this.store.has(object) && !object.metadata.ownerReferences;
    if (object.apiVersion === CONFIG_API && isOrphan())
      this.world.timeline.after(24 * 60 * MINUTE, () => isOrphan() && this.store.remove(object));
  }

  private accepts({ headers }: SimRequest, cluster: string | undefined): boolean {
    const forms = [`Bearer ${this.token}`, `Basic ${Buffer.from(this.token).toString('base64')}`];
    return forms.includes(headers.authorization ?? '') && (this.tokenScope ?? cluster) === cluster;
  }

  private steveClusters({ query }: SimRequest): HttpAnswer {
    const { items, metadata } = JSON.parse(pagedList(this.store.list(CLUSTERS), query).body) as {
      items: KubeObject[];
      metadata: object;
    };
    const data = items.map((item) => ({ id: `${item.metadata.namespace}/${item.metadata.name}`, ...item }));
    return json(200, { type: 'collection', data, ...metadata });
  }

  private clusterNameOf({ metadata, spec }: KubeObject & { spec?: { displayName?: string } }): string {
    const { name, labels, ownerReferences } = metadata;
    const owner = ownerReferences?.find(({ kind }) => kind === 'Cluster')?.name;
    return labels?.[CLUSTER_LABEL] ?? labels?.['rke.cattle.io/cluster-name'] ?? owner ?? spec?.displayName ?? name;
  }
}

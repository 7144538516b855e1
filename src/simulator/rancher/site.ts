import type { HttpAnswer } from '../../platform/transport.js';
import { pagedList, serveKubernetes } from '../kubernetes/api.js';
import { MINUTE } from '../timeline.js';
import { json, type SimRequest, type Site, type World } from '../world.js';
import { SimRancherCluster } from './cluster.js';
import { builtInClusters } from './fleet.js';
import { SimHosted } from './hosted/index.js';
import { SimInPlace } from './in-place/index.js';
import { serveManagement } from './management-api.js';
import { CLUSTERS, CONFIG_API } from './objects.js';
import { renderPodSecurity } from './pod-security.js';
import { RancherServer } from './server.js';
import type { RancherSpec } from './spec.js';
import type { KubeObject } from './store.js';
import { admitCluster } from './webhook.js';

export const RANCHER_TOKEN = 'token-sim:simulated-rancher-secret';

const OWN_PATHS = /^\/(k8s\/clusters\/|meta\/|apis?\/|v1\/|v3(\/|$)|v1-(rke2|k3s)-release\/|rancherversion$)/;

/** Serves Rancher's management cluster, and the proxy to each downstream one. */
export class RancherSite extends RancherServer implements Site {
  readonly clusters = new Map<string, SimRancherCluster>();
  token = RANCHER_TOKEN;
  /** The token is scoped to this cluster, and so is refused everywhere else. */
  tokenScope: string | undefined;
  /** Maps the name of each pod security template to its policy. */
  readonly podSecurityTemplates = new Map<string, string>();
  readonly inPlace: SimInPlace;
  readonly hosted: SimHosted;

  constructor(world: World) {
    super(world);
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

  /** Adds an RKE2 or K3s cluster that is settled and healthy. */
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
}

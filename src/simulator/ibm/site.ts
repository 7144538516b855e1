import { parseJson } from '../../platform/json.js';
import type { HttpAnswer } from '../../platform/transport.js';
import { failure, serveKubernetes } from '../kubernetes/api.js';
import { json, type SimRequest, type Site, type World } from '../world.js';
import { DEFAULT_MINORS, isOpenShift, kubernetesReleases, openShiftReleases, type Release } from './catalogue.js';
import { SimIksCluster } from './cluster.js';
import type { IksSpec } from './spec.js';
import { type Endpoint, KUBE_TOKEN } from './endpoints.js';
import { API_KEY, SimIam } from './iam.js';
import { clusterRoutes, graphqlError, refusal, reinitializeNode } from './routes.js';
import { clusterSummary } from './shapes.js';

const RATE_WINDOW_MS = 10_000;
const RATE_LIMIT = 200;

const versions = (releases: Map<string, Release>): object[] =>
  [...releases].map(([name, { master, listed = master, endOfService = '' }]) => {
    const [major, minor, patch] = listed.split(/[._]/).map(Number);
    return { major, minor, patch, default: Object.values(DEFAULT_MINORS).includes(name), end_of_service: endOfService };
  });

/**
 * Serves IAM, the IKS API under /global and /graphql, and each cluster's Kubernetes API under /iks/<id> and
 * /iks-<endpoint>/<id>.
 */
export class IbmSite implements Site {
  readonly iam: SimIam;
  readonly releases = kubernetesReleases();
  readonly openShiftReleases = openShiftReleases();
  sendsRetryAfter = true;
  /** An account that does not use Satellite gets an error when it lists Satellite clusters. */
  satelliteListFails = true;
  requests = 0;
  throttled = 0;
  private readonly clusters = new Map<string, SimIksCluster>();
  private readonly recent: number[] = [];

  constructor(private readonly world: World) {
    this.iam = new SimIam(world);
  }

  add(spec: IksSpec): SimIksCluster {
    const cluster = new SimIksCluster(
      spec,
      isOpenShift(spec.master) ? this.openShiftReleases : this.releases,
      this.world,
    );
    if (spec.provider === 'satellite') this.satelliteListFails = false;
    this.clusters.set(cluster.id, cluster).set(cluster.name, cluster);
    return cluster;
  }

  addBuiltInFleet(): void {
    const zones = ['eu-de-1', 'eu-de-2', 'eu-de-3'];
    const pools = [
      { name: 'default', zones },
      { name: 'edge', zones: zones.slice(0, 2) },
    ];
    this.add({ name: 'iks-vpc', master: '1.33.12_1561', workers: '1.33.11_1558', pools });
    this.add({
      name: 'iks-classic',
      provider: 'classic',
      master: '1.33.12_1561',
      workers: '1.33.11_1558',
      pools: [{ name: 'default', zones: ['fra02', 'fra04', 'fra05'] }],
    });
    this.add({
      name: 'roks-vpc',
      master: '4.20.23_1551_openshift',
      workers: '4.20.23_1550_openshift',
      pools: pools.slice(0, 1),
    });
  }

  get allClusters(): SimIksCluster[] {
    return [...new Set(this.clusters.values())];
  }

  cluster(name: string): SimIksCluster {
    const cluster = this.clusters.get(name);
    if (!cluster) throw new Error(`The simulator has no IBM cluster ${name}.`);
    return cluster;
  }

  variables(origin: string): Record<string, string> {
    return {
      IBMCLOUD_API_KEY: API_KEY,
      IBMCLOUD_CS_API_ENDPOINT: `${origin}/global`,
      IBMCLOUD_IAM_API_ENDPOINT: origin,
    };
  }

  handle(request: SimRequest): HttpAnswer | undefined {
    const { method, path, headers } = request;
    if (method === 'POST' && path === '/identity/token') return this.iam.issue(request);
    if (path.startsWith('/global/')) return this.throttle() ?? this.iks(request, path.slice('/global'.length));
    if (method === 'POST' && path === '/graphql') return this.throttle() ?? this.graphql(request);
    const [, endpoint = 'public', id = '', rest = ''] = /^\/iks(?:-([a-z-]+))?\/([^/]+)(\/.*)$/.exec(path) ?? [];
    const cluster = this.clusters.get(id);
    if (!cluster) return undefined;
    const { kube, endpoints, operators } = cluster;
    if (!endpoints.answers(endpoint as Endpoint)) return { status: 503, headers: {}, body: 'no route' };
    // A client certificate is checked by the TLS server in front.
    if (!endpoints.certificates.cert && headers.authorization !== `Bearer ${KUBE_TOKEN}`)
      return failure(401, 'Unauthorized', 'Unauthorized');
    return operators && kube.reachable && rest === '/apis/config.openshift.io/v1/clusterversions/version'
      ? json(200, operators.clusterVersion)
      : serveKubernetes(kube, rest, request);
  }

  private graphql(request: SimRequest): HttpAnswer {
    const role = this.iam.roleOf(request);
    if (!role) return refusal(401, 'E7a07', 'The token is not valid.');
    const body = (parseJson(request.body) ?? {}) as { query?: string; variables?: { input?: { id?: string } } };
    if (!body.query?.includes('reinitializeKubernetesNode(input: $input)')) return graphqlError('Unknown operation.');
    for (const cluster of this.clusters.values()) {
      const worker = cluster.liveWorkers.find(({ id }) => id === body.variables?.input?.id);
      if (worker) return reinitializeNode({ cluster, request, body, role, world: this.world }, worker);
    }
    return graphqlError('The specified worker could not be found.');
  }

  private throttle(): HttpAnswer | undefined {
    const { now } = this.world.timeline;
    this.requests += 1;
    while ((this.recent[0] ?? now) <= now - RATE_WINDOW_MS) this.recent.shift();
    if (this.recent.length < RATE_LIMIT) return void this.recent.push(now);
    this.throttled += 1;
    return refusal(429, 'E7a06', 'Too many requests.', this.sendsRetryAfter ? { 'retry-after': '10' } : {});
  }

  private iks(request: SimRequest, path: string): HttpAnswer {
    const { method, query, headers } = request;
    const role = this.iam.roleOf(request);
    if (!role) return refusal(401, 'E7a07', 'The token is not valid.');
    const group = headers['x-auth-resource-group'];
    const inGroup = (cluster: SimIksCluster): boolean => !group || cluster.resourceGroup === group;
    const family = /^\/v2\/(vpc|classic|satellite)\//.exec(path)?.[1];
    const inFamily = ({ provider }: SimIksCluster): boolean => !family || provider.startsWith(family);
    if (family && path.endsWith('/getClusters')) {
      if (family === 'satellite' && this.satelliteListFails) return refusal(403, 'E7a08', 'No access to Satellite.');
      return json(200, [...new Set(this.clusters.values())].filter(inFamily).filter(inGroup).map(clusterSummary));
    }
    if (path === '/v1/versions')
      return json(200, { kubernetes: versions(this.releases), openshift: versions(this.openShiftReleases) });

    const body = (parseJson(request.body || '{}') ?? {}) as Record<string, unknown>;
    const inPath = /^\/v1\/clusters\/([^/]+)/.exec(path)?.[1];
    const pattern = path
      .replace(/^\/v2\/(vpc|classic)\//, '/v2/')
      .replace(/^\/v1\/clusters\/[^/]+/, '/v1/clusters/{c}')
      .replace(/\/workers\/[^/]+$/, '/workers/{w}');
    const route = clusterRoutes[`${method} ${pattern}`];
    if (!route) return { status: 404, headers: {}, body: '404 page not found' };
    const given = inPath ?? query.get('cluster') ?? String(body.cluster);
    const cluster = this.clusters.get(given);
    if (!cluster || !inFamily(cluster) || (given === cluster.name && !inGroup(cluster)))
      return refusal(404, 'G0004', 'The specified cluster could not be found.');
    if (cluster.restricted?.test(`${method} ${path}`))
      return refusal(403, 'E7a17', 'A context-based restriction denies this request.');
    if (method !== 'GET' && role === 'Viewer') return refusal(403, 'E7a09', 'This needs the Operator role.');
    return route({ cluster, request, body, role, world: this.world });
  }
}

import type { HttpAnswer } from '../../platform/transport.js';
import { json, type SimRequest, type World } from '../world.js';
import { DEFAULT_MINORS, minorNumber, minorOf } from './catalogue.js';
import type { SimIksCluster } from './cluster.js';
import type { SimPool, SimWorker } from './spec.js';
import type { IbmRole } from './iam.js';
import { clusterDetail, poolShape, workerShape, workerShapeV1 } from './shapes.js';

export interface Call {
  cluster: SimIksCluster;
  request: SimRequest;
  body: Record<string, unknown>;
  role: IbmRole;
  world: World;
}

const NO_CONTENT: HttpAnswer = { status: 204, headers: {}, body: '' };

export const refusal = (
  status: number,
  code: string,
  description: string,
  headers?: Record<string, string>,
): HttpAnswer => json(status, { incidentID: 'simulated', code, description, type: 'General' }, headers);

export const graphqlError = (message: string): HttpAnswer =>
  json(200, { data: null, errors: [{ message, extensions: { code: 'E7a14' } }] });

const note = ({ world, cluster }: Call, call: string, target: string): void =>
  void world.record.writes.push({ at: world.timeline.now, cluster: cluster.name, call, target });

const unsupportedSystem = (): HttpAnswer => refusal(400, 'E7a13', 'That operating system is not supported.');

function updateMaster(call: Call): HttpAnswer {
  const { cluster, body } = call;
  const { releases, type } = cluster;
  const minor = typeof body.version === 'string' && body.version ? minorOf(body.version) : DEFAULT_MINORS[type];
  note(call, 'updateMaster', minor);
  const misspelt = typeof body.version === 'string' && body.version.endsWith('_openshift') !== (type === 'openshift');
  const release = misspelt ? undefined : releases.get(minor);
  const skew = type === 'openshift' ? 1 : 2;
  const rise = minorNumber(minor) - minorNumber(cluster.master.version);
  if (cluster.master.busy) return refusal(400, 'Ef9cc', 'The master is not deployed.');
  if (release?.master === cluster.master.version)
    return refusal(409, 'E0120', 'The master is already on that version.');
  if (!release || rise < 0 || rise > 1)
    return refusal(400, 'E7a01', 'That version is not the next one for this master.');
  if (
    body.force !== true &&
    cluster.liveWorkers.some(({ desired }) => minorNumber(minor) - minorNumber(desired) > skew)
  ) {
    return refusal(400, 'E7a02', 'Workers would be too many minors behind.');
  }
  cluster.updateMaster(release.master);
  return NO_CONTENT;
}

function replaceWorker(call: Call): HttpAnswer {
  const worker = call.cluster.liveWorkers.find(({ id }) => id === call.body.workerID);
  note(call, 'replaceWorker', String(call.body.workerID));
  if (!worker) return refusal(404, 'E0011', 'The specified worker could not be found.');
  if (worker.condemned) return refusal(409, 'E7a03', 'The worker is being deleted.');
  const { cluster, body } = call;
  const minor = minorOf(body.update === true ? cluster.master.version : worker.desired);
  if (!cluster.supports(cluster.systemFor(worker, minor))) return unsupportedSystem();
  cluster.replace(worker, body.update === true);
  return NO_CONTENT;
}

function reimage(cluster: SimIksCluster, worker: SimWorker, action: 'update' | 'reload'): HttpAnswer {
  const version = cluster.newestWorker(minorOf(action === 'update' ? cluster.master.version : worker.actual));
  const system = action === 'update' ? worker.pool.operatingSystem : worker.operatingSystem;
  if (!version) return refusal(400, 'E7a11', 'That version is no longer supported.');
  if (!cluster.supports(system)) return unsupportedSystem();
  cluster.reimaging.request(worker, version, system, action);
  return NO_CONTENT;
}

function reimageWorker(call: Call): HttpAnswer {
  const { cluster, request, body } = call;
  const id = request.path.split('/').at(-1) ?? '';
  const worker = cluster.liveWorkers.find((known) => known.id === id);
  const { action } = body;
  if (cluster.provider === 'vpc-gen2') return refusal(400, 'E7a05', 'VPC workers do not support this action.');
  if (action !== 'update' && action !== 'reload') return refusal(400, 'E7a10', 'That action is not known.');
  note(call, `${action}Worker`, id);
  if (!worker) return refusal(404, 'E0011', 'The specified worker could not be found.');
  return reimage(cluster, worker, action);
}

/** The GraphQL mutation that reloads a worker reports a failure with status 200. */
export function reinitializeNode(call: Call, worker: SimWorker): HttpAnswer {
  note(call, 'reloadWorker', worker.id);
  if (call.role === 'Viewer') return graphqlError('This needs the Operator role.');
  if (call.cluster.provider === 'vpc-gen2' && !worker.pool.flavor.includes('.metal.'))
    return graphqlError('A virtual server instance cannot be reloaded.');
  return reimage(call.cluster, worker, 'reload') === NO_CONTENT
    ? json(200, { data: { reinitializeKubernetesNode: { node: { id: worker.id } } } })
    : graphqlError("The worker's version or operating system is not supported.");
}

function withPool(call: Call, name: string, given: unknown, act: (pool: SimPool) => HttpAnswer): HttpAnswer {
  const pool = call.cluster.pools.find((known) => known.id === given || known.name === given);
  note(call, name, pool?.name ?? String(given));
  return pool ? act(pool) : refusal(404, 'E7a12', 'The specified worker pool could not be found.');
}

const setOperatingSystem = (call: Call): HttpAnswer =>
  withPool(call, 'setOperatingSystem', call.body.workerPool, (pool) => {
    const system = call.cluster.supportedSystems.find((known) => known === call.body.operatingSystem);
    if (!system) return unsupportedSystem();
    if ((system === 'RHCOS') !== (pool.operatingSystem === 'RHCOS'))
      return refusal(400, 'E7a15', 'A worker pool cannot move between RHEL and RHCOS.');
    call.world.timeline.after(call.cluster.lagMs, () => (pool.operatingSystem = system));
    return { ...NO_CONTENT, status: 202 };
  });

const rebalance = (call: Call): HttpAnswer =>
  withPool(call, 'rebalance', call.body.workerpool, (pool) => {
    if (pool.autoscale) return refusal(409, 'E7a16', 'An autoscaled worker pool cannot be rebalanced.');
    call.cluster.rebalance(pool);
    return NO_CONTENT;
  });

const resize = (call: Call): HttpAnswer =>
  withPool(call, 'resize', call.body.workerpool, (pool) => {
    const { cluster, body } = call;
    const { size } = body;
    if (typeof size !== 'number' || !Number.isInteger(size) || size < 0)
      return refusal(400, 'E7a18', 'That size is not valid.');
    if (pool.autoscale) return refusal(409, 'E7a16', 'An autoscaled worker pool cannot be resized.');
    const others = cluster.liveWorkers.filter((worker) => worker.pool !== pool).length;
    if (others + size * pool.zones.length < (cluster.type === 'openshift' ? 2 : 1))
      return refusal(400, 'E1437', 'The cluster would have too few workers.');
    if (size > pool.perZone && !cluster.newestWorker())
      return refusal(400, 'E7a11', 'That version is no longer supported.');
    if (size > pool.perZone && !cluster.supports(pool.operatingSystem)) return unsupportedSystem();
    cluster.sizes.resize(pool, size);
    return { ...NO_CONTENT, status: 202 };
  });

function removeWorker(call: Call): HttpAnswer {
  const worker = call.cluster.liveWorkers.find(({ id }) => id === call.body.workerID);
  note(call, 'removeWorker', String(call.body.workerID));
  if (!worker) return refusal(404, 'E0011', 'The specified worker could not be found.');
  if (worker.condemned) return refusal(409, 'E7a03', 'The worker is being deleted.');
  call.cluster.sizes.remove(worker);
  return NO_CONTENT;
}

function listWorkers({ cluster, request: { query }, world }: Call): HttpAnswer {
  const pool = query.get('pool');
  const workers = (query.get('showDeleted') === 'true' ? cluster.workers : cluster.liveWorkers)
    .filter((worker) => !pool || pool === worker.pool.name || pool === worker.pool.id)
    .map((worker) => ({ worker, order: world.random() }))
    .sort((a, b) => a.order - b.order);
  return json(
    200,
    workers.map(({ worker }) => workerShape(cluster, worker)),
  );
}

function getWorker({ cluster, request }: Call): HttpAnswer {
  const worker = (cluster.deletedAnswer === 'deleted' ? cluster.workers : cluster.liveWorkers).find(
    ({ id }) => id === request.query.get('worker'),
  );
  return worker
    ? json(200, workerShape(cluster, worker))
    : refusal(404, 'E0011', 'The specified worker could not be found.');
}

function getKubeconfig({ cluster, request, role }: Call): HttpAnswer {
  if (role !== 'Administrator') return refusal(403, 'E7a04', 'The admin kubeconfig needs the Administrator role.');
  return json(200, cluster.kubeconfig ?? cluster.endpoints.kubeconfig(request.origin));
}

/** Serves the routes of one cluster. A path with a provider in it answers like the same path without. */
export const clusterRoutes: Partial<Record<string, (call: Call) => HttpAnswer>> = {
  'GET /v2/getCluster': ({ cluster, request }) => json(200, clusterDetail(cluster, request.origin)),
  'GET /v2/getWorkers': listWorkers,
  'GET /v2/getWorker': getWorker,
  'GET /v2/getWorkerPools': ({ cluster }) =>
    json(
      200,
      cluster.pools.map((pool) => poolShape(cluster, pool)),
    ),
  'GET /v1/clusters/{c}/workers': ({ cluster }) =>
    json(
      200,
      cluster.liveWorkers.map((worker) => workerShapeV1(cluster, worker)),
    ),
  'GET /v1/clusters/{c}/addons': ({ cluster }) => json(200, cluster.addons),
  'POST /v2/setWorkerPoolOperatingSystem': setOperatingSystem,
  'POST /v2/rebalanceWorkerPool': rebalance,
  'POST /v2/resizeWorkerPool': resize,
  'POST /v2/removeWorker': removeWorker,
  'GET /v2/getKubeconfig': getKubeconfig,
  'GET /v2/getCACert': ({ cluster }) => json(200, { caCert: cluster.endpoints.caCert }),
  'PUT /v1/clusters/{c}': updateMaster,
  'POST /v2/updateMaster': updateMaster,
  'POST /v2/replaceWorker': replaceWorker,
  'PUT /v1/clusters/{c}/workers/{w}': reimageWorker,
};

import type { HttpAnswer } from '../../platform/transport.js';
import { json, type SimRequest, type World } from '../world.js';
import { DEFAULT_MINOR, minorNumber, minorOf, type Release } from './catalogue.js';
import type { SimIksCluster } from './cluster.js';
import type { IbmRole } from './iam.js';
import { clusterDetail, poolShape, workerShape } from './shapes.js';

export interface Call {
  cluster: SimIksCluster;
  request: SimRequest;
  body: Record<string, unknown>;
  role: IbmRole;
  releases: Map<string, Release>;
  world: World;
}

export const KUBE_TOKEN = 'simulated-admin-credential';
const NO_CONTENT: HttpAnswer = { status: 204, headers: {}, body: '' };

export const refusal = (
  status: number,
  code: string,
  description: string,
  headers?: Record<string, string>,
): HttpAnswer => json(status, { incidentID: 'simulated', code, description, type: 'General' }, headers);

const note = ({ world, cluster }: Call, call: string, target: string): void =>
  void world.record.writes.push({ at: world.timeline.now, cluster: cluster.name, call, target });

function updateMaster(call: Call): HttpAnswer {
  const { cluster, body, releases } = call;
  const minor = typeof body.version === 'string' && body.version ? minorOf(body.version) : DEFAULT_MINOR;
  note(call, 'updateMaster', minor);
  const release = releases.get(minor);
  const rise = minorNumber(minor) - minorNumber(cluster.master.version);
  if (cluster.master.busy) return refusal(400, 'Ef9cc', 'The master is not deployed.');
  if (release?.master === cluster.master.version)
    return refusal(409, 'E0120', 'The master is already on that version.');
  if (!release || rise < 0 || rise > 1)
    return refusal(400, 'E7a01', 'That version is not the next one for this master.');
  if (body.force !== true && cluster.liveWorkers.some(({ desired }) => minorNumber(minor) - minorNumber(desired) > 2)) {
    return refusal(400, 'E7a02', 'Workers would be more than two minors behind.');
  }
  cluster.updateMaster(release.master);
  return NO_CONTENT;
}

function replaceWorker(call: Call): HttpAnswer {
  const worker = call.cluster.liveWorkers.find(({ id }) => id === call.body.workerID);
  note(call, 'replaceWorker', String(call.body.workerID));
  if (!worker) return refusal(404, 'E0011', 'The specified worker could not be found.');
  if (worker.condemned) return refusal(409, 'E7a03', 'The worker is being deleted.');
  call.cluster.replace(worker, call.body.update === true);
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
  const { name, id } = cluster;
  return json(
    200,
    cluster.kubeconfig ?? {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server: `${request.origin}/iks/${id}` } }],
      users: [{ name: 'admin', user: { token: KUBE_TOKEN } }],
      contexts: [{ name, context: { cluster: name, user: 'admin' } }],
    },
  );
}

/** The routes of one cluster. A provider-specific path answers like its neutral twin. */
export const clusterRoutes: Partial<Record<string, (call: Call) => HttpAnswer>> = {
  'GET /v2/getCluster': ({ cluster }) => json(200, clusterDetail(cluster)),
  'GET /v2/getWorkers': listWorkers,
  'GET /v2/getWorker': getWorker,
  'GET /v2/getWorkerPools': ({ cluster }) => json(200, cluster.pools.map(poolShape)),
  'GET /v2/getKubeconfig': getKubeconfig,
  'PUT /v1/clusters/{c}': updateMaster,
  'POST /v2/updateMaster': updateMaster,
  'POST /v2/replaceWorker': replaceWorker,
  'PUT /v1/clusters/{c}/workers/{w}': () => refusal(400, 'E7a05', 'VPC workers do not support this action.'),
};

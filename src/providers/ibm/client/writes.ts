import type { IbmCall } from './api.js';

/** Keeps IBM's record and the Node's boot from before a request, to tell its effect from a stale answer. */
export interface WorkerBefore {
  record: string;
  boot?: string;
}

export type IbmWrite =
  /** `statusBefore` tells an old failure from one of this request. */
  | { call: 'update-master'; version: string; statusBefore: string }
  /** `peers` lists the workers of its pool and zone, since IBM does not say which new worker replaces which. */
  | { call: 'replace-worker'; worker: string; toMasterMinor: boolean; peers: string[] }
  /** `update` brings the master's minor, and `reload` keeps the worker's own. */
  | { call: 'reimage-worker'; worker: string; action: 'update' | 'reload'; before: WorkerBefore; onVpc?: true }
  | { call: 'remove-worker'; worker: string }
  /** `size` counts for each zone. `peers` lists the workers that the pool had, to tell the new ones from them. */
  | { call: 'resize-pool'; pool: string; size: number; peers: string[] }
  | { call: 'set-operating-system'; pool: string; operatingSystem: string };

const RELOAD =
  'mutation($input: ReinitializeKubernetesNodeInput!) { reinitializeKubernetesNode(input: $input) { node { id } } }';

export function toCall(cluster: string, write: IbmWrite): IbmCall {
  switch (write.call) {
    case 'update-master':
      return {
        method: 'PUT',
        path: `/v1/clusters/${encodeURIComponent(cluster)}`,
        body: { action: 'update', version: write.version, force: false },
      };
    case 'reimage-worker':
      // The v1 actions are not for VPC workers, which IBM's own client reloads through GraphQL.
      if (write.onVpc)
        return {
          method: 'POST',
          path: '/graphql',
          body: { query: RELOAD, variables: { input: { id: write.worker } } },
        };
      return {
        method: 'PUT',
        path: `/v1/clusters/${encodeURIComponent(cluster)}/workers/${encodeURIComponent(write.worker)}`,
        body: { action: write.action },
      };
    case 'set-operating-system':
      return {
        method: 'POST',
        path: '/v2/setWorkerPoolOperatingSystem',
        body: { cluster, workerPool: write.pool, operatingSystem: write.operatingSystem },
      };
    case 'resize-pool':
      return {
        method: 'POST',
        path: '/v2/resizeWorkerPool',
        body: { cluster, workerpool: write.pool, size: write.size },
      };
    case 'remove-worker':
      return { method: 'POST', path: '/v2/removeWorker', body: { cluster, workerID: write.worker } };
    case 'replace-worker':
      return {
        method: 'POST',
        path: '/v2/vpc/replaceWorker',
        body: { cluster, workerID: write.worker, update: write.toMasterMinor },
      };
  }
}

import type { IbmCall } from './api.js';

export type IbmWrite =
  /** `statusBefore` tells an old failure from one of this request. */
  | { call: 'update-master'; version: string; statusBefore: string }
  /** `peers` were in its pool and zone before: IBM links no replacement to the worker it replaces. */
  | { call: 'replace-worker'; worker: string; toMasterMinor: boolean; peers: string[] };

export function toCall(cluster: string, write: IbmWrite): IbmCall {
  switch (write.call) {
    case 'update-master':
      return {
        method: 'PUT',
        path: `/v1/clusters/${encodeURIComponent(cluster)}`,
        body: { action: 'update', version: write.version, force: false },
      };
    case 'replace-worker':
      return {
        method: 'POST',
        path: '/v2/vpc/replaceWorker',
        body: { cluster, workerID: write.worker, update: write.toMasterMinor },
      };
  }
}

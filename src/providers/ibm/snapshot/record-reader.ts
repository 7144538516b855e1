import { messageOf } from '../../../contract/errors.js';
import { Cache } from '../../../platform/cache.js';
import type { Clock } from '../../../platform/clock.js';
import type { Focus } from '../../port/index.js';
import type { IbmApi } from '../client/api.js';
import { isUpgradable, type Records } from './snapshot.js';
import {
  addonsSchema,
  clusterSchema,
  type ListSchema,
  poolsSchema,
  versionsSchema,
  type WireCluster,
  type WireVersions,
  type WireWorker,
  workersSchema,
} from '../client/wire.js';

const VERSIONS_LAST_MS = { plan: 10_000, other: 600_000 };

/** Reads IBM's records of clusters, whole or one at a time. */
export class RecordReader {
  private readonly versions: Cache<WireVersions>;

  constructor(
    private readonly api: IbmApi,
    clock: Clock,
  ) {
    this.versions = new Cache(clock);
  }

  async everything(id: string, known: Records | undefined, { purpose }: Focus): Promise<Records> {
    const cluster = await this.cluster(id, known);
    const [workers, pools, versions] = await Promise.all([
      this.workers(cluster),
      this.list(cluster, 'getWorkerPools', poolsSchema),
      this.versions.get('', VERSIONS_LAST_MS[purpose === 'plan' ? 'plan' : 'other'], () =>
        this.api.get('/v1/versions', versionsSchema),
      ),
    ]);
    return { cluster, workers, pools, versions };
  }

  cluster(id: string, known: Records | undefined): Promise<WireCluster> {
    return this.api.get(
      `/v2/getCluster?cluster=${encodeURIComponent(id)}`,
      clusterSchema,
      known?.cluster.resourceGroup,
    );
  }

  workers(cluster: WireCluster): Promise<WireWorker[]> {
    return this.list(cluster, 'getWorkers', workersSchema, '&showDeleted=false');
  }

  addons({ id, resourceGroup }: WireCluster): Promise<Records['addons']> {
    return this.api
      .list(`/v1/clusters/${encodeURIComponent(id)}/addons`, addonsSchema, resourceGroup)
      .catch((error: unknown) => ({ problem: messageOf(error) }));
  }

  private list<Item>(cluster: WireCluster, call: string, schema: ListSchema<Item>, more = ''): Promise<Item[]> {
    const path = `${cluster.provider === 'vpc-gen2' ? '/v2/vpc' : '/v2'}/${call}?cluster=${encodeURIComponent(cluster.id)}${more}`;
    return this.api.list(path, schema, cluster.resourceGroup).catch((error: unknown) => {
      // A cluster that will be refused anyway should be refused for the right reason.
      if (isUpgradable(cluster)) throw error;
      return [];
    });
  }
}

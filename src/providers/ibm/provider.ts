import type { ClusterRef } from '../../contract/cluster.js';
import type { Focus, ListedCluster, Observation, Outcome, Provider, ProviderParts } from '../port/index.js';
import { IbmApi } from './client/api.js';
import type { IbmConnection } from './client/connection.js';
import { Observer } from './observer.js';
import type { RequestBudget } from './client/request-budget.js';
import { parseVersionField } from './version.js';
import { clustersSchema } from './client/wire.js';
import { type IbmWrite, toCall } from './client/writes.js';

export class IbmProvider implements Provider<IbmWrite> {
  readonly connection: string;
  readonly readOnly: boolean;
  private readonly api: IbmApi;
  private readonly observer: Observer;

  constructor(settings: IbmConnection, budget: RequestBudget, parts: ProviderParts) {
    this.connection = settings.name;
    this.readOnly = settings.readOnly;
    this.api = new IbmApi(settings, budget, parts);
    this.observer = new Observer(settings, this.api, budget, parts);
  }

  async list(): Promise<ListedCluster[]> {
    const lists = await Promise.all([
      this.api.list('/v2/vpc/getClusters?provider=vpc-gen2', clustersSchema),
      this.api.list('/v2/classic/getClusters', clustersSchema),
      // Accounts without Satellite get an error here.
      this.api.list('/v2/satellite/getClusters', clustersSchema).catch(() => []),
    ]);
    return [...new Map(lists.flat().map((cluster) => [cluster.id, cluster])).values()].map((cluster) => ({
      id: cluster.id,
      name: cluster.name,
      connection: this.connection,
      provider: cluster.provider === 'satellite' ? 'satellite' : cluster.type === 'openshift' ? 'roks' : 'iks',
      version: parseVersionField(cluster.masterKubeVersion).running?.text ?? '',
      state: cluster.state ?? '',
      nodeCount: cluster.workerCount ?? 0,
    }));
  }

  observe({ id }: ClusterRef, focus: Focus): Promise<Observation<IbmWrite>> {
    return this.observer.observe(id, focus);
  }

  send({ id }: ClusterRef, write: IbmWrite, notAfter: number): Promise<Outcome> {
    if (this.readOnly) return Promise.resolve({ is: 'refused', detail: 'the connection is read-only', final: true });
    return this.api.send({ ...toCall(id, write), resourceGroup: this.observer.resourceGroupOf(id) }, notAfter);
  }
}

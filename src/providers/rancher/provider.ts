import type { ClusterRef } from '../../contract/cluster.js';
import type {
  Focus,
  ListedCluster,
  Observation,
  Outcome,
  Provider,
  ProviderError,
  ProviderParts,
} from '../port/index.js';
import { RancherApi, type RancherConnection } from './client/api.js';
import { HostedClusters } from './hosted/hosted-clusters.js';
import { type CloneWrite, sendClone } from './rke2/image/clone.js';
import { Job } from './rke2/image/job.js';
import { imageStrategy } from './rke2/image/strategy.js';
import { patchesCluster } from './rke2/image/plan.js';
import { InPlace } from './rke2/in-place/index.js';
import { readPlanSecrets } from './rke2/in-place/planner/handshake.js';
import { isHandBack, leftoversHold, withLeftovers } from './rke2/leftovers/strategy.js';
import { watchingPodSecurity } from './rke2/pod-security.js';
import { distributionOf, poolsOf, toSnapshot } from './rke2/snapshot.js';
import { RecordReader } from './rke2/records.js';
import { quantityOf, stateOf, toView } from './rke2/view.js';
import type { ApiWrite } from './client/writes.js';

const isProvisioned = ({ provider }: ClusterRef): boolean => provider === 'rke2' || provider === 'k3s';
const isClone = (write: unknown): write is CloneWrite => typeof write === 'object' && !!write && 'cloneOf' in write;

/** One Rancher server: the clusters that it provisioned, and the hosted ones that it manages. */
export class RancherProvider implements Provider {
  readonly connection: string;
  readonly readOnly: boolean;
  private readonly api: RancherApi;
  private readonly reader: RecordReader;
  private readonly inPlace: InPlace;
  private readonly hosted: HostedClusters;

  constructor(connection: RancherConnection, parts: ProviderParts) {
    this.connection = connection.name;
    this.readOnly = connection.readOnly;
    this.api = new RancherApi(connection, parts);
    this.reader = new RecordReader(this.api);
    this.inPlace = new InPlace(this.api);
    this.hosted = new HostedClusters(this.api);
  }

  async list(onGap: (gap: ProviderError) => void): Promise<ListedCluster[]> {
    return (await Promise.all([this.listProvisioned(), this.hosted.list(onGap)])).flat();
  }

  async observe(cluster: ClusterRef, focus: Focus): Promise<Observation> {
    if (!isProvisioned(cluster)) return this.hosted.observe(cluster, focus);
    const records = await this.reader.read(cluster.id, !focus.change || focus.change.type === 'image');
    const downstream = await this.api.nodes(cluster.id);
    const snapshot = toSnapshot(records, downstream);
    const inPlace = await this.inPlace.observe(snapshot, toView(snapshot), focus);
    const handshakes = focus.steps?.some(isHandBack)
      ? ((await readPlanSecrets(this.api, snapshot))?.handshakes ?? [])
      : undefined;
    return {
      view: inPlace.view,
      kubernetes: downstream.client,
      leftovers: () => leftoversHold(snapshot),
      strategy(goal) {
        const { change } = goal;
        const own = change.type === 'image' ? imageStrategy({ ...goal, change }, snapshot) : inPlace.strategy(goal);
        const strategy = withLeftovers(own, change, snapshot, handshakes);
        if (!('plan' in strategy)) return strategy;
        return watchingPodSecurity(strategy, snapshot, ({ steps }, history) =>
          change.type === 'image' ? patchesCluster(new Job({ ...goal, change }, snapshot, history)) : steps.length > 0,
        );
      },
    };
  }

  send(cluster: ClusterRef, write: unknown, notAfter: number): Promise<Outcome> {
    if (!isProvisioned(cluster)) return this.hosted.send(cluster, write as never, notAfter);
    if (isClone(write)) return sendClone(this.api, write, notAfter);
    if ('method' in (write as object)) return this.api.send(write as ApiWrite, notAfter);
    return this.inPlace.send(cluster, write as never, notAfter);
  }

  private async listProvisioned(): Promise<ListedCluster[]> {
    const clusters = await this.reader.clusters();
    // Only a custom cluster's spec does not say how many nodes it has.
    const counts = new Map<string | undefined, Map<string, number>>();
    for (const { metadata } of clusters.filter((cluster) => poolsOf(cluster).length === 0)) {
      if (!counts.has(metadata.namespace))
        counts.set(metadata.namespace, await this.reader.machineCounts(metadata.namespace ?? ''));
    }
    return clusters.map((cluster) => ({
      id: cluster.status?.clusterName ?? '',
      name: cluster.metadata.name,
      connection: this.connection,
      provider: distributionOf(cluster),
      version: cluster.spec.kubernetesVersion ?? '',
      state: stateOf(cluster),
      nodeCount:
        counts.get(cluster.metadata.namespace)?.get(cluster.metadata.name) ??
        poolsOf(cluster).reduce((sum, spec) => sum + quantityOf({ spec }), 0),
    }));
  }
}

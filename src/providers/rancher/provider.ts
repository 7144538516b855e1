import type { ClusterRef } from '../../contract/cluster.js';
import { partOf } from '../../contract/parts.js';
import { contradiction } from '../kit/contradictions.js';
import { type StrategyEntry, strategyFor } from '../kit/strategy.js';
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
import type { ApiWrites } from './client/writes.js';
import { HostedClusters } from './hosted/hosted-clusters.js';
import type { HostedWrite } from './hosted/writes.js';
import type { Rke2Write } from './rke2/combined/machines.js';
import { withCombined } from './rke2/combined/strategy.js';
import { contradictionIn } from './rke2/contradictions.js';
import { sendClone } from './rke2/image/clone.js';
import { imagePatchesCluster, imageStrategyEntry } from './rke2/image/strategy.js';
import { kubeletStrategy } from './rke2/in-place/kubelet/strategy.js';
import { metadataStrategy } from './rke2/in-place/metadata/strategy.js';
import { readPlanSecrets } from './rke2/in-place/planner/handshake.js';
import { InPlaceReader, type InPlaceSnapshot } from './rke2/in-place/reader.js';
import { versionStrategy } from './rke2/in-place/version.js';
import { completeView } from './rke2/in-place/view.js';
import { isHandBack, leftoversHold, withLeftovers } from './rke2/leftovers/strategy.js';
import { watchingPodSecurity } from './rke2/pod-security.js';
import { distributionOf, poolsOf, toSnapshot } from './rke2/snapshot.js';
import { RecordReader } from './rke2/records.js';
import { recycleStrategy } from './rke2/recycle/strategy.js';
import { RKE2_CLUSTER_TYPES } from './rke2/traits.js';
import { quantityOf, stateOf, toView } from './rke2/view.js';

type RancherWrite = Rke2Write | HostedWrite;

/** A new kind of change on RKE2 and K3s is one more entry here. */
const RKE2_STRATEGIES: StrategyEntry<InPlaceSnapshot, Rke2Write>[] = [
  imageStrategyEntry,
  kubeletStrategy,
  metadataStrategy,
  versionStrategy,
  recycleStrategy,
];

/** One Rancher server: the clusters that it provisioned, and the hosted ones that it manages. */
export class RancherProvider implements Provider<RancherWrite> {
  readonly connection: string;
  readonly readOnly: boolean;
  private readonly api: RancherApi;
  private readonly reader: RecordReader;
  private readonly inPlace: InPlaceReader;
  private readonly hosted: HostedClusters;

  constructor(connection: RancherConnection, parts: ProviderParts) {
    this.connection = connection.name;
    this.readOnly = connection.readOnly;
    this.api = new RancherApi(connection, parts);
    this.reader = new RecordReader(this.api);
    this.inPlace = new InPlaceReader(this.api);
    this.hosted = new HostedClusters(this.api);
  }

  async list(onGap: (gap: ProviderError) => void): Promise<ListedCluster[]> {
    return (await Promise.all([this.listProvisioned(), this.hosted.list(onGap)])).flat();
  }

  async observe(cluster: ClusterRef, focus: Focus): Promise<Observation<RancherWrite>> {
    if (!RKE2_CLUSTER_TYPES.includes(cluster.provider)) return this.hosted.observe(cluster, focus);
    const records = await this.reader.read(
      cluster.id,
      !focus.change || partOf(focus.change, 'image', 'recycle') !== undefined,
    );
    const downstream = await this.api.nodes(cluster.id, focus.purpose);
    const fault = contradictionIn(records, downstream);
    if (fault) throw contradiction(this.connection, cluster.name, fault);
    const snapshot = await this.inPlace.read(toSnapshot(records, downstream), focus);
    const handshakes = focus.steps?.some(isHandBack)
      ? ((await readPlanSecrets(this.api, snapshot))?.handshakes ?? [])
      : undefined;
    return {
      view: completeView(snapshot, toView(snapshot), focus),
      kubernetes: downstream.client,
      remembered: downstream.watched ? 'old' : undefined,
      leftovers: () => leftoversHold(snapshot),
      strategy(goal) {
        const own = withCombined(strategyFor(RKE2_STRATEGIES, goal, snapshot), goal, snapshot);
        const strategy = withLeftovers(own, goal.change, snapshot, handshakes);
        if (!('plan' in strategy)) return strategy;
        return watchingPodSecurity(strategy, snapshot, ({ steps }, history) =>
          goal.change.type === 'image' ? imagePatchesCluster(goal, snapshot, history) : steps.length > 0,
        );
      },
    };
  }

  send(cluster: ClusterRef, write: RancherWrite, notAfter: number): Promise<Outcome> {
    if ('cloneOf' in write) return sendClone(this.api, write, notAfter);
    if ('each' in write) return this.sendEach(write, notAfter);
    return 'method' in write ? this.api.send(write, notAfter) : this.hosted.send(cluster, write, notAfter);
  }

  private async sendEach({ each }: ApiWrites, notAfter: number): Promise<Outcome> {
    const outcomes = await Promise.all(each.map((write) => this.api.send(write, notAfter)));
    return outcomes.find(({ is }) => is !== 'accepted') ?? { is: 'accepted' };
  }

  private async listProvisioned(): Promise<ListedCluster[]> {
    const clusters = await this.reader.clusters();
    // A custom cluster has no pools that state its size, so its Machines are counted.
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

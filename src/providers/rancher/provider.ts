import type { ClusterRef } from '../../contract/cluster.js';
import type { Focus, ListedCluster, Observation, Outcome, Provider, ProviderError, ProviderParts } from '../port.js';
import { RancherApi, type RancherConnection } from './api.js';
import { HostedClusters } from './hosted/index.js';
import { type CloneWrite, sendClone } from './image/clone.js';
import { Job } from './image/job.js';
import { imageMechanism } from './image/mechanism.js';
import { patchesCluster } from './image/plan.js';
import { InPlace } from './in-place/index.js';
import { readPlanSecrets } from './in-place/planner/handshake.js';
import { isHandBack, leftoversHold, withLeftovers } from './leftovers/mechanism.js';
import { watchingPodSecurity } from './pod-security.js';
import { distributionOf, poolsOf, toReading } from './reading.js';
import { RecordReader } from './records.js';
import { quantityOf, stateOf, toView } from './view.js';
import type { ApiWrite } from './writes.js';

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
    const reading = toReading(records, downstream);
    const inPlace = await this.inPlace.observe(reading, toView(reading), focus);
    const handshakes = focus.steps?.some(isHandBack)
      ? ((await readPlanSecrets(this.api, reading))?.handshakes ?? [])
      : undefined;
    return {
      view: inPlace.view,
      kubernetes: downstream.client,
      leftovers: () => leftoversHold(reading),
      mechanism(goal) {
        const { change } = goal;
        const own = change.type === 'image' ? imageMechanism({ ...goal, change }, reading) : inPlace.mechanism(goal);
        const mechanism = withLeftovers(own, change, reading, handshakes);
        if (!('plan' in mechanism)) return mechanism;
        return watchingPodSecurity(mechanism, reading, ({ steps }, history) =>
          change.type === 'image' ? patchesCluster(new Job({ ...goal, change }, reading, history)) : steps.length > 0,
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

import type { ClusterRef } from '../../../contract/cluster.js';
import { KubernetesError } from '../../../kubernetes/client.js';
import { type Focus, type ListedCluster, type Observation, type Outcome, ProviderError } from '../../port.js';
import type { Downstream, RancherApi } from '../api.js';
import { mergePatch } from '../writes.js';
import { refusalOf } from './guard.js';
import { hostedMechanism } from './mechanism.js';
import { cloudOf, hidesPatch, type Reading, readingOf } from './reading.js';
import { stateOf, viewOf } from './view.js';
import type { HostedObject } from './wire.js';
import { type HostedWrite, patchFor } from './writes.js';

const CLUSTERS = '/apis/management.cattle.io/v3/clusters';
const pathOf = ({ id }: ClusterRef): string => `${CLUSTERS}/${encodeURIComponent(id)}`;

/** For a reading that the rest can do without. */
const optional = <Value>(reading: Promise<Value>): Promise<Value | undefined> =>
  reading.catch((error: unknown) => {
    if (error instanceof KubernetesError) return undefined;
    throw error;
  });

/** The EKS, AKS and GKE clusters of one Rancher server. */
export class HostedClusters {
  constructor(private readonly api: RancherApi) {}

  async list(onGap: (gap: ProviderError) => void): Promise<ListedCluster[]> {
    const { api } = this;
    const objects = await api.read(api.unless([403], api.management.list<HostedObject>(CLUSTERS)));
    if (!objects) {
      // Rancher's proxy asks for the right on "local" first, and its refusal has no body.
      const detail = 'Rancher denied the list of its EKS, AKS and GKE clusters, so any that it has are left out';
      const hint = `Give the token's user get and list on clusters.management.cattle.io, the cluster "local" included.`;
      onGap(new ProviderError('PROVIDER_DENIED', api.connection.name, detail, hint));
    }
    return (objects ?? []).flatMap((object) => {
      const cloud = cloudOf(object);
      if (!cloud) return [];
      const reading = readingOf(cloud, object, {});
      return {
        id: object.metadata.name,
        name: reading.name,
        provider: cloud,
        connection: api.connection.name,
        version: reading.upstream?.kubernetesVersion ?? '',
        state: stateOf(reading),
        nodeCount: object.status?.nodeCount ?? 0,
      };
    });
  }

  async observe(cluster: ClusterRef, { purpose, change }: Focus): Promise<Observation<HostedWrite>> {
    const { reading, downstream } = await this.read(cluster);
    // A plan pins its versions, so an upgrade under way needs no catalogue.
    if (purpose === 'plan' || purpose === 'inventory') reading.offered = await this.offered(cluster, reading);
    if (downstream.client && (change?.type === 'kubernetes-version' || hidesPatch(reading)))
      reading.serverVersion = (await optional(downstream.client.get<{ gitVersion?: string }>('/version')))?.gitVersion;
    return {
      view: viewOf(reading, downstream.problem),
      kubernetes: downstream.client,
      mechanism: (goal) => hostedMechanism(goal, reading),
    };
  }

  /** Every write to a hosted cluster leaves here, and only past the guard. */
  async send(cluster: ClusterRef, write: HostedWrite, notAfter: number): Promise<Outcome> {
    let reading: Reading;
    try {
      ({ reading } = await this.read(cluster));
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      return { is: 'deferred', detail: error.message };
    }
    if (reading.resourceVersion !== write.resourceVersion)
      return { is: 'stale', detail: 'the cluster has changed in Rancher since it was read' };
    const patch = patchFor(write, reading);
    const refusal = patch ? refusalOf(patch, reading) : 'it would list no node group';
    if (!patch || refusal) return { is: 'refused', detail: `Drover did not send it, since ${refusal}.` };
    return this.api.send(mergePatch(pathOf(cluster), patch), notAfter);
  }

  private async read(cluster: ClusterRef): Promise<{ reading: Reading; downstream: Downstream }> {
    // The Nodes come first, so that the object's version is as new as it can be when a write is tied to it.
    const downstream = await this.api.nodes(cluster.id);
    const object = await this.api.find<HostedObject>(pathOf(cluster));
    const cloud = object && cloudOf(object);
    if (!cloud) throw this.api.gone(cluster.name);
    return { reading: readingOf(cloud, object, { nodes: downstream.client && downstream.nodes }), downstream };
  }

  /** The lists behind the version picker of Rancher's UI. There is none for EKS, which takes only a minor. */
  private async offered({ id }: ClusterRef, { cloud, config }: Reading): Promise<string[] | undefined> {
    if (cloud === 'eks') return undefined;
    const { azureCredentialSecret = '', resourceLocation = '' } = config;
    const { googleCredentialSecret = '', projectID = '', zone, region = '' } = config;
    const query = new URLSearchParams(
      cloud === 'aks'
        ? { cloudCredentialId: azureCredentialSecret, region: resourceLocation }
        : { cloudCredentialId: googleCredentialSecret, projectId: projectID, ...(zone ? { zone } : { region }) },
    );
    // With the cluster named, the right to update it stands in for the right to read its cloud credential.
    query.set('clusterID', id);
    const path = `/meta/${cloud}Versions?${query.toString()}`;
    const answer = await optional(this.api.root.get<{ validMasterVersions?: unknown }>(path));
    const versions: unknown = cloud === 'aks' ? answer : answer?.validMasterVersions;
    return Array.isArray(versions) ? versions.filter((version) => typeof version === 'string') : undefined;
  }
}

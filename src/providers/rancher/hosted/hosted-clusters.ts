import { partOf } from '../../../contract/parts.js';
import { z } from 'zod';
import type { ClusterRef } from '../../../contract/cluster.js';
import { isRelative } from '../../../contract/versions.js';
import { KubernetesError } from '../../../kubernetes/client.js';
import { Cache } from '../../../platform/cache.js';
import { text, wire } from '../../../platform/wire.js';
import { contradiction } from '../../kit/contradictions.js';
import { type Focus, type ListedCluster, type Observation, type Outcome, ProviderError } from '../../port/index.js';
import type { Downstream, RancherApi } from '../client/api.js';
import { mergePatch } from '../client/writes.js';
import { readReleases, RELEASES_LAST_MS } from '../rke2/in-place/releases.js';
import { refusalOf } from './guard.js';
import { hostedStrategy } from './strategy.js';
import { cloudOf, hidesPatch, type HostedSnapshot, toSnapshot } from './snapshot.js';
import { stateOf, viewOf } from './view.js';
import { hostedSchema } from './wire.js';
import { type HostedWrite, patchFor } from './writes.js';

const CLUSTERS = '/apis/management.cattle.io/v3/clusters';
const pathOf = ({ id }: ClusterRef): string => `${CLUSTERS}/${encodeURIComponent(id)}`;

const versionSchema = wire({ gitVersion: text });
const versions = z.array(text);
const OFFERS = {
  aks: versions,
  gke: wire({}, { validMasterVersions: versions }).transform(({ validMasterVersions }) => validMasterVersions),
};

/** Gives undefined if the request fails, for a value that the snapshot can do without. */
const optional = <Value>(request: Promise<Value>): Promise<Value | undefined> =>
  request.catch((error: unknown) => {
    if (error instanceof KubernetesError) return undefined;
    throw error;
  });

const lacksMostNodes = ({ nodes, nodeCount }: HostedSnapshot): boolean => !!nodes && nodes.length * 2 < nodeCount;

/** The EKS, AKS and GKE clusters of one Rancher server. */
export class HostedClusters {
  private readonly releases: Cache<string[]>;

  constructor(private readonly api: RancherApi) {
    this.releases = new Cache(api.clock);
  }

  async list(onGap: (gap: ProviderError) => void): Promise<ListedCluster[]> {
    const { api } = this;
    const objects = await api.read(api.unless([403], api.management.list(CLUSTERS, hostedSchema)));
    if (!objects) {
      // Rancher's proxy asks for the right on "local" first, and its refusal has no body.
      const detail = 'Rancher denied the list of its EKS, AKS and GKE clusters, so any that it has are left out';
      const hint = `Give the token's user get and list on clusters.management.cattle.io, the cluster "local" included.`;
      onGap(new ProviderError('PROVIDER_DENIED', api.connection.name, detail, hint));
    }
    return (objects ?? []).flatMap((object) => {
      const cloud = cloudOf(object);
      if (!cloud) return [];
      const snapshot = toSnapshot(cloud, object, {});
      return {
        id: object.metadata.name,
        name: snapshot.name,
        provider: cloud,
        connection: api.connection.name,
        version: snapshot.upstream?.kubernetesVersion ?? '',
        state: stateOf(snapshot),
        nodeCount: snapshot.nodeCount,
      };
    });
  }

  async observe(cluster: ClusterRef, { purpose, change }: Focus): Promise<Observation<HostedWrite>> {
    const { snapshot, downstream } = await this.readChecked(cluster, purpose);
    // A plan pins its versions, so an upgrade under way needs no catalogue.
    if (purpose === 'plan' || purpose === 'inventory') snapshot.offered = await this.offered(cluster, snapshot);
    const isCounted = purpose === 'plan' && isRelative(partOf(change, 'kubernetes-version')?.version ?? '');
    if (snapshot.cloud === 'eks' && (isCounted || purpose === 'inventory'))
      snapshot.rancherReleases = await this.rancherReleases(isCounted);
    if (downstream.client && (partOf(change, 'kubernetes-version') !== undefined || hidesPatch(snapshot)))
      snapshot.serverVersion = (await optional(downstream.client.get('/version', versionSchema)))?.gitVersion;
    return {
      view: viewOf(snapshot, downstream.problem),
      kubernetes: downstream.client,
      remembered: downstream.watched ? 'old' : undefined,
      strategy: (goal) => hostedStrategy(goal, snapshot),
    };
  }

  /** Every write to a hosted cluster is sent from here, after the guard has checked its body. */
  async send(cluster: ClusterRef, write: HostedWrite, notAfter: number): Promise<Outcome> {
    let snapshot: HostedSnapshot;
    try {
      ({ snapshot } = await this.read(cluster));
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      return { is: 'deferred', detail: error.message };
    }
    if (snapshot.resourceVersion !== write.resourceVersion)
      return { is: 'stale', detail: 'the cluster has changed in Rancher since it was read' };
    const patch = patchFor(write, snapshot);
    const refusal = patch ? refusalOf(patch, snapshot) : 'it would list no node group';
    if (!patch || refusal) return { is: 'refused', detail: `Drover did not send it, since ${refusal}.` };
    return this.api.send(mergePatch(pathOf(cluster), patch), notAfter);
  }

  /** Rancher's count may trail a cluster that has shrunk, so a second list can overrule it. Its agent needs one Node, though. */
  private async readChecked(cluster: ClusterRef, purpose: Focus['purpose']): ReturnType<HostedClusters['read']> {
    const first = await this.read(cluster, purpose);
    if (!lacksMostNodes(first.snapshot)) return first;
    const second = await this.read(cluster);
    const { nodes, nodeCount } = second.snapshot;
    if (nodes?.length === 0 && nodeCount > 0)
      throw contradiction(this.api.connection.name, cluster.name, `it lists 0 Nodes, but counts ${nodeCount}`);
    return second;
  }

  private async read(
    cluster: ClusterRef,
    purpose: Focus['purpose'] = 'decide',
  ): Promise<{ snapshot: HostedSnapshot; downstream: Downstream }> {
    // The Nodes come first, so that the object's version is as new as it can be when a write is tied to it.
    const downstream = await this.api.nodes(cluster.id, purpose);
    const object = await this.api.find(pathOf(cluster), hostedSchema);
    const cloud = object && cloudOf(object);
    if (!cloud) throw this.api.gone(cluster.name);
    return { snapshot: toSnapshot(cloud, object, { nodes: downstream.client && downstream.nodes }), downstream };
  }

  private async rancherReleases(isNeeded: boolean): Promise<string[]> {
    try {
      return await this.releases.get('', isNeeded ? 0 : RELEASES_LAST_MS, () => readReleases(this.api, 'rke2'));
    } catch (error) {
      // An inventory is still worth having without them.
      if (isNeeded || !(error instanceof ProviderError)) throw error;
      return [];
    }
  }

  /** Reads the list behind the version picker of Rancher's UI. There is none for EKS, which takes only a minor. */
  private async offered({ id }: ClusterRef, { cloud, config }: HostedSnapshot): Promise<string[] | undefined> {
    if (cloud === 'eks') return undefined;
    const { azureCredentialSecret, resourceLocation, googleCredentialSecret, projectID, zone, region } = config;
    const place: Record<string, string> = zone ? { zone } : { region: region ?? '' };
    const query = new URLSearchParams(
      cloud === 'aks'
        ? { cloudCredentialId: azureCredentialSecret ?? '', region: resourceLocation ?? '' }
        : { cloudCredentialId: googleCredentialSecret ?? '', projectId: projectID ?? '', ...place },
    );
    // With the cluster named, the right to update it stands in for the right to read its cloud credential.
    query.set('clusterID', id);
    const path = `/meta/${cloud}Versions?${query.toString()}`;
    return optional(this.api.root.get<string[]>(path, OFFERS[cloud]));
  }
}

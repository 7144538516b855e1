import type { KubeNode } from '../../../kubernetes/objects.js';
import { canonicalJson } from '../../../platform/json.js';
import { redact } from '../../../platform/secrets.js';
import { isMinor, isWithin } from './versions.js';
import { type Cloud, CLOUDS, type Entry, type HostedConfig, type HostedObject, REFRESH_STAMP } from './wire.js';

/** What Rancher's `Updated` condition says. `idle` may also mean that the operator has not reacted yet. */
type OperatorState = 'idle' | 'busy' | 'failing' | 'unhealthy-group' | 'cloud-unread';

/** These come from the cluster's own API and the cloud's catalogue, not from Rancher's Cluster object. */
interface ExtraReads {
  /** This is undefined when the Kubernetes API is out of reach. */
  nodes?: KubeNode[];
  serverVersion?: string;
  /** The exact versions that AKS or GKE offers, if they were read. */
  offered?: string[];
  /** Rancher has no list for EKS, so there `latest` counts from the RKE2 releases that this Rancher supports. */
  rancherReleases?: string[];
}

export interface HostedSnapshot extends ExtraReads {
  cloud: Cloud;
  name: string;
  resourceVersion: string;
  config: HostedConfig;
  /** The config that the operator last finished with. */
  applied: HostedConfig | undefined;
  /** The cloud, as of the last refresh. */
  upstream: HostedConfig | undefined;
  /** This is false from a forced refresh until Rancher has made it. */
  stamped: boolean;
  /** Rancher's own count, which trails the Nodes. */
  nodeCount: number;
  ready: boolean;
  operator: OperatorState;
  operatorMessage: string;
  /** When the `Updated` condition last changed, on Rancher's clock. */
  operatorSince: string | undefined;
}

export const cloudOf = ({ spec }: HostedObject): Cloud | undefined =>
  (['eks', 'aks', 'gke'] as const).find((cloud) => spec?.[`${cloud}Config`]);

function operatorState(status: string | undefined, message: string): OperatorState {
  if (status === 'True') return 'idle';
  if (status !== 'False') return 'busy';
  if (message.includes('[Syncing error: syncing failed]')) return 'cloud-unread';
  return message.includes('[Syncing error]') ? 'unhealthy-group' : 'failing';
}

export function toSnapshot(cloud: Cloud, { metadata, spec, status }: HostedObject, extra: ExtraReads): HostedSnapshot {
  const [ready, updated] = ['Ready', 'Updated'].map((type) => status?.conditions?.find((one) => one.type === type));
  return {
    ...extra,
    cloud,
    name: spec?.displayName ?? metadata.name,
    resourceVersion: metadata.resourceVersion ?? '',
    config: spec?.[`${cloud}Config`] ?? {},
    applied: status?.appliedSpec?.[`${cloud}Config`] ?? undefined,
    upstream: status?.[`${cloud}Status`]?.upstreamSpec ?? undefined,
    stamped: metadata.annotations?.[REFRESH_STAMP] !== undefined,
    nodeCount: status?.nodeCount ?? 0,
    ready: ready?.status === 'True',
    operator: operatorState(updated?.status, updated?.message ?? ''),
    operatorMessage: redact(updated?.message ?? '').slice(0, 500),
    operatorSince: updated?.lastUpdateTime,
  };
}

/** Compares as Rancher does: an absent value equals null, and an empty one does not. */
export function sameValue(a: unknown, b: unknown): boolean {
  const text = (value: unknown): string =>
    canonicalJson(JSON.parse(JSON.stringify([value]), (_key, item: unknown) => item ?? undefined));
  return text(a) === text(b);
}

export const isApplied = ({ config, applied }: HostedSnapshot): boolean => sameValue(config, applied);

export const listOf = (cloud: Cloud, config: HostedConfig | undefined): Entry[] | null =>
  config?.[CLOUDS[cloud].list] ?? null;

/** The list in the config, or null where Rancher leaves the groups alone, as it does on GKE Autopilot. */
export const wantedList = ({ cloud, config }: HostedSnapshot): Entry[] | null =>
  config.autopilotConfig?.enabled ? null : listOf(cloud, config);

/** AKS shows a version as it was given, so a cluster that was given a minor hides its patch from Rancher. */
export const hidesPatch = ({ cloud, upstream }: HostedSnapshot): boolean =>
  cloud === 'aks' && isMinor(upstream?.kubernetesVersion ?? '');

export function controlPlaneVersion(snapshot: HostedSnapshot): string {
  const shown = snapshot.upstream?.kubernetesVersion ?? '';
  const served = snapshot.serverVersion?.replace(/^v/, '') ?? '';
  return hidesPatch(snapshot) && isWithin(served, shown) ? served : shown;
}

export const cloudList = ({ cloud, upstream }: HostedSnapshot): Entry[] => listOf(cloud, upstream) ?? [];

export const nameOf = (cloud: Cloud, entry: Entry): string => entry[CLOUDS[cloud].name] ?? '';

export const namesOf = (cloud: Cloud, list: Entry[]): string[] => list.map((entry) => nameOf(cloud, entry));

export const entryNamed = (cloud: Cloud, list: Entry[] | null, name: string): Entry | undefined =>
  list?.find((entry) => nameOf(cloud, entry) === name);

/** Gives undefined for Fargate, Karpenter and self-managed nodes. */
export const groupOfNode = (cloud: Cloud, { metadata }: KubeNode): string | undefined =>
  metadata.labels?.[CLOUDS[cloud].groupLabel] || undefined;

/** Groups that Nodes name and the last refresh did not show. */
export function unlistedGroups(snapshot: HostedSnapshot): string[] {
  const { cloud, nodes = [] } = snapshot;
  const known = namesOf(cloud, cloudList(snapshot));
  return [...new Set(nodes.flatMap((node) => groupOfNode(cloud, node) ?? []))].filter((name) => !known.includes(name));
}

/** EKS shows no version for a group while it updates it. */
export const isUpdating = (cloud: Cloud, entry: Entry): boolean => cloud === 'eks' && entry.version == null;

/** Why no change may be written now, if there is a reason. */
export function unsettled(snapshot: HostedSnapshot): string | undefined {
  const { cloud, upstream, ready, operator, operatorMessage } = snapshot;
  const { title } = CLOUDS[cloud];
  if (!upstream) return `Rancher has not read the cluster from ${title} yet`;
  if (operator === 'busy') return `Rancher or ${title} is updating the cluster`;
  if (operator !== 'idle') return `Rancher reports: ${operatorMessage.replace(/\.$/, '')}`;
  if (!ready) return 'Rancher does not show the cluster as Ready';
  return isApplied(snapshot) ? undefined : 'Rancher has not applied the last change to the cluster yet';
}

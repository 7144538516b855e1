import { minorOf } from '../../../contract/versions.js';
import type { KubeNode } from '../../../kubernetes/objects.js';
import { compareVersions } from '../../kit/versions.js';
import { cloudList, groupOfNode, nameOf, type HostedSnapshot } from './snapshot.js';
import { isMinor, isWithin } from './versions.js';
import { type Cloud, CLOUDS, type Entry } from './wire.js';

/** On EKS the kind decides which field Rancher obeys. It silently ignores the others. */
export type GroupKind = 'stock-ami' | 'custom-ami' | 'user-template' | 'no-template' | 'node-pool';

export interface Group {
  name: string;
  kind: GroupKind;
  /** The group as the cloud showed it at the last refresh, with an AKS pool's version made exact. */
  entry: Entry;
  version: string;
  nodes: KubeNode[];
  /** The least number of nodes that the cloud wants in the group. GKE does not tell Rancher. */
  size: number | undefined;
  autoscaled: boolean;
}

function kindOf(cloud: Cloud, { launchTemplate, resourceTags, imageId }: Entry): GroupKind {
  if (cloud !== 'eks') return 'node-pool';
  if (launchTemplate) return 'user-template';
  if (resourceTags == null) return 'no-template';
  return imageId ? 'custom-ami' : 'stock-ami';
}

export const isOnRanchersTemplate = (kind: GroupKind): boolean => kind === 'stock-ami' || kind === 'custom-ami';

export const kubeletVersionOf = ({ status }: KubeNode): string =>
  status?.nodeInfo?.kubeletVersion?.replace(/^v/, '') ?? '';

export const amiOf = ({ metadata }: KubeNode): string | undefined =>
  metadata.labels?.['eks.amazonaws.com/nodegroup-image'];

export const imageOf = (node: KubeNode): string | undefined => amiOf(node) ?? node.status?.nodeInfo?.osImage;

export const isAutoscaled = ({ minSize, maxSize, enableAutoScaling, autoscaling }: Entry): boolean =>
  enableAutoScaling ?? autoscaling?.enabled ?? (minSize ?? 0) < (maxSize ?? 0);

const oldestKubelet = (nodes: KubeNode[]): string | undefined => nodes.map(kubeletVersionOf).sort(compareVersions)[0];

/** An AKS pool that was given a minor, or no version, shows just that. Its oldest Node tells the patch. */
function withPatch(entry: Entry, nodes: KubeNode[]): Entry {
  const shown = entry.orchestratorVersion;
  const oldest = oldestKubelet(nodes);
  return oldest && (!shown || (isMinor(shown) && isWithin(oldest, shown)))
    ? { ...entry, orchestratorVersion: oldest }
    : entry;
}

/** EKS shows no version for a group that is rolling. Its Nodes tell one, but EKS would accept only the minor of that. */
function versionOf(cloud: Cloud, entry: Entry, nodes: KubeNode[]): string {
  const version = entry[CLOUDS[cloud].version] ?? oldestKubelet(nodes) ?? '';
  return cloud === 'eks' ? minorOf(version) : version;
}

export function groupsOf(snapshot: HostedSnapshot): Group[] {
  const { cloud, nodes = [] } = snapshot;
  return cloudList(snapshot).map((shown) => {
    const name = nameOf(cloud, shown);
    const own = nodes.filter((node) => groupOfNode(cloud, node) === name);
    const entry = cloud === 'aks' ? withPatch(shown, own) : shown;
    return {
      name,
      kind: kindOf(cloud, entry),
      entry,
      version: versionOf(cloud, entry, own),
      nodes: own,
      // For an autoscaled AKS pool Rancher repeats the count in its own config, however old that is.
      size: (entry.enableAutoScaling ? entry.minCount : (entry.desiredSize ?? entry.count)) ?? undefined,
      autoscaled: isAutoscaled(entry),
    };
  });
}

export const groupNamed = (snapshot: HostedSnapshot, name: string): Group | undefined =>
  groupsOf(snapshot).find((group) => group.name === name);

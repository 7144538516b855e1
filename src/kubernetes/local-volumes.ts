import { listSome } from '../contract/nearest.js';
import type { KubernetesClient } from './client.js';
import { type KubeNode, type PersistentVolume, type Pod, selects, volumeSchema } from './objects.js';

const MOST_LISTED = 20;

/** A released volume that is retained holds data which somebody chose to keep. */
function holdsLocalData({ spec, status }: PersistentVolume): boolean {
  const isRetained = status?.phase === 'Released' && spec?.persistentVolumeReclaimPolicy === 'Retain';
  return (spec?.local ?? spec?.hostPath) !== undefined && (status?.phase === 'Bound' || isRetained);
}

function mayBeOn({ spec }: PersistentVolume, { metadata }: KubeNode): boolean {
  return (
    spec?.nodeAffinity?.required?.nodeSelectorTerms?.some(
      ({ matchExpressions, matchFields }) =>
        selects({ matchExpressions }, metadata.labels) &&
        selects({ matchExpressions: matchFields }, { 'metadata.name': metadata.name }),
    ) ?? true
  );
}

const claimOf = ({ spec }: PersistentVolume): string => `${spec?.claimRef?.namespace}/${spec?.claimRef?.name}`;

/** Maps each claim to the nodes on which it is mounted. */
function mountsOf(pods: Pod[]): Map<string, string[]> {
  const mounts = new Map<string, string[]>();
  for (const { metadata, spec } of pods) {
    for (const { persistentVolumeClaim } of spec?.volumes ?? []) {
      if (!persistentVolumeClaim || !spec?.nodeName) continue;
      const claim = `${metadata.namespace}/${persistentVolumeClaim.claimName}`;
      mounts.set(claim, [...(mounts.get(claim) ?? []), spec.nodeName]);
    }
  }
  return mounts;
}

/** Says which claims keep their data on these nodes, if any do. Throws `KubernetesError`. */
export async function describeLocalVolumes(
  kubernetes: KubernetesClient,
  hosts: KubeNode[],
): Promise<string | undefined> {
  if (hosts.length === 0) return undefined;
  const volumes = (await kubernetes.list('/api/v1/persistentvolumes', volumeSchema))
    .filter(holdsLocalData)
    .map((volume) => ({ claim: claimOf(volume), places: hosts.filter((host) => mayBeOn(volume, host)) }))
    .filter(({ places }) => places.length > 0);
  if (volumes.length === 0) return undefined;
  // Pods show where a volume without node affinity is. If no pod mounts it, it may be on any node.
  const mounts = mountsOf(await kubernetes.pods().catch(() => []));
  const lost = volumes.flatMap(({ claim, places }) => {
    const names = places
      .map(({ metadata }) => metadata.name)
      .filter((name) => mounts.get(claim)?.includes(name) ?? true);
    return names.length > 0 ? `${claim} (on ${listSome(names, 2)})` : [];
  });
  if (lost.length === 0) return undefined;
  return `These claims keep their data in local or hostPath volumes, on machines that this change replaces or reimages: ${listSome(lost, MOST_LISTED)}.`;
}

import type { Intent } from '../../../contract/intent.js';
import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, type Problem, warning } from '../../../contract/problem.js';
import { type KubernetesClient, KubernetesError } from '../../../kubernetes/client.js';
import { type KubeNode, type PersistentVolume, type Pod, selects } from '../../../kubernetes/objects.js';
import { RIGHTS_HINT } from '../../../kubernetes/rights.js';
import type { NodeView, Step } from '../../../providers/port/index.js';
import { skipped } from './skipped.js';
import { erasesDisks } from './targets.js';

const CODE = 'LOCAL_VOLUMES_LOST';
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

/** The nodes on which each claim is mounted. */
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
async function describeLoss(kubernetes: KubernetesClient, nodes: NodeView[]): Promise<string | undefined> {
  const hosts = nodes.flatMap(({ kube }) => kube ?? []);
  if (hosts.length === 0) return undefined;
  const volumes = (await kubernetes.list<PersistentVolume>('/api/v1/persistentvolumes'))
    .filter(holdsLocalData)
    .map((volume) => ({ claim: claimOf(volume), places: hosts.filter((host) => mayBeOn(volume, host)) }))
    .filter(({ places }) => places.length > 0);
  if (volumes.length === 0) return undefined;
  // Pods only narrow down where a volume without node affinity is. With none to tell, it may be on any node.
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

const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof KubernetesError && statuses.some((status) => status === error.status);

/** For the plan: `nodes` are all those that lose their disks. */
export async function reviewLocalVolumes(kubernetes: KubernetesClient, nodes: NodeView[]): Promise<Finding[]> {
  try {
    const loss = await describeLoss(kubernetes, nodes);
    const hint = `Move the data or leave those pools out. If it can be rebuilt from elsewhere, accept ${CODE}.`;
    return loss ? [blocker(CODE, loss, hint)] : [];
  } catch (error) {
    if (!hasStatus(error, 403)) return skipped('Local volumes', error);
    const message = 'Local volumes would be lost unnoticed, as Drover lacks these rights: list persistentvolumes.';
    return [warning('CHECK_SKIPPED', message, RIGHTS_HINT)];
  }
}

/** For the gate of one step. The plan has warned of a missing right; any other failed read holds the step back. */
export async function checkLocalVolumes(
  kubernetes: KubernetesClient,
  { accept }: Intent,
  step: Step,
  nodes: NodeView[],
): Promise<Problem | undefined> {
  if (!erasesDisks(step) || accept?.includes(CODE)) return undefined;
  try {
    const message = await describeLoss(kubernetes, nodes);
    const hint = `Move the data and delete those volumes, then retry. Or supersede this upgrade with an intent that accepts ${CODE}.`;
    return message ? { code: CODE, message, hint } : undefined;
  } catch (error) {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  }
}

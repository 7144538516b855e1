import type { ChangeOf, Part } from '../contract/changes.js';
import type { ClusterRef } from '../contract/cluster.js';
import type { ClusterView } from './port/index.js';

type ImageKind = 'Ubuntu on IBM Cloud' | 'Red Hat on IBM Cloud' | 'AMI' | 'launch template' | 'VM template';

/** The form of its name tells an image that is meant for other clusters from one that is misspelled. */
function kindOfImage(image: string | undefined): ImageKind {
  if (image === undefined) return 'launch template';
  if (image.startsWith('ami-')) return 'AMI';
  if (/^UBUNTU_\d+_\w+$/.test(image)) return 'Ubuntu on IBM Cloud';
  return /^((REDHAT|RHEL)_\d+_\w+|RHCOS)$/.test(image) ? 'Red Hat on IBM Cloud' : 'VM template';
}

function takesImage({ image }: ChangeOf<'image'>, { provider }: ClusterRef, pools: ClusterView['pools']): boolean {
  const kind = kindOfImage(image);
  if (provider === 'iks') return kind === 'Ubuntu on IBM Cloud';
  if (provider === 'roks') return kind === 'Red Hat on IBM Cloud';
  if (provider === 'eks') {
    const taken: Record<string, ImageKind | undefined> = { 'custom-ami': 'AMI', 'user-template': 'launch template' };
    return pools.some((pool) => taken[pool.kind ?? ''] === kind);
  }
  return pools.some((pool) => (pool.image?.startsWith('ami-') ? 'AMI' : 'VM template') === kind);
}

/** Says why a part of a change is not meant for this kind of cluster, if it is not. */
export function misfitOf(
  part: Part,
  cluster: ClusterRef,
  view: Pick<ClusterView, 'changes' | 'pools'>,
): string | undefined {
  if (!view.changes.includes(part.type)) return `it does not support a change of type ${part.type}`;
  if (part.type === 'image' && !takesImage(part, cluster, view.pools))
    return `its nodes do not use that kind of image: ${kindOfImage(part.image)}`;
  // OpenShift has versions of its own.
  const isOpenShifts =
    part.type === 'kubernetes-version' && /^\d/.test(part.version) ? part.version.startsWith('4.') : undefined;
  if (isOpenShifts === undefined || isOpenShifts === (cluster.provider === 'roks')) return undefined;
  return `it ${isOpenShifts ? 'does not run OpenShift' : 'runs OpenShift, which has versions of its own'}`;
}

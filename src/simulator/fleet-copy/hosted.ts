import type { EksKind, GroupSpec, Provider } from '../rancher/hosted/spec.js';
import type { RancherSite } from '../rancher/site.js';
import type { Original } from './original.js';

const EKS_KINDS: EksKind[] = ['stock-ami', 'custom-ami', 'user-template', 'no-template'];

function groupOf({ name, size, version, autoscaled, kind, image }: Original['pools'][number]): GroupSpec {
  const eksKind = EKS_KINDS.find((one) => one === kind);
  const ownImage = eksKind === 'custom-ami' || eksKind === 'user-template';
  return {
    name,
    size,
    version: version || undefined,
    autoscaled,
    kind: eksKind,
    image: ownImage ? image?.split(', ')[0] : undefined,
  };
}

export function copyHosted(site: RancherSite, originals: Original[]): void {
  for (const { name, provider, version, availableVersions: versions, pools } of originals)
    site.hosted.add({ name, provider: provider as Provider, version, versions, groups: pools.map(groupOf) });
}

import type { Role } from '../rancher/objects.js';
import type { RancherSite } from '../rancher/site.js';
import type { RancherSpec } from '../rancher/spec.js';
import { byVersion, nodeVersions, type Original } from './original.js';

const ROLES: Role[] = ['etcd', 'control-plane', 'worker'];

/** The keys are the kinds that pools show in Drover's API. */
const DRIVER_OF_KIND: Record<string, RancherSpec['driver']> = {
  vSphere: 'Vmwarevsphere',
  EC2: 'Amazonec2',
  Azure: 'Azure',
  DigitalOcean: 'Digitalocean',
  Linode: 'Linode',
  Google: 'Google',
  Nutanix: 'Nutanix',
  OpenStack: 'Openstack',
  Harvester: 'Harvester',
};

const seriesOf = (release: string): string => release.replace(/^v?(\d+\.\d+).*\+(rke2|k3s).*$/, '$2 $1');

/** For each minor that the originals run or are offered, their releases replace the built-in ones. */
function copyReleases(releases: string[], originals: Original[]): void {
  const known = originals.flatMap((one) => [one.version, ...one.availableVersions, ...nodeVersions(one)]);
  const series = new Set(known.map(seriesOf));
  const all = new Set([...releases.filter((release) => !series.has(seriesOf(release))), ...known]);
  releases.splice(0, releases.length, ...[...all].sort(byVersion));
}

export function copyRancher(site: RancherSite, originals: Original[]): void {
  copyReleases(site.inPlace.releases, originals);
  for (const { name, version, pools } of originals) {
    const { kind } = pools[0] ?? {};
    const driver = kind && Object.hasOwn(DRIVER_OF_KIND, kind) ? DRIVER_OF_KIND[kind] : 'custom';
    const rolesOf = (roles?: string[]): Role[] => ROLES.filter((role) => roles?.includes(role) ?? true);
    site.add({
      name,
      version,
      driver,
      pools: pools.map(({ name, size, image, roles, labels, taints }) => ({
        name,
        size,
        image,
        roles: rolesOf(roles),
        labels,
        fields: taints?.length ? { taints } : {},
      })),
    });
  }
}

import { isOpenShift, kubeletVersionOf, minorOf, type Release } from '../ibm/catalogue.js';
import type { PoolSpec } from '../ibm/spec.js';
import type { IbmSite } from '../ibm/site.js';
import { byVersion, nodesOf, nodeVersions, type Original } from './original.js';

/** The newest fix packs that the originals know of replace the built-in ones, so that a cluster is as far behind as it was. */
function copyReleases(site: IbmSite, originals: Original[]): void {
  const releasesOf = (version: string): Map<string, Release> =>
    isOpenShift(version) ? site.openShiftReleases : site.releases;
  const newest = (versions: string[]): Map<string, string> =>
    new Map(versions.sort(byVersion).map((one) => [minorOf(one), one]));
  const masters = newest(originals.map(({ version }) => version));
  const workers = newest(originals.flatMap(nodeVersions));
  for (const minor of originals.flatMap(({ availableVersions }) => availableVersions.map(minorOf))) {
    const first = `${minor}.0_1500${isOpenShift(minor) ? '_openshift' : ''}`;
    if (!releasesOf(minor).has(minor)) releasesOf(minor).set(minor, { master: first, worker: first });
  }
  for (const [minor, seen] of [...masters, ...workers]) {
    const endOfService = originals.find(({ version }) => minorOf(version) === minor)?.endOfSupport ?? undefined;
    releasesOf(minor).set(minor, {
      master: masters.get(minor) ?? seen,
      worker: workers.get(minor) ?? seen,
      endOfService,
    });
  }
}

function poolOf(original: Original, { name, size, image, autoscaled }: Original['pools'][number]): PoolSpec {
  const zones = nodesOf(original, name).map(({ zone }) => zone ?? 'zone-1');
  const counts = [...new Set(zones)].map((zone) => zones.filter((one) => one === zone).length);
  return {
    name,
    zones: zones.length > 0 ? [...new Set(zones)] : ['zone-1'],
    perZone: zones.length > 0 ? Math.max(...counts) : size,
    // Only the autoscaler leaves zones of unequal size for good.
    autoscale: autoscaled === true || new Set(counts).size > 1,
    operatingSystem: image,
  };
}

function copyCluster(site: IbmSite, original: Original): void {
  const { name, version, nodes } = original;
  const classic = original.pools.some(({ kind }) => kind === 'classic');
  const provider = original.provider === 'satellite' ? 'satellite' : classic ? 'classic' : 'vpc-gen2';
  const pools = original.pools.map((pool) => poolOf(original, pool));
  const cluster = site.add({ name, provider, master: version, workers: version, pools });
  // The original does not say which operating systems IBM supports for it, so those in use count as supported.
  const inUse = [...original.pools, ...nodes].flatMap(({ image }) => image ?? []);
  cluster.supportedSystems = [...new Set([...cluster.supportedSystems, ...inUse])];
  const unmatched = [...nodes];
  for (const worker of nodes.length > 0 ? cluster.liveWorkers : []) {
    const index = unmatched.findIndex(
      ({ pool, zone }) => pool === worker.pool.name && (zone ?? 'zone-1') === worker.zone,
    );
    const [node] = index < 0 ? [] : unmatched.splice(index, 1);
    if (!node) cluster.removeWorker(worker);
    if (!node?.version) continue;
    Object.assign(worker, {
      actual: node.version,
      desired: node.version,
      operatingSystem: node.image ?? worker.operatingSystem,
    });
    const { nodeInfo } = cluster.kube.nodes.get(worker.ip) ?? {};
    if (nodeInfo) nodeInfo.kubeletVersion = kubeletVersionOf(node.version);
  }
}

export function copyIbm(site: IbmSite, originals: Original[]): void {
  copyReleases(site, originals);
  for (const original of originals) copyCluster(site, original);
}

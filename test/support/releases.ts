const next = (text, pattern) => text.replace(pattern, (number) => String(Number(number) + 1));
const nextPatch = (version) => next(next(version, /(?<=^v?\d+\.\d+\.)\d+/), /(?<=_)\d+/);
const nextMinor = (minor) => next(minor, /\d+$/);

export const minorOf = (version) => /\d+\.\d+/.exec(version)[0];
const rke2Of = ({ rancher }) => rancher.inPlace.releases.filter((release) => release.includes('rke2'));
export const newestRke2 = (sim, minor) => rke2Of(sim).findLast((release) => minorOf(release) === minor);

/** IBM publishes a patch of every minor. */
export function publishIbmPatches({ ibm }) {
  for (const releases of [ibm.releases, ibm.openShiftReleases])
    for (const [minor, { master, worker }] of releases)
      releases.set(minor, { master: nextPatch(master), worker: nextPatch(worker) });
}

/** Rancher lists a patch of every minor. */
export function publishRke2Patches(sim) {
  const minors = new Set(rke2Of(sim).map(minorOf));
  sim.rancher.inPlace.releases.push(...[...minors].map((minor) => nextPatch(newestRke2(sim, minor))));
}

export function publishIbmMinors({ ibm }) {
  for (const [releases, suffix] of [
    [ibm.releases, ''],
    [ibm.openShiftReleases, '_openshift'],
  ]) {
    const minor = nextMinor([...releases.keys()].at(-1));
    releases.set(minor, { master: `${minor}.1_1501${suffix}`, worker: `${minor}.1_1502${suffix}` });
  }
}

/** Rancher supports one more minor, which the clouds of these hosted clusters offer by then. */
export function publishRancherMinor(sim, hosted = []) {
  const minor = nextMinor(rke2Of(sim).map(minorOf).sort().at(-1));
  sim.rancher.inPlace.releases.push(`v${minor}.0+rke2r1`);
  for (const { cloud } of hosted) cloud.offered.push(minor);
}

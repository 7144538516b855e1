import semver from 'semver';
import { byMinor, minorOf } from '../../contract/versions.js';

/** Gives 33 for `v1.33.2`, and 0 for text that names no minor. */
export const minorNumber = (version: string): number => Number(minorOf(version).split('.')[1] ?? 0);

const semverOf = (version: string): semver.SemVer =>
  semver.coerce(version, { includePrerelease: true, loose: true }) ?? new semver.SemVer('0.0.0');

/** Semver ignores the number that ends IBM's `1.35.9_1533`, RKE2's `v1.34.2+rke2r1` and K3s's `v1.34.2+k3s1`. */
const buildOf = (version: string): number => Number(/(?:_|\+rke2r|\+k3s)(\d+)/.exec(version)?.[1] ?? 0);

/** Orders the versions of one provider, oldest first. A missing part counts as 0. */
export const compareVersions = (a: string, b: string): number =>
  a === b ? 0 : semverOf(a).compare(semverOf(b)) || buildOf(a) - buildOf(b);

/** Each minor of these versions once, oldest first. */
export const minorsOf = (versions: string[]): string[] => [...new Set(versions.map(minorOf))].sort(byMinor);

import semver from 'semver';

/** `1.33` of `v1.33.2-gke.1100`; empty where there is none. */
export const minorOf = (version: string): string => /\d+\.\d+/.exec(version)?.[0] ?? '';

export const isMinor = (version: string): boolean => /^\d+\.\d+$/.test(version);

export const minorNumber = (version: string): number => Number(minorOf(version).split('.')[1]);

export function compareVersions(a: string, b: string): number {
  const parse = (version: string): semver.SemVer | string =>
    semver.coerce(version, { includePrerelease: true }) ?? '0.0.0';
  return semver.compare(parse(a), parse(b));
}

/** Whether `version` is `wanted`, or one of the versions that a shorter `wanted` stands for. */
export function isWithin(version: string, wanted: string): boolean {
  const plain = version.replace(/^v/, '');
  return plain === wanted || plain.startsWith(`${wanted}.`) || plain.startsWith(`${wanted}-`);
}

/** Clouds patch on their own, so a later version counts too. */
export const hasReached = (version: string, wanted: string): boolean =>
  isWithin(version, wanted) || (version !== '' && compareVersions(version, wanted) > 0);

export const newestWithin = (versions: string[], wanted: string): string | undefined =>
  versions
    .filter((version) => isWithin(version, wanted))
    .sort(compareVersions)
    .at(-1);

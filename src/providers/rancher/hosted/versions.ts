import { compareVersions } from '../../kit/versions.js';

export const isMinor = (version: string): boolean => /^\d+\.\d+$/.test(version);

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

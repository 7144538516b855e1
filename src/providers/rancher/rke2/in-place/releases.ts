import { z } from 'zod';
import type { ChangeOf } from '../../../../contract/changes.js';
import { listSome } from '../../../../contract/nearest.js';
import { blocker, type Finding } from '../../../../contract/problem.js';
import { minorOf } from '../../../../contract/versions.js';
import { text, wire } from '../../../../platform/wire.js';
import { compareVersions, minorNumber } from '../../../kit/versions.js';
import type { RancherApi } from '../../client/api.js';
import type { Rke2Snapshot } from '../snapshot.js';

export type VersionChange = ChangeOf<'kubernetes-version' | 'patch'>;

export const RELEASES_LAST_MS = 10 * 60_000;

const RELEASE = /^v?(\d+)\.(\d+)(?:\.(\d+))?(?:\+(?:rke2r|k3s)(\d+))?$/;

/** Rancher always has releases, and without any a cluster would look up to date. */
const releasesSchema = wire({}, { data: z.array(wire({}, { version: text })).min(1) });

/** Lists the releases oldest first, without release candidates. */
export async function readReleases(api: RancherApi, distribution: Rke2Snapshot['distribution']): Promise<string[]> {
  const { data } = await api.read(api.root.get(`/v1-${distribution}-release/releases`, releasesSchema));
  return data.flatMap(({ version }) => (RELEASE.test(version) ? [version] : [])).sort(compareVersions);
}

export const newestOf = (releases: string[], minor: string): string | undefined =>
  releases.findLast((release) => minorOf(release) === minor);

/** Whether the intent leaves the choice of patch to Drover. */
export const isOpenEnded = (change: VersionChange): boolean =>
  change.type === 'patch' || /^\d+\.\d+$/.test(change.version);

/** The release that an intent means. `fixed` is an earlier choice for its minor. */
export function resolveRelease(
  change: VersionChange,
  current: string,
  releases: string[],
  fixed: string | undefined,
): string | undefined {
  const asked = change.type === 'patch' ? minorOf(current) : change.version;
  if (!isOpenEnded(change)) {
    const fits = (release = ''): boolean => release === `v${asked}` || release.startsWith(`v${asked}+`);
    return fits(fixed) ? fixed : [...releases, current].filter(fits).sort(compareVersions).at(-1);
  }
  const newest = fixed ?? newestOf(releases, asked);
  return minorOf(current) === asked && (!newest || compareVersions(current, newest) > 0) ? current : newest;
}

export function unlisted({ distribution }: Rke2Snapshot, asked: string, current: string, releases: string[]): Finding {
  const choices = releases.filter(
    (release) => compareVersions(release, current) > 0 && minorNumber(release) <= minorNumber(current) + 1,
  );
  const hint =
    choices.length > 0
      ? `From ${current} it offers: ${listSome(choices.reverse(), 8)}.`
      : `It offers nothing that can follow ${current}.`;
  return blocker('VERSION_UNAVAILABLE', `Rancher lists no ${distribution} release ${asked}.`, hint);
}

import type { Change } from '../../contract/changes.js';
import type { ClusterRef } from '../../contract/cluster.js';
import { listSome } from '../../contract/nearest.js';
import { minorOf } from '../../contract/versions.js';
import { traitsOf } from '../../providers/catalog.js';
import type { Step } from '../../providers/port/index.js';
import type { MovedPatch } from './events.js';
import { type CampaignState, isPassedOver } from './state.js';

/** IBM installs its newest fix pack, whichever was tested. */
export const cannotPin = (cluster: ClusterRef, { type }: Change): boolean =>
  traitsOf(cluster, type).installsNewestPatch ?? false;

/** Gives the release that a step would put on a worker or a spare, as exactly as the provider names it. */
export const releaseOf = ({ kind, spares, to, release }: Step): string[] =>
  kind === 'node' || spares ? [release ?? to] : [];

/** Gives `1.35.9` for `1.35.9_1533`. */
export const patchOf = (version: string): string => version.split('_')[0] ?? version;

/** Masters are compared by patch and workers by fix pack, since IBM names a master's fix pack only after its update. */
const comparable = (a: string, b: string): boolean =>
  minorOf(a) === minorOf(b) && b !== minorOf(b) && (a === patchOf(a)) === (b === patchOf(b));

export const testedOn = ({ waves }: CampaignState, provider: string): string[] => [
  ...new Set(
    waves
      .flatMap(({ phase, members }) => (phase === 'done' ? members : []))
      .flatMap((one) => (one.cluster.provider === provider && !isPassedOver(one) && one.ended?.versions) || []),
  ),
];

/** Finds the first version that differs from what earlier waves ran on its minor, and that nobody approved. */
export function movedPatch(state: CampaignState, provider: string, versions: string[]): MovedPatch | undefined {
  const everyTested = testedOn(state, provider);
  const approved = state.approvedPatches.filter((one) => one.provider === provider).map(({ version }) => version);
  const isApproved = (version: string): boolean => approved.includes(version) || approved.includes(patchOf(version));
  return versions
    .map((version) => ({ provider, version, tested: everyTested.filter((one) => comparable(one, version)) }))
    .find(({ version, tested }) => tested.length > 0 && !tested.includes(version) && !isApproved(version));
}

export const describeMoved = ({ version, tested }: MovedPatch): string =>
  `IBM's newest fix pack has moved to ${version}, and earlier waves ran ${listSome(tested)}. IBM cannot install the older one.`;

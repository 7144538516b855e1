// Every wave gets the versions that were resolved first, whatever a provider publishes while the campaign runs.
import type { ClusterRef } from '../../contract/cluster.js';
import { listSome } from '../../contract/nearest.js';
import { type Finding, warning } from '../../contract/problem.js';
import { canonicalJson } from '../../platform/json.js';
import { traitsOf } from '../../providers/catalog.js';
import type { PlannedMember, PlannedWave } from './events.js';

/** The minor that `latest` means for this kind of cluster, once one of its kind has been planned. */
export const newestFor = (members: PlannedMember[], { provider }: ClusterRef): string | undefined =>
  members.find(({ cluster, newest }) => newest && cluster.provider === provider)?.newest;

/** All the exact releases that the clusters with this wave's change have resolved so far. */
export function pinFor(waves: PlannedWave[], { intent: { change } }: PlannedWave, cluster: ClusterRef): unknown {
  const traits = traitsOf(cluster, change.type);
  return waves
    .filter(({ intent }) => canonicalJson(intent.change) === canonicalJson(change))
    .flatMap(({ members }) => members)
    .reduce<unknown>((shared, { pinned }) => traits.sharePin?.(pinned, shared) ?? shared, undefined);
}

/** A relative version is another one for each kind of cluster, so a wave vouches only for the kinds that it holds. */
export function untestedKinds(waves: PlannedWave[]): Finding[] {
  const seen = new Set<string>();
  return waves.flatMap(({ name, members }, index) => {
    const kinds = new Set(members.flatMap(({ cluster, newest }) => (newest ? cluster.provider : [])));
    const untested = [...kinds].filter((kind) => !seen.has(kind));
    for (const { cluster } of members) seen.add(cluster.provider);
    if (index === 0 || untested.length === 0) return [];
    const message = `No wave before ${name} has a cluster of kind ${listSome(untested)}, so ${name} is the first to run their version.`;
    return warning('KIND_UNTESTED', message, 'Put a cluster of each kind in the first wave.');
  });
}

import { namesOf } from '../../contract/caller.js';
import type { SharedIntent, WaveDocument } from '../../contract/campaign.js';
import type { ClusterRef } from '../../contract/cluster.js';
import { shown } from '../../contract/fields.js';
import { listSome, suggest } from '../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import { clusterKey } from '../../clusters/cluster-ref.js';
import { isPattern, matchesCluster } from '../../platform/patterns.js';
import type { PlannedWave } from './events.js';

const given = <Fields extends object>(fields: Fields | undefined): Partial<Fields> =>
  Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined)) as Partial<Fields>;

/** The schema guarantees that one of the two intents has a change. */
export function mergeIntents(shared: SharedIntent | undefined, own: SharedIntent | undefined): PlannedWave['intent'] {
  const rollout = (shared?.rollout ?? own?.rollout) ? { ...given(shared?.rollout), ...given(own?.rollout) } : undefined;
  return given({ ...given(shared), ...given(own), rollout }) as PlannedWave['intent'];
}

export const isName = (pattern: string): boolean => !isPattern(pattern);

function checkPatterns(
  { name, clusters: patterns }: WaveDocument,
  fleet: ClusterRef[],
  mistake: typeof blocker,
): Finding[] {
  const names = fleet.map((cluster) => cluster.name);
  const findings = patterns.flatMap((pattern) => {
    const bare = pattern.replace(/^!/, '');
    const hits = fleet.filter((cluster) => matchesCluster([bare], cluster));
    const where = `Wave ${name}: ${shown(pattern)}`;
    if (hits.length === 0 && isName(pattern))
      return mistake('UNKNOWN_CLUSTER', `${where} is no cluster.`, suggest(bare, names));
    if (hits.length === 0)
      return warning('NO_MATCHING_CLUSTER', `${where} matches no cluster.`, 'Check it against "drover clusters".');
    if (!isName(pattern) || new Set(hits.map(clusterKey)).size === 1) return [];
    const choices = listSome(hits.map(({ connection, id }) => `${connection}:${id}`));
    return blocker('AMBIGUOUS_CLUSTER', `${where} names several clusters.`, `Write one or more of: ${choices}.`);
  });
  const isEmpty = !fleet.some((cluster) => matchesCluster(patterns, cluster));
  return isEmpty && !findings.some(({ code }) => code === 'UNKNOWN_CLUSTER')
    ? [...findings, mistake('EMPTY_WAVE', `Wave ${name} has no cluster.`, 'Fix its patterns, or remove it.')]
    : findings;
}

/**
 * Gives each cluster to the first wave that matches it, in the order of the patterns and then by name.
 * With `lenient`, as when nobody is there to mend a name, a cluster that is gone is no blocker.
 */
export function assignWaves(
  waves: WaveDocument[],
  fleet: ClusterRef[],
  lenient: boolean,
): { clusters: ClusterRef[][]; findings: Finding[] } {
  const findings = waves.flatMap((wave) => checkPatterns(wave, fleet, lenient ? warning : blocker));
  const taken = new Map<string, string>();
  const clusters = waves.map(({ name, clusters: patterns }) => {
    const rank = (cluster: ClusterRef): number =>
      patterns.findIndex((pattern) => !pattern.startsWith('!') && matchesCluster([pattern], cluster));
    const matching = fleet
      .filter((cluster) => matchesCluster(patterns, cluster))
      .map((cluster) => ({ cluster, rank: rank(cluster) }))
      .sort((a, b) => a.rank - b.rank || a.cluster.name.localeCompare(b.cluster.name));
    return matching.flatMap(({ cluster }) => {
      const earlier = taken.get(clusterKey(cluster));
      if (earlier === undefined) taken.set(clusterKey(cluster), name);
      else if (earlier !== name && namesOf(cluster).some((one) => patterns.includes(one))) {
        const message = `Wave ${name} names ${cluster.name}, which stays in wave ${earlier}.`;
        findings.push(warning('IN_EARLIER_WAVE', message, `Add "!${cluster.name}" to the earlier wave to move it.`));
      }
      return earlier === undefined ? [cluster] : [];
    });
  });
  return { clusters, findings };
}

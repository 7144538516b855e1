import type { ClustersService } from '../clusters/clusters.service.js';
import type { Caller } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { type Finding, warning } from '../contract/problem.js';
import { matchesCluster, mayReach } from '../platform/patterns.js';

/** Says which clusters a window or a freeze applies to. */
interface Binding {
  clusters?: string[];
}

const isExclusion = (pattern: string): boolean => pattern.startsWith('!');

/** Tells whether `patterns` stay within `limit`, whichever clusters come to exist. In doubt it says no. */
function liesWithin(patterns: string[], limit: string[]): boolean {
  const wanted = patterns.filter((pattern) => !isExclusion(pattern));
  const keepsExclusions = limit.filter(isExclusion).every((pattern) => patterns.includes(pattern));
  const isReachableName = (name: string): boolean =>
    /^[\w.-]+$/.test(name) && matchesCluster(limit, { id: name, name, provider: '', connection: '' });
  return keepsExclusions && wanted.length > 0 && wanted.every((one) => limit.includes(one) || isReachableName(one));
}

/** A caller that is limited to some clusters may change only what binds those clusters alone. */
export function requireReach({ clusters: limit }: Caller, what: string, patterns: string[] | undefined): void {
  if (!limit || (patterns && liesWithin(patterns, limit))) return;
  throw new DroverError(
    'forbidden',
    'FORBIDDEN',
    `${what} reaches beyond the clusters of this token. Its "clusters" has to lie within: ${limit.join(', ')}.`,
  );
}

/** A caller that is limited to some clusters sees only what can apply to one of them. */
export async function visibleTo(
  caller: Caller | undefined,
  known: ClustersService,
): Promise<(binding: Binding) => boolean> {
  const limit = caller?.clusters;
  if (!limit) return () => true;
  const own = (await known.discover()).clusters.filter((cluster) => mayReach(caller, cluster));
  return ({ clusters }) =>
    !clusters || liesWithin(clusters, limit) || own.some((cluster) => matchesCluster(clusters, cluster));
}

/** Warns of each pattern that matches no cluster. */
export async function unmatched(
  { clusters = [] }: Binding,
  caller: Caller,
  known: ClustersService,
): Promise<Finding[]> {
  const narrow = clusters.filter((pattern) => pattern !== '*');
  if (narrow.length === 0) return [];
  const discovery = await known.discover();
  const visible = discovery.clusters.filter((cluster) => mayReach(caller, cluster));
  const among = discovery.failures.length > 0 ? ' of the connections that answered' : '';
  return narrow
    .filter((pattern) => !visible.some((cluster) => matchesCluster([pattern.replace(/^!/, '')], cluster)))
    .map((pattern) =>
      warning(
        'NO_MATCHING_CLUSTER',
        `The pattern ${shown(pattern)} matches no cluster${among}.`,
        'Check it against "drover clusters". It will apply to any cluster that matches later.',
      ),
    );
}

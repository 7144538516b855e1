import type { ClustersService } from '../clusters/clusters.service.js';
import { type Caller, namesOf } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { type Finding, warning } from '../contract/problem.js';
import { matchesCluster, mayReach } from '../platform/patterns.js';

/** Says which clusters a window or a freeze applies to. */
interface Binding {
  clusters?: string[];
}

const isExclusion = (pattern: string): boolean => pattern.startsWith('!');

const bare = (pattern: string): string => pattern.replace(/^!/, '');

/** A list of nothing but exclusions starts from every cluster. */
const wantedBy = (patterns: string[]): string[] =>
  patterns.every(isExclusion) ? ['*'] : patterns.filter((pattern) => !isExclusion(pattern));

const isNameWithin = (name: string, limit: string[]): boolean =>
  /^[\w.-]+$/.test(name) && matchesCluster(limit, { id: name, name, provider: '', connection: '' });

/** Tells whether `patterns` stay within `limit`, whichever clusters come to exist. In doubt it says no. */
function liesWithin(patterns: string[], limit: string[]): boolean {
  const keepsExclusions = limit.filter(isExclusion).every((pattern) => patterns.includes(pattern));
  const allowed = wantedBy(limit);
  const isAllowed = (one: string): boolean =>
    allowed.includes('*') || allowed.includes(one) || isNameWithin(one, limit);
  return keepsExclusions && wantedBy(patterns).every(isAllowed);
}

/** A caller that is limited to some clusters may change only what binds those clusters alone. */
export function reachRefusal({ clusters: limit }: Caller, what: string, patterns?: string[]): string | undefined {
  if (!limit || (patterns && liesWithin(patterns, limit))) return undefined;
  return `${what} covers more than the clusters that this token is limited to: ${limit.join(', ')}.`;
}

export function requireReach(caller: Caller, what: string, patterns: string[] | undefined): void {
  const refusal = reachRefusal(caller, what, patterns);
  if (refusal) throw new DroverError('forbidden', 'FORBIDDEN', `${refusal} Its "clusters" has to lie within those.`);
}

/** What one caller may know of the calendar. */
export interface Sight {
  sees: (binding: Binding) => boolean;
  /** Rewrites `clusters` so that it binds the same clusters of the caller's, and names no others. */
  narrow: <Document extends Binding>(document: Document) => Document;
}

/** A caller that is limited to some clusters sees only what can apply to one of them. */
export async function sightOf(caller: Caller | undefined, known: ClustersService): Promise<Sight> {
  const limit = caller?.clusters;
  if (!limit) return { sees: () => true, narrow: (document) => document };
  const all = (await known.discover()).clusters;
  const own = all.filter((cluster) => mayReach(caller, cluster));
  const [ownNames, allNames] = [new Set(own.flatMap(namesOf)), new Set(all.flatMap(namesOf))];
  const boundBy = (patterns: string[]): string[] =>
    own.filter((cluster) => matchesCluster(patterns, cluster)).map(({ name }) => name);
  const isOwnName = (name: string): boolean => ownNames.has(name) || (!allNames.has(name) && isNameWithin(name, limit));
  const mayShow = (pattern: string): boolean => pattern === '*' || limit.includes(pattern) || isOwnName(bare(pattern));
  return {
    sees: ({ clusters }) => !clusters || liesWithin(clusters, limit) || boundBy(clusters).length > 0,
    narrow(document) {
      const { clusters } = document;
      if (!clusters || clusters.every(mayShow)) return document;
      const [kept, bound] = [clusters.filter(mayShow), boundBy(clusters)];
      return { ...document, clusters: boundBy(kept).join() === bound.join() ? kept : bound };
    },
  };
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
    .filter((pattern) => !visible.some((cluster) => matchesCluster([bare(pattern)], cluster)))
    .map((pattern) =>
      warning(
        'NO_MATCHING_CLUSTER',
        `The pattern ${shown(pattern)} matches no cluster${among}.`,
        'Check it against "drover clusters". It will apply to any cluster that matches later.',
      ),
    );
}

import type { Caller } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import { matchesCluster } from '../platform/patterns.js';

const isExclusion = (pattern: string): boolean => pattern.startsWith('!');

/** Whether `patterns` can match no cluster beyond `limit`, whichever clusters come to exist. It errs towards no. */
function liesWithin(patterns: string[], limit: string[]): boolean {
  const wanted = patterns.filter((pattern) => !isExclusion(pattern));
  const keepsExclusions = limit.filter(isExclusion).every((pattern) => patterns.includes(pattern));
  const isReachableName = (name: string): boolean =>
    /^[\w.-]+$/.test(name) && matchesCluster(limit, { id: name, name, provider: '', connection: '' });
  const isCovered = (pattern: string): boolean =>
    keepsExclusions ? limit.includes(pattern) || isReachableName(pattern) : false;
  return wanted.length > 0 && wanted.every(isCovered);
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

import picomatch from 'picomatch';
import { type Caller, namesOf } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';

const compiled = new Map<string, RegExp>();

function globOf(pattern: string): RegExp {
  if (compiled.size > 5000) compiled.clear();
  const glob =
    compiled.get(pattern) ?? picomatch.makeRe(pattern, { bash: true, dot: true, nonegate: true, noextglob: true });
  compiled.set(pattern, glob);
  return glob;
}

/** A leading `!` leaves out. A list of nothing but exclusions starts from every cluster. */
export function matchesCluster(patterns: readonly string[], cluster: ClusterRef): boolean {
  const hits = (pattern: string): boolean => {
    // An id counts only in full: a glob meant for names must not catch an opaque id by chance.
    const names = pattern.includes(':') ? `${cluster.connection}:${cluster.name}` : cluster.name;
    return namesOf(cluster).includes(pattern) || (pattern !== '' && globOf(pattern).test(names));
  };
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const leftOut = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  return (wanted.length === 0 ? leftOut.length > 0 : wanted.some(hits)) && !leftOut.some(hits);
}

export const mayReach = (caller: Caller, cluster: ClusterRef): boolean =>
  !caller.clusters || matchesCluster(caller.clusters, cluster);

import { type Caller, namesOf } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import { compileGlob } from './glob.js';

const compiled = new Map<string, (name: string) => boolean>();

function globOf(pattern: string): (name: string) => boolean {
  if (compiled.size > 5000) compiled.clear();
  const glob = compiled.get(pattern) ?? compileGlob(pattern);
  compiled.set(pattern, glob);
  return glob;
}

export const isPattern = (text: string): boolean => /^!|[*?[{]/.test(text);

/** A leading `!` leaves out. A list of nothing but exclusions starts from every cluster. */
export function matchesCluster(patterns: readonly string[], cluster: ClusterRef): boolean {
  const hits = (pattern: string): boolean => {
    // An id counts only in full: a glob meant for names must not catch an opaque id by chance.
    const names = pattern.includes(':') ? `${cluster.connection}:${cluster.name}` : cluster.name;
    return namesOf(cluster).includes(pattern) || globOf(pattern)(names);
  };
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const leftOut = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  return (wanted.length === 0 ? leftOut.length > 0 : wanted.some(hits)) && !leftOut.some(hits);
}

export const mayReach = (caller: Caller, cluster: ClusterRef): boolean =>
  !caller.clusters || matchesCluster(caller.clusters, cluster);

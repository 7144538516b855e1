import type { ClusterRef } from '../../contract/cluster.js';

/** This address names exactly one cluster, whatever the others are called. */
export const clusterAddress = ({ connection, id }: ClusterRef): string => `${connection}:${id}`;

/** Addresses a cluster by its name where no other has it, since that is what a person would write. */
export function shortestAddresses(clusters: ClusterRef[]): (cluster: ClusterRef) => string {
  const counts = new Map<string, number>();
  for (const { name } of clusters) counts.set(name, (counts.get(name) ?? 0) + 1);
  return (cluster) => (counts.get(cluster.name) === 1 ? cluster.name : clusterAddress(cluster));
}

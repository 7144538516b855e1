import type { IbmSnapshot } from '../snapshot/snapshot.js';

// The address in the user's Terraform is not known, so a resource is named after the cluster or pool.

const prefixOf = ({ inPlace }: IbmSnapshot): string => (inPlace ? 'ibm_container' : 'ibm_container_vpc');

export const clusterResource = (snapshot: IbmSnapshot): string =>
  `${prefixOf(snapshot)}_cluster.${snapshot.cluster.name}`;

/** The cluster's own resource describes the pool `default`. */
export const poolResource = (snapshot: IbmSnapshot, pool: string): string =>
  pool === 'default' ? clusterResource(snapshot) : `${prefixOf(snapshot)}_worker_pool.${pool}`;

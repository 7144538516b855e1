import type { Reading } from './reading.js';

// The address in the user's Terraform is not known, so a resource is named after the cluster or pool.

const prefixOf = ({ inPlace }: Reading): string => (inPlace ? 'ibm_container' : 'ibm_container_vpc');

export const clusterResource = (reading: Reading): string => `${prefixOf(reading)}_cluster.${reading.cluster.name}`;

/** The cluster's own resource describes the pool `default`. */
export const poolResource = (reading: Reading, pool: string): string =>
  pool === 'default' ? clusterResource(reading) : `${prefixOf(reading)}_worker_pool.${pool}`;

import type { Attention, Cluster } from './cluster.js';

const has = ({ attention }: Cluster, code: Attention['code']): number =>
  Number(attention.some((one) => one.code === code));

/** Each of these decides only where those before it are equal. */
const BADNESS: ((cluster: Cluster) => number)[] = [
  (cluster) => has(cluster, 'UNDONE'),
  (cluster) => has(cluster, 'END_OF_SUPPORT'),
  ({ minorsBehind }) => minorsBehind ?? 0,
  ({ attention }) => attention.length,
  // In whole days, so that clusters of one age stay in the order of their names.
  ({ oldestNodeSeconds }) => Math.floor((oldestNodeSeconds ?? 0) / 86_400),
];

/** Orders clusters by how much they need a person. */
export const worstFirst = (a: Cluster, b: Cluster): number =>
  BADNESS.reduce((order, badness) => order || badness(b) - badness(a), 0);

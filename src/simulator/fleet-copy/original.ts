import { z } from 'zod';
import { clusterSchema } from '../../contract/cluster.js';

const MOST_NODES = 20_000;
const { pools, nodes } = clusterSchema.shape;
const count = z.int().min(0).max(MOST_NODES);

/** Fields that a copy does not need are ignored, so that the answer of any release will do. */
const originalSchema = z.object({
  name: z.string().min(1),
  provider: z.string(),
  version: z.string(),
  nodeCount: count.default(0),
  availableVersions: z.array(z.string()).default([]),
  endOfSupport: z.string().nullish(),
  pools: z.array(pools.element.partial().extend({ name: z.string(), size: count })).default([]),
  nodes: z.array(nodes.element.partial().required({ pool: true, version: true })).default([]),
});
export type Original = z.output<typeof originalSchema>;

const sizeOf = ({ nodeCount, nodes, pools }: Original): number =>
  Math.max(
    nodeCount,
    nodes.length,
    pools.reduce((sum, { size }) => sum + size, 0),
  );

export const fleetFileSchema = z.object({
  items: z
    .array(originalSchema)
    .refine(
      (items) => items.reduce((sum, item) => sum + sizeOf(item), 0) <= MOST_NODES,
      `Holds more than the limit of ${MOST_NODES} nodes. Keep only the clusters to rehearse on.`,
    ),
});

export const byVersion = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

export const nodesOf = ({ nodes }: Original, pool: string): Original['nodes'] =>
  nodes.filter((node) => node.pool === pool);

/** Lists every version that the cluster's nodes run or could get as a patch. */
export const nodeVersions = ({ nodes }: Original): string[] =>
  nodes.flatMap(({ version, newest }) => [version, newest ?? '']).filter(Boolean);

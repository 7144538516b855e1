import { z } from 'zod';

export const clusterRefSchema = z.object({
  id: z.string(),
  name: z.string(),
  provider: z.string().describe('iks, roks, satellite, rke2, k3s, eks, aks or gke'),
  connection: z.string(),
});
export type ClusterRef = z.infer<typeof clusterRefSchema>;

export const holdSchema = z.object({ id: z.string(), description: z.string(), upgrade: z.string(), since: z.string() });
export type HoldAnswer = z.infer<typeof holdSchema>;

const poolSchema = z.object({
  name: z.string(),
  size: z.number(),
  kind: z.string().optional().describe("The provider's kind of pool or node group."),
  version: z.string().optional(),
  image: z.string().optional(),
  roles: z.array(z.string()).optional(),
  autoscaled: z.boolean(),
});
export type Pool = z.infer<typeof poolSchema>;

const nodeSchema = z.object({
  id: z.string(),
  name: z.string(),
  pool: z.string(),
  zone: z.string().nullable(),
  ready: z.boolean(),
  cordoned: z.boolean(),
  version: z.string(),
  image: z.string().optional(),
  kubeletArgs: z.array(z.string()).optional(),
});

export const clusterSummarySchema = clusterRefSchema.extend({
  version: z.string(),
  state: z.string(),
  nodeCount: z.number(),
  holds: z.array(holdSchema),
});
export type ClusterSummary = z.infer<typeof clusterSummarySchema>;

export const clusterSchema = clusterSummarySchema.extend({
  availableVersions: z.array(z.string()),
  changes: z.array(z.string()).describe('The kinds of change that this cluster can take.'),
  pools: z.array(poolSchema),
  nodes: z.array(nodeSchema),
});
export type Cluster = z.infer<typeof clusterSchema>;

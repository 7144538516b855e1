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
  launchTemplateVersion: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional().describe('What an RKE2 or K3s pool gives its nodes.'),
  taints: z.array(z.object({ key: z.string(), value: z.string().optional(), effect: z.string() })).optional(),
  roles: z.array(z.string()).optional(),
  autoscaled: z.boolean(),
  takesSpares: z.boolean().optional().describe('True where `rollout.maxSurge` can add spare workers to it.'),
  takes: z
    .array(z.enum(['version', 'image', 'launchTemplateVersion']))
    .optional()
    .describe('Which of these fields of a change it can take. Absent: all that its cluster can.'),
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
  newest: z.string().optional().describe('The newest patch for it, where that is newer than its version.'),
  image: z.string().optional(),
  kubeletArgs: z.array(z.string()).optional(),
  builtAt: z.string().optional().describe('When it was built. Absent while that is not known.'),
  ageSeconds: z.number().optional().describe('The time since `builtAt`.'),
});

const attentionSchema = z.object({
  code: z.enum(['BEHIND', 'MIXED_VERSIONS', 'END_OF_SUPPORT', 'HELD', 'UNDONE']),
  message: z.string(),
});
export type Attention = z.infer<typeof attentionSchema>;

const undoneSchema = z.object({
  upgrade: z.string().describe('The upgrade that set the value.'),
  what: z.string().describe('Such as image, version, kubelet flag max-pods or label team.'),
  pool: z.string().nullable(),
  set: z.string().nullable().describe('What Drover set. Null if it removed the value.'),
  found: z.string().nullable().describe('What the cluster has again. Null if the value is gone.'),
});
export type Undone = z.infer<typeof undoneSchema>;

const traitsSchema = z.object({
  drain: z
    .enum(['required', 'optional', 'cloud'])
    .describe('optional: `rollout.drain: none` is allowed. cloud: the cloud drains, not Drover.'),
  parallel: z.boolean().describe('It takes `rollout.maxUnavailable`.'),
  takesLaunchTemplate: z.boolean().describe('An image change may name a `launchTemplateVersion`.'),
  clusterWide: z.boolean().optional().describe('True where neither `pools` nor `scope` can narrow the change.'),
});

export const clusterSchema = clusterRefSchema.extend({
  version: z.string(),
  state: z.string(),
  nodeCount: z.number(),
  holds: z.array(holdSchema),
  attention: z.array(attentionSchema),
  endOfSupport: z.string().nullable(),
  minorsBehind: z.number().nullable().describe("From its control plane to the provider's newest. Null: not known."),
  oldestNodeSeconds: z.number().nullable().describe('The age of its oldest node. Null: not known.'),
  undone: z.array(undoneSchema).describe('The values that Drover set and somebody changed back.'),
  nextWindow: z
    .object({ start: z.string().nullable(), end: z.string().nullable() })
    .nullable()
    .describe('When disruptions may start, by its windows and freezes. Null: at any time. A null start: not known.'),
  upgrade: z.object({ id: z.string(), status: z.string() }).nullable().describe('The upgrade that has it now.'),
  reading: z.object({
    at: z.string(),
    ageSeconds: z.number(),
    detailed: z.boolean().describe('False until its pools and nodes have been read; those lists are empty till then.'),
    problem: z.string().nullable().describe('Why the provider gave no newer reading.'),
  }),
  availableVersions: z.array(z.string()),
  changes: z.array(z.string()).describe('The kinds of change that this cluster can take.'),
  traits: z.record(z.string(), traitsSchema).describe('Which settings apply to each of those kinds of change.'),
  pools: z.array(poolSchema),
  nodes: z.array(nodeSchema),
});
export type Cluster = z.infer<typeof clusterSchema>;

export const fleetSchema = z.object({
  items: z.array(clusterSchema),
  next: z.string().nullable(),
  problems: z
    .array(z.object({ connection: z.string(), code: z.string(), message: z.string() }))
    .describe(
      'The connections that did not answer, or may not list a kind of cluster. Their clusters are as last read, or missing.',
    ),
});
export type FleetPage = z.infer<typeof fleetSchema>;

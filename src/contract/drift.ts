import { z } from 'zod';
import { clusterRefSchema, fleetSchema } from './cluster.js';
import { findingSchema } from './problem.js';

const differenceSchema = z.object({
  what: z.string().describe('Such as control plane, version, patch, image, kubelet flag max-pods or node age.'),
  from: z.string().describe('What the cluster has.'),
  to: z.string().describe('What the schedule says.'),
  nodes: z.number().describe('How many nodes differ. 0 for a control plane.'),
});
export type Difference = z.infer<typeof differenceSchema>;

const driftSchema = z.object({
  cluster: clusterRefSchema.describe('The cluster: `id`, `name`, `provider` and `connection`.'),
  wave: z.string().describe("The wave that it belongs to. It is compared with that wave's intent."),
  matches: z
    .boolean()
    .nullable()
    .describe(
      'False if a difference is known. Otherwise null if anything could not be told, and true only if everything could.',
    ),
  differences: z
    .array(differenceSchema)
    .describe(
      "Each has `what`, `from`, `to` and the number of `nodes`. That is 0 where only the control plane or a pool's own setting differs.",
    ),
  findings: z
    .array(findingSchema)
    .describe(
      '`STATE_UNKNOWN` says what could not be told. `PART_LEFT_OUT` and `NOT_APPLICABLE` name changes that are not meant for this cluster, and do not count against a match.',
    ),
  seenAt: z.string().nullable().describe('When the cluster was read. Null if it has not been yet.'),
});
export type Drift = z.infer<typeof driftSchema>;

export const driftPageSchema = fleetSchema.extend({
  items: z.array(driftSchema),
  problems: fleetSchema.shape.problems.describe('The connections that did not answer. Their clusters may be missing.'),
});
export type DriftPage = z.infer<typeof driftPageSchema>;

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
  cluster: clusterRefSchema,
  wave: z.string(),
  matches: z.boolean().nullable().describe('Null if no difference is known, but something could not be read.'),
  differences: z.array(differenceSchema),
  findings: z.array(findingSchema).describe('What could not be compared, and why.'),
  seenAt: z.string().nullable().describe('When the cluster was read. Null if it has not been yet.'),
});
export type Drift = z.infer<typeof driftSchema>;

export const driftPageSchema = fleetSchema.extend({
  items: z.array(driftSchema),
  problems: fleetSchema.shape.problems.describe('The connections that did not answer. Their clusters may be missing.'),
});
export type DriftPage = z.infer<typeof driftPageSchema>;

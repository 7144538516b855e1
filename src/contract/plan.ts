import { z } from 'zod';
import { clusterRefSchema } from './cluster.js';
import { findingSchema } from './problem.js';

export const sourceChangeSchema = z
  .object({ resource: z.string(), attribute: z.string(), from: z.unknown(), to: z.unknown() })
  .describe('What to change in your Terraform so that it matches the cluster.');
export type SourceChange = z.infer<typeof sourceChangeSchema>;

export const estimateSchema = z.object({
  seconds: z.number().describe('The time that the remaining steps should take, without waits.'),
  start: z.string().nullable().describe('When the next step should start; null where that is not known.'),
  end: z.string().nullable(),
  windows: z.number().nullable().describe('How many openings it needs; null where no window applies.'),
});
export type Estimate = z.infer<typeof estimateSchema>;

const planStepSchema = z.object({
  kind: z.enum(['control-plane', 'node', 'group']),
  name: z.string(),
  action: z.string(),
  pool: z.string().nullable(),
  zone: z.string().nullable(),
  from: z.string(),
  to: z.string(),
});
export type PlanStep = z.infer<typeof planStepSchema>;

export const checkResultSchema = z.object({
  name: z.string(),
  passes: z.boolean(),
  value: z.number().nullable().describe("The query's value, or the number of firing alerts; null if there is none."),
  message: z.string(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

export const planSchema = z.object({
  cluster: clusterRefSchema,
  steps: z.array(planStepSchema),
  findings: z.array(findingSchema),
  estimate: estimateSchema,
  sourceChanges: z.array(sourceChangeSchema),
  checks: z.array(checkResultSchema).optional().describe('The present results, if a check covers the cluster.'),
});
export type Plan = z.infer<typeof planSchema>;

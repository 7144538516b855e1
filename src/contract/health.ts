import { z } from 'zod';
import { checkResultSchema } from './plan.js';

export const healthSchema = z.object({
  workloads: z
    .array(z.object({ name: z.string(), message: z.string().describe("Names a pod, and Kubernetes' reason.") }))
    .describe('The workloads that it waits for, or has halted on.'),
  workloadsProblem: z.string().nullable().describe('Why they could not be read.'),
  checks: z.array(checkResultSchema).describe('The checks that cover its cluster. Empty once it has ended.'),
});
export type Health = z.infer<typeof healthSchema>;

import { z } from 'zod';

const checkSchema = z.object({
  name: z.string().describe('What was checked, such as "database" or "connection ibm".'),
  status: z.enum(['ok', 'warning', 'failed']),
  message: z.string(),
  hint: z.string().optional().describe('How to fix it. Absent when the status is ok.'),
});
export type Check = z.infer<typeof checkSchema>;

export const diagnosticsSchema = z.object({
  ok: z.boolean().describe('No check failed.'),
  checks: z.array(checkSchema),
});
export type DiagnosticsReport = z.infer<typeof diagnosticsSchema>;

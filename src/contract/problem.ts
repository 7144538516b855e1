import { z } from 'zod';
import type { Code } from './codes/table.js';

export const findingSchema = z.object({
  code: z.string(),
  severity: z.enum(['blocker', 'warning']),
  message: z.string(),
  hint: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

/** Says why an upgrade or a campaign halted. */
export const problemSchema = z.object({ code: z.string(), message: z.string(), hint: z.string() });
export type Problem = z.infer<typeof problemSchema>;
/** A problem as this release raises it. One that was stored may have any code. */
export type KnownProblem = Problem & { code: Code };

const fieldErrorSchema = z.object({ pointer: z.string(), message: z.string() });
export type FieldError = z.infer<typeof fieldErrorSchema>;

/** The API answers every error in this form, which follows RFC 9457. */
export const problemDocumentSchema = z.object({
  type: z.string().describe('The type of problem, as RFC 9457 has it. Programs should go by `code`.'),
  title: z.string().describe('The name of the HTTP status.'),
  status: z.number().describe('The HTTP status.'),
  code: z.string().describe('Names the cause, and stays the same from release to release.'),
  detail: z.string().describe('The cause, in words.'),
  documentation: z.string().optional().describe('The path on this server of a page that explains the code.'),
  errors: z
    .array(fieldErrorSchema)
    .optional()
    .describe('For invalid input: a JSON `pointer` and a `message` for each faulty field.'),
  findings: z.array(findingSchema).optional().describe('For a blocked plan: its findings.'),
});
export type ProblemDocument = z.infer<typeof problemDocumentSchema>;

export const blocker = (code: Code, message: string, hint: string): Finding => ({
  code,
  severity: 'blocker',
  message,
  hint,
});
export const warning = (code: Code, message: string, hint: string): Finding => ({
  code,
  severity: 'warning',
  message,
  hint,
});

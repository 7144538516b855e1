import { z } from 'zod';
import { fields, instant, name, optional, text } from './fields.js';
import { pageFields } from './page.js';

export const auditQuerySchema = fields({
  ...pageFields,
  from: optional(instant).describe('Events at or after this instant.'),
  to: optional(instant).describe('Events before this instant.'),
  cluster: optional(name),
  actor: optional(name).describe("An actor's name."),
  ticket: optional(text(200)),
  upgrade: optional(name).describe("An upgrade's id."),
  format: optional(z.enum(['json', 'jsonl', 'csv', 'markdown'])).describe(
    'json (the default) is a page. jsonl and csv hold every match. markdown is the report of one upgrade.',
  ),
});
export type AuditQuery = z.output<typeof auditQuerySchema>;

const faultSchema = z.object({
  code: z.enum(['EVENT_ALTERED', 'EVENT_MISSING', 'NOT_IN_ARCHIVE', 'ARCHIVE_ALTERED']),
  streamId: z.string().nullable().describe('Null when the fault is in an object of the archive as a whole.'),
  sequence: z.number().nullable(),
  message: z.string(),
});
export type Fault = z.infer<typeof faultSchema>;

export const verificationSchema = z.object({
  ok: z.boolean(),
  streams: z.number(),
  events: z.number(),
  archive: z
    .object({ bucket: z.string(), objects: z.number(), pending: z.number().describe('Events not yet uploaded.') })
    .nullable()
    .describe('Null: none is set, and only the chains in the database were checked.'),
  faults: z.array(faultSchema).describe('The first of each stream, oldest first; at most 100.'),
});
export type Verification = z.infer<typeof verificationSchema>;

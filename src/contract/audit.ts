import { z } from 'zod';
import { clusterRefSchema } from './cluster.js';
import { actorSchema, eventType } from './event.js';
import { fields, instant, name, optional, text } from './fields.js';
import { pageFields } from './page.js';
import { NODE_STATUSES } from './upgrade.js';

const isOrdered = ({ from, to }: { from?: string; to?: string }): boolean =>
  !(Date.parse(from ?? '') > Date.parse(to ?? ''));
const OUT_OF_ORDER = { path: ['to'], error: 'Is earlier than from, so nothing could match. Swap them.' };

export const auditQuerySchema = fields({
  ...pageFields,
  from: optional(instant).describe('Events at or after this instant.'),
  to: optional(instant).describe('Events before this instant.'),
  cluster: optional(name),
  actor: optional(name).describe("An actor's name."),
  ticket: optional(text(200)),
  upgrade: optional(name).describe("An upgrade's id."),
  type: eventType,
  format: optional(z.enum(['json', 'jsonl', 'csv', 'markdown'])).describe(
    'json (the default) is a page. jsonl and csv hold every match. markdown is the report of one upgrade.',
  ),
}).refine(isOrdered, OUT_OF_ORDER);
export type AuditQuery = z.output<typeof auditQuerySchema>;

export const nodeAuditQuerySchema = fields({
  limit: pageFields.limit,
  cursor: optional(
    z.string().regex(/^\d{1,15}\.\d{1,9}(\.[\w-]{1,1000})?$/, 'Is not a cursor. Pass the "next" of the page before.'),
  ),
  ticket: optional(text(200)),
  campaign: optional(name),
  cluster: optional(name).describe('A name or a pattern.'),
  from: optional(instant).describe('Nodes proved at or after this instant. For the others, the submission counts.'),
  to: optional(instant).describe('Nodes proved before this instant.'),
}).refine(isOrdered, OUT_OF_ORDER);
export type NodeAuditQuery = z.output<typeof nodeAuditQuerySchema>;

export const auditedNodeSchema = z.object({
  cluster: clusterRefSchema,
  node: z.string().nullable().describe('Null stands for nodes of the cluster that Drover cannot name.'),
  replacedBy: z.string().nullable().describe('The node that took its place, and so the one that has the change.'),
  from: z.string(),
  to: z.string(),
  status: z
    .enum([...NODE_STATUSES, 'left-out', 'reverted', 'unknown'])
    .describe('Only done means that it has the change.'),
  provedAt: z.string().nullable(),
  upgrade: z.string().nullable().describe('Null where a campaign started none.'),
  submittedBy: actorSchema,
  approvedBy: actorSchema.nullable(),
  detail: z.string().nullable().describe('Why it is not done, or which upgrade it reverts.'),
});
export type AuditedNode = z.infer<typeof auditedNodeSchema>;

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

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
  from: optional(instant).describe('Only events at or after this instant.'),
  to: optional(instant).describe('Only events before this instant.'),
  cluster: optional(name).describe('Only events of the clusters that this name or pattern matches.'),
  actor: optional(name).describe('Only events that the token or person of this name caused.'),
  ticket: optional(text(200)).describe('Only events of work under this ticket.'),
  upgrade: optional(name).describe('Only events of the upgrade with this id.'),
  type: eventType,
  format: optional(z.enum(['json', 'jsonl', 'csv', 'markdown'])).describe(
    '`json` gives a page, and alone heeds `limit` and `cursor`. `jsonl` and `csv` give every match, and `markdown` a report of the one `upgrade`. Without it, `Accept` chooses: `application/x-ndjson`, `text/csv` or `text/markdown`. Default: `json`.',
  ),
}).refine(isOrdered, OUT_OF_ORDER);
export type AuditQuery = z.output<typeof auditQuerySchema>;

export const nodeAuditQuerySchema = fields({
  limit: pageFields.limit,
  cursor: optional(
    z.string().regex(/^\d{1,15}\.\d{1,9}(\.[\w-]{1,1000})?$/, 'Is not a cursor. Pass the "next" of the page before.'),
  ).describe('The `next` of the page before. Follow it after a short page too.'),
  ticket: optional(text(200)).describe('Only nodes of work under this ticket.'),
  campaign: optional(name).describe('Only nodes of this campaign. An unknown name is refused with `UNKNOWN_CAMPAIGN`.'),
  cluster: optional(name).describe('Only nodes of the clusters that this name or pattern matches.'),
  from: optional(instant).describe(
    'Only nodes that were seen to have the change at or after this instant. For a node that does not have it, the submission counts.',
  ),
  to: optional(instant).describe('Only nodes that were seen to have the change before this instant.'),
}).refine(isOrdered, OUT_OF_ORDER);
export type NodeAuditQuery = z.output<typeof nodeAuditQuerySchema>;

export const auditedNodeSchema = z.object({
  cluster: clusterRefSchema.describe('Its cluster: `id`, `name`, `provider` and `connection`.'),
  node: z
    .string()
    .nullable()
    .describe('The name of the node. Null stands for nodes of the cluster that Drover cannot name.'),
  replacedBy: z.string().nullable().describe('The node that took its place, and so the one that has the change.'),
  from: z.string().describe('What it had before.'),
  to: z.string().describe('What it was to get.'),
  status: z
    .enum([...NODE_STATUSES, 'left-out', 'reverted', 'unknown'])
    .describe(
      'Only `done` means that it was seen to have the change. `pending` was not reached, `left-out` is in a cluster that a blocker or a tolerated failure kept out of a campaign, and `reverted` had the change taken back. With `unknown`, Drover cannot tell what it runs, or cannot read the upgrade.',
    ),
  provedAt: z.string().nullable().describe('When it was seen to have the change.'),
  upgrade: z.string().nullable().describe('The id of its upgrade. Null where a campaign started none.'),
  submittedBy: actorSchema.describe('Who submitted the work.'),
  approvedBy: actorSchema.nullable().describe('Who approved the upgrade, or its wave.'),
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

import { z } from 'zod';
import { clusterRefSchema, holdSchema } from './cluster.js';
import { actorSchema, eventType } from './event.js';
import { fields, name, optional, text } from './fields.js';
import { type Intent, intentFields, intentSchema } from './intent.js';
import { pageFields } from './page.js';
import { estimateSchema, sourceChangeSchema } from './plan.js';
import { findingSchema, problemSchema } from './problem.js';
import { COMMANDS, STATUSES } from './status.js';
import { termsSchema } from './terms.js';

export const waitSchema = z.object({ reason: z.string(), message: z.string(), until: z.string().nullable() });
export type Wait = z.infer<typeof waitSchema>;

export const NODE_STATUSES = ['pending', 'draining', 'updating', 'soaking', 'done', 'failed', 'skipped'] as const;

const nodeSchema = z.object({
  name: z.string(),
  kind: z.enum(['node', 'group']),
  pool: z.string().nullable(),
  zone: z.string().nullable(),
  status: z.enum(NODE_STATUSES),
  from: z.string(),
  to: z.string(),
  replacedBy: z.string().nullable(),
  startedAt: z.string().nullable(),
  drainedAt: z.string().nullable(),
  provedAt: z.string().nullable(),
  endedAt: z.string().nullable(),
});
export type UpgradeNode = z.infer<typeof nodeSchema>;

export const actionFields = {
  consequence: z.string(),
  refusal: z.string().optional().describe('Why the caller may not give this command.'),
};
const actionSchema = z.object({ name: z.enum([...COMMANDS, 'revert']), ...actionFields });
export type Action = z.infer<typeof actionSchema>;

export const upgradeSchema = z.object({
  id: z.string(),
  cluster: clusterRefSchema,
  intent: intentSchema,
  summary: z.string().describe('What it does, in a few words.'),
  terms: termsSchema,
  status: z.enum(STATUSES),
  pending: z.enum(['abort', 'pause']).nullable().describe('A command that was accepted and has not taken effect yet.'),
  waitingOn: waitSchema.nullable(),
  problem: problemSchema.nullable(),
  progress: z.object({ done: z.number(), total: z.number() }).describe("Counted in the plan's steps."),
  nodes: z.array(nodeSchema),
  actions: z.array(actionSchema),
  findings: z.array(findingSchema),
  holds: z.array(holdSchema),
  estimate: estimateSchema.nullable(),
  sourceChanges: z.array(sourceChangeSchema),
  campaign: z.string().nullable(),
  campaignRefusal: z.string().optional().describe('Why the caller may not read that campaign. Lists leave it out.'),
  reverts: z.string().nullable().describe('The id of the upgrade that this one undoes.'),
  revertedBy: z.string().nullable().describe('The id of its latest revert that was not aborted.'),
  submittedBy: actorSchema,
  approvedBy: actorSchema.nullable(),
  submittedAt: z.string(),
  endedAt: z.string().nullable(),
});
export type Upgrade = Omit<z.infer<typeof upgradeSchema>, 'intent'> & { intent: Intent };

export const commandBodySchema = fields({ reason: optional(text(2000)) });
export const skipBodySchema = fields({ reason: optional(text(2000)), node: optional(name) });
export const revertBodySchema = fields({
  reason: optional(text(2000)),
  accept: intentFields.accept.describe('Besides the risks that the reverted upgrade accepted.'),
  rollout: intentFields.rollout.describe('The defaults stand for what is left out.'),
});
export type RevertBody = z.output<typeof revertBodySchema>;

export const upgradeQuerySchema = fields({
  ...pageFields,
  cluster: optional(name),
  status: optional(z.enum(STATUSES)),
  ticket: optional(text(200)),
  campaign: optional(name),
});
export type UpgradeQuery = z.output<typeof upgradeQuerySchema>;

export const eventQuerySchema = fields({ ...pageFields, type: eventType });
export type EventQuery = z.output<typeof eventQuerySchema>;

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
  id: z.string().describe('Its id. Routes and commands also take the first 4 or more characters.'),
  cluster: clusterRefSchema.describe('Its cluster: `id`, `name`, `provider` and `connection`.'),
  intent: intentSchema.describe('The Upgrade document that was submitted.'),
  summary: z.string().describe('What it does, in a few words.'),
  terms: termsSchema.describe('What an approver agrees to, as a list of `name` and `value`.'),
  status: z.enum(STATUSES).describe('Where it stands.'),
  pending: z.enum(['abort', 'pause']).nullable().describe('A command that was accepted and has not taken effect yet.'),
  waitingOn: waitSchema
    .nullable()
    .describe(
      "What it waits for, or what a step in flight is watching: a code as `reason`, a `message` and `until`. That is the step's deadline, or the end of the wait, or null if it is not known.",
    ),
  problem: problemSchema.nullable().describe('Why it has halted: `code`, `message` and `hint`.'),
  progress: z
    .object({ done: z.number(), total: z.number() })
    .describe(
      'The steps `done` and in `total`. There is one for each minor of the control plane, and one for each node or node group.',
    ),
  nodes: z.array(nodeSchema).describe('Each node or node group of the plan, with its own `status` and times.'),
  actions: z
    .array(actionSchema)
    .describe(
      'The commands that are allowed now, each with its `consequence`. Any other gets a 409. One that the caller may not give has a `refusal`, which says why.',
    ),
  findings: z.array(findingSchema).describe('The warnings of its plan, and those raised since.'),
  holds: z
    .array(holdSchema)
    .describe('What it has put in place at the provider and not yet removed, such as a paused pool or spare workers.'),
  estimate: estimateSchema
    .nullable()
    .describe(
      'The forecast: the `seconds` of work left, the `start` of the next step, the `end`, and the number of `windows` needed. `start` and `end` are null while they depend on a person.',
    ),
  sourceChanges: z
    .array(sourceChangeSchema)
    .describe(
      'The edits that make your Terraform match. It is empty once a revert has succeeded, and after an abort that changed nothing.',
    ),
  campaign: z.string().nullable().describe('The name of the campaign that started it.'),
  campaignRefusal: z.string().optional().describe('Why the caller may not read that campaign. Lists leave it out.'),
  reverts: z.string().nullable().describe('The id of the upgrade that this one undoes.'),
  revertedBy: z.string().nullable().describe('The id of its latest revert that was not aborted.'),
  submittedBy: actorSchema.describe('Who submitted it.'),
  approvedBy: actorSchema.nullable().describe('Who approved it, or its wave.'),
  submittedAt: z.string().describe('When it was submitted.'),
  endedAt: z.string().nullable().describe('When it ended.'),
});
export type Upgrade = Omit<z.infer<typeof upgradeSchema>, 'intent'> & { intent: Intent };

const reason = optional(text(2000)).describe('Why, for the record.');

export const commandBodySchema = fields({ reason });
export const skipBodySchema = fields({
  reason,
  node: optional(name).describe('The node to leave as it is. Default: the one that failed.'),
});
export const revertBodySchema = fields({
  reason,
  accept: intentFields.accept.describe(
    'Further risks to accept, besides those that the reverted upgrade accepted. `OUTSIDE_WINDOW` and `FROZEN` are not inherited.',
  ),
  rollout: intentFields.rollout.describe(
    'As in an Upgrade. What is left out has its default, not the value of the reverted upgrade.',
  ),
});
export type RevertBody = z.output<typeof revertBodySchema>;

export const upgradeQuerySchema = fields({
  ...pageFields,
  cluster: optional(name).describe('Only upgrades of the clusters that this name or pattern matches.'),
  status: optional(z.enum(STATUSES)).describe('Only upgrades with this status.'),
  ticket: optional(text(200)).describe('Only upgrades with this ticket.'),
  campaign: optional(name).describe('Only the upgrades that this campaign started.'),
});
export type UpgradeQuery = z.output<typeof upgradeQuerySchema>;

export const eventQuerySchema = fields({ ...pageFields, type: eventType });
export type EventQuery = z.output<typeof eventQuerySchema>;

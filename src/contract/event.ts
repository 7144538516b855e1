import { z } from 'zod';
import { optional } from './fields.js';

export const eventType = optional(
  z.string().regex(/^[A-Z][A-Za-z]{0,99}$/, 'Is not a type of event. Write it as in UpgradeApproved.'),
).describe('Only events of this type, such as `UpgradeApproved`.');

export const actorSchema = z.object({
  type: z.string().describe('`token`, `oidc` for a person who signed in, `schedule`, or `system` for Drover itself.'),
  name: z.string().describe("The name of that token, person or schedule. Drover's own is `drover`."),
});
export type Actor = z.infer<typeof actorSchema>;

export const eventSchema = z.object({
  streamId: z
    .string()
    .describe('What the event belongs to: the id of an upgrade, or a kind and a name, as in `campaign:to-1-35`.'),
  sequence: z.number().describe('Its place in the stream: 1, 2, 3 and so on, without gaps.'),
  type: z.string().describe('What happened, such as `UpgradeSubmitted`.'),
  schemaVersion: z
    .number()
    .describe(
      "The version of the stream's format when the event was written. An earlier version has the same shapes, with fewer types and fields.",
    ),
  at: z.string().describe('When it happened, in UTC.'),
  actor: actorSchema.describe('Who caused it.'),
  data: z
    .record(z.string(), z.unknown())
    .describe(
      "The details, which depend on the type. In an upgrade's events, `step` says which step of the plan is meant.",
    ),
  previousHash: z.string().describe('The `hash` of the event before it in the stream. It is empty in the first.'),
  hash: z.string().describe('The SHA-256 of all the other fields, written as canonical JSON.'),
});
export type StoredEvent = z.infer<typeof eventSchema>;

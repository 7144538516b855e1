import { z } from 'zod';
import { optional } from './fields.js';

export const eventType = optional(
  z.string().regex(/^[A-Z][A-Za-z]{0,99}$/, 'Is not a type of event. Write it as in UpgradeApproved.'),
).describe('Only events of this type.');

export const actorSchema = z.object({
  type: z.string().describe('token, oidc, campaign, schedule or system'),
  name: z.string(),
});
export type Actor = z.infer<typeof actorSchema>;

export const eventSchema = z.object({
  streamId: z.string(),
  sequence: z.number(),
  type: z.string(),
  schemaVersion: z.number(),
  at: z.string(),
  actor: actorSchema,
  data: z.record(z.string(), z.unknown()),
  previousHash: z.string(),
  hash: z.string(),
});
export type StoredEvent = z.infer<typeof eventSchema>;

import { z } from 'zod';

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

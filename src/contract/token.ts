import { z } from 'zod';
import { ROLES } from './caller.js';
import { actorSchema } from './event.js';
import { fields, name, optional, timeout } from './fields.js';

export const clusterPatterns = z.array(name).min(1).max(100);

export const tokenRequestSchema = fields({
  name: z
    .string()
    .regex(
      /^[A-Za-z0-9][\w.@-]{0,62}$/,
      'Use up to 63 letters, digits, dots, dashes, underscores and @, beginning with a letter or digit.',
    )
    .describe(
      'The name that the record shows for everything that the token does. Up to 63 letters, digits, `.`, `-`, `_` and `@`. The name of a revoked or expired token can be used again.',
    ),
  role: z.enum(ROLES).describe('What it may do.'),
  clusters: optional(clusterPatterns).describe(
    'Patterns of the clusters that it may see and change. Default: every cluster.',
  ),
  expiresIn: optional(timeout).describe('How long it lasts, such as `90d`. Default: until it is revoked.'),
});
export type TokenRequest = z.output<typeof tokenRequestSchema>;

const grant = { role: z.enum(ROLES), clusters: z.array(z.string()).nullable().describe('Null: all.') };

export const tokenSchema = z.object({
  name: z.string(),
  ...grant,
  status: z.enum(['active', 'expired', 'revoked']),
  createdBy: actorSchema,
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
});
export type Token = z.infer<typeof tokenSchema>;

export const newTokenSchema = tokenSchema.extend({ token: z.string().describe('Shown this once.') });
export type NewToken = z.infer<typeof newTokenSchema>;

export const meSchema = z.object({ ...actorSchema.shape, ...grant });
export type Me = z.infer<typeof meSchema>;

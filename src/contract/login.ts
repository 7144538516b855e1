import { z } from 'zod';

const ssoSchema = z.object({
  issuer: z.string(),
  clientId: z.string(),
  audience: z.string(),
  scopes: z.array(z.string()).optional(),
  prompt: z.string().optional(),
});
export type Sso = z.infer<typeof ssoSchema>;

export const loginOptionsSchema = z.object({ sso: ssoSchema.nullable().describe('Null: oidc.clientId is not set.') });
export type LoginOptions = z.infer<typeof loginOptionsSchema>;

/** What the console and the CLI keep of a single sign-on. The instants are in milliseconds, by their own clock. */
export interface Session {
  /** Kept with the refresh token, so that it goes only to the issuer that gave it. */
  sso: Sso;
  token: string;
  refreshToken?: string;
  /** Without a refresh token there is nothing to do early, so this is `expiresAt`. */
  renewAt: number;
  expiresAt: number;
}

import type { z } from 'zod';
import { connectionsSchema } from '../app/connections.js';
import { oidcSchema } from '../auth/oidc.js';
import { policiesSchema } from '../auth/policies.service.js';
import { checksSchema, silencesSchema } from '../monitoring/config.js';
import { targetsSchema } from '../notifications/targets.js';
import type { Section } from '../platform/config.js';
import { hooksSchema } from '../upgrades/gates/hooks/hook.js';

/** The schema with which each feature reads its section of the config file. */
export const SECTION_SCHEMAS: Record<Section, z.ZodType> = {
  connections: connectionsSchema,
  oidc: oidcSchema,
  policies: policiesSchema,
  checks: checksSchema,
  silences: silencesSchema,
  hooks: hooksSchema,
  notifications: targetsSchema,
};

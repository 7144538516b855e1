import { z } from 'zod';
import { fields, name } from '../../contract/fields.js';
import type { Runtime } from '../../platform/runtime.js';
import type { Provider } from '../port.js';

export const rancherEntrySchema = fields({ name, type: z.literal('rancher') });

/** The connection `rancher` from the environment, and those of the config file. */
export function rancherProviders(_runtime: Runtime, _entries: z.output<typeof rancherEntrySchema>[]): Provider[] {
  return [];
}

import { z } from 'zod';
import type { Runtime } from '../platform/runtime.js';
import { ibmConnectionFromEnv } from '../providers/ibm/connection.js';
import { IbmProvider } from '../providers/ibm/provider.js';
import { RequestBudget } from '../providers/ibm/request-budget.js';
import type { Provider } from '../providers/port.js';
import { rancherEntrySchema, rancherProviders } from '../providers/rancher/connections.js';

/** The one place that knows the providers by name. */
export function createProviders(runtime: Runtime): Provider[] {
  const entries = runtime.config.section('connections', z.array(rancherEntrySchema)) ?? [];
  const ibm = ibmConnectionFromEnv(runtime.settings.env);
  return [
    ...(ibm ? [new IbmProvider(ibm, new RequestBudget(runtime.clock), runtime)] : []),
    ...rancherProviders(runtime, entries),
  ];
}

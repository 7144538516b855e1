import { z } from 'zod';
import { shown } from '../contract/fields.js';
import type { Runtime } from '../platform/runtime.js';
import { badSetting } from '../platform/settings.js';
import { ibmConnections, ibmEntrySchema } from '../providers/ibm/client/connection.js';
import { IbmProvider } from '../providers/ibm/provider.js';
import { RequestBudget } from '../providers/ibm/client/request-budget.js';
import type { Provider } from '../providers/port/index.js';
import { rancherEntrySchema, rancherProviders } from '../providers/rancher/connections.js';

const entrySchema = z.discriminatedUnion('type', [ibmEntrySchema, rancherEntrySchema], {
  error: (issue) => (issue.code === 'invalid_union' ? 'Must be ibm or rancher.' : undefined),
});

export const connectionsSchema = z
  .array(entrySchema)
  .describe(
    'A connection is one credential for one IBM Cloud account or Rancher server. These come in addition to the connections `ibm` and `rancher`, which environment variables make. Where two connections have a cluster of the same name, write it as `connection:name`.',
  );

function checkNames(providers: Provider[]): void {
  const names = providers.map(({ connection }) => connection);
  for (const [index, name] of names.entries()) {
    const subject = `The connection name ${shown(name)}`;
    if (name.includes(':')) throw badSetting(subject, 'holds a colon, which separates a connection from a cluster');
    if (names.indexOf(name) !== index)
      throw badSetting(
        subject,
        'is used twice. Rename one; "ibm" and "rancher" are taken when their variables are set',
      );
  }
}

/** The one place that knows the providers by name. */
export function createProviders(runtime: Runtime): Provider[] {
  const { config, settings } = runtime;
  const entries = config.section('connections', connectionsSchema) ?? [];
  const ibmEntries = entries.filter((entry) => entry.type === 'ibm');
  const rancherEntries = entries.filter((entry) => entry.type === 'rancher');
  // IBM counts requests by source address, whichever account they are for.
  const budget = new RequestBudget(runtime);
  const providers = [
    ...ibmConnections(settings.env, config, ibmEntries).map((one) => new IbmProvider(one, budget, runtime)),
    ...rancherProviders(runtime, rancherEntries),
  ];
  checkNames(providers);
  return providers;
}

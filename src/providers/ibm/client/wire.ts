// The fields of IBM's answers that Drover reads. Empty values come as "" or null.
import { z } from 'zod';
import { count, flag, number, text, textMap, wire } from '../../../platform/wire.js';

const id = text.min(1);
const masterFields = { masterState: text, masterStatus: text, masterHealth: text, masterStatusModifiedDate: text };
const endpointFields = { publicServiceEndpointEnabled: flag, privateServiceEndpointURL: text };

export type ListSchema<Item> = z.ZodType<Item[] | null>;

export const clusterSchema = wire(
  {
    ...masterFields,
    ...endpointFields,
    provider: text,
    type: text,
    state: text,
    resourceGroup: text,
    workerCount: count,
    masterKubeVersion: text,
    versionEOS: text,
    supportedOperatingSystems: z.array(text),
    lifecycle: wire(masterFields),
    serviceEndpoints: wire(endpointFields),
    virtualPrivateEndpointURL: text,
    caCertRotationStatus: wire({ status: text }),
  },
  { id, name: text },
);
export type WireCluster = z.infer<typeof clusterSchema>;
export const clustersSchema = z.array(clusterSchema).nullable();

const workerSchema = wire(
  {
    flavor: text,
    location: text,
    poolID: text,
    poolName: text,
    health: wire({ state: text, message: text }),
    kubeVersion: wire({ actual: text, desired: text, target: text }),
    lifecycle: wire({
      actualState: text,
      desiredState: text,
      pendingOperation: text,
      message: text,
      actualOperatingSystem: text,
      desiredOperatingSystem: text,
    }),
    networkInterfaces: z.array(wire({ ipAddress: text, primary: flag })),
    networkInformation: wire({ privateIP: text }),
  },
  { id },
);
export type WireWorker = z.infer<typeof workerSchema>;
export const workersSchema = z.array(workerSchema).nullable();

const poolSchema = wire(
  {
    /** IBM counts the workers for each zone, not for the whole pool. */
    workerCount: count,
    flavor: text,
    autoscaleEnabled: flag,
    operatingSystem: text,
    labels: textMap,
    /** Each taint's key maps to `value:effect`. */
    taints: textMap,
    zones: z.array(wire({ workerCount: count, autobalanceEnabled: flag }, { id: text })),
  },
  { id, poolName: text },
);
export type WirePool = z.infer<typeof poolSchema>;
export const poolsSchema = z.array(poolSchema).nullable();

const addonSchema = wire({ version: text, supportedKubeRange: text, supportedOCPRange: text }, { name: text });
export type WireAddon = z.infer<typeof addonSchema>;
export const addonsSchema = z.array(addonSchema).nullable();

const offers = z.array(wire({ end_of_service: text }, { major: number, minor: number, patch: number }));

/** Without any offer every worker would look up to date. */
export const versionsSchema = wire({ kubernetes: offers, openshift: offers }).refine(
  ({ kubernetes = [], openshift = [] }) => kubernetes.length + openshift.length > 0,
  'it offers no version',
);
export type WireVersions = z.infer<typeof versionsSchema>;

/** An error is read as far as it makes sense, since its status has already said what matters. */
export const remark = text.optional().catch(undefined);
const errorFields = { code: remark, description: remark };

export const errorSchema = z
  .object({
    ...errorFields,
    items: z.array(z.object(errorFields)).optional().catch(undefined),
    /** GraphQL reports its failures here, with status 200. */
    errors: z
      .array(z.object({ message: remark }).catch({}))
      .optional()
      .catch(undefined),
  })
  .catch({});

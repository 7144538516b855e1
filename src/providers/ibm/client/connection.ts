import { z } from 'zod';
import { fields, name, optional, text } from '../../../contract/fields.js';
import { type Config, secretRefSchema } from '../../../platform/config.js';
import { keepSecret } from '../../../platform/secrets.js';
import { endpointSetting, type Env, variable } from '../../../platform/settings.js';
import type { VariableName } from '../../../platform/variables.js';

const KEY_VARIABLES = ['IBMCLOUD_API_KEY', 'IC_API_KEY'] as const;

export const ibmEntrySchema = fields({
  name: name.describe('The name of the connection. It is unique, and holds no colon.'),
  type: z.literal('ibm'),
  apiKey: optional(secretRefSchema).describe(
    'An IBM Cloud API key, read at start-up. If it names the variable that would make the connection `ibm`, that connection is left out.',
  ),
  trustedProfile: optional(
    fields({
      id: name.describe('The id of the profile.'),
      tokenFile: optional(text(4096)).describe(
        "The file of the service-account token, read at each exchange. It does not go with `apiKey`. Without it Drover tries `/var/run/secrets/tokens/vault-token`, then `sa-token` beside it, then Code Engine's file.",
      ),
    }),
  ).describe(
    "An IAM trusted profile to act as. With `apiKey`, the key assumes the profile. Without, the pod's service-account token is exchanged for it.",
  ),
  url: optional(text(2000)).describe(
    "The API of IBM Cloud Kubernetes Service. On IBM's private network it is `https://private.REGION.containers.cloud.ibm.com/global`. Default: `IBMCLOUD_CS_API_ENDPOINT`.",
  ),
  iamUrl: optional(text(2000)).describe(
    "The API of IAM. On IBM's private network it is `https://private.iam.cloud.ibm.com`. Default: `IBMCLOUD_IAM_API_ENDPOINT`.",
  ),
  endpointType: optional(z.enum(['public', 'private', 'vpe'])).describe(
    "How each cluster's Kubernetes API is reached. `public` is the address in IBM's kubeconfig, `private` the private service endpoint, and `vpe` the VPE gateway, which only newer VPC clusters have. Where the kubeconfig holds no CA, as on OpenShift, Drover fetches the cluster's from IBM. Default: `public`.",
  ),
  access: optional(z.enum(['read-only', 'read-write'])).describe(
    'With `read-only`, clusters are listed and planned, and no upgrade starts. Default: `read-write`.',
  ),
})
  .refine(({ apiKey, trustedProfile }) => apiKey ?? trustedProfile, {
    path: ['apiKey'],
    error: 'Give apiKey, trustedProfile or both.',
  })
  .refine(({ apiKey, trustedProfile }) => !apiKey || !trustedProfile?.tokenFile, {
    path: ['trustedProfile', 'tokenFile'],
    error: 'With apiKey the key assumes the profile, and no token file is read. Remove one of them.',
  })
  .describe('An IBM Cloud account. Give `apiKey`, `trustedProfile` or both.');
type IbmEntry = z.output<typeof ibmEntrySchema>;

export interface IbmConnection extends Pick<IbmEntry, 'name' | 'trustedProfile' | 'endpointType'> {
  apiKey: string | undefined;
  /** Error messages use this to say where the user gave the key. */
  keySource: string;
  apiUrl: string;
  iamUrl: string;
  readOnly: boolean;
}

function endpoints(env: Env, entry?: IbmEntry): Pick<IbmConnection, 'apiUrl' | 'iamUrl'> {
  const pick = (field: 'url' | 'iamUrl', setting: VariableName, standard: string): string =>
    entry?.[field]
      ? endpointSetting(`The ${field} of connection "${entry.name}"`, entry[field])
      : endpointSetting(setting, variable(env, setting) ?? standard);
  return {
    apiUrl: pick('url', 'IBMCLOUD_CS_API_ENDPOINT', 'https://containers.cloud.ibm.com/global'),
    iamUrl: pick('iamUrl', 'IBMCLOUD_IAM_API_ENDPOINT', 'https://iam.cloud.ibm.com'),
  };
}

/** Builds the connection `ibm` from the variables that IBM's own tools read. */
function fromEnv(env: Env, entries: IbmEntry[]): IbmConnection[] {
  const keySource = KEY_VARIABLES.find((known) => variable(env, known));
  const profile = variable(env, 'IBMCLOUD_IAM_PROFILE_ID') ?? variable(env, 'IC_IAM_PROFILE_ID');
  // A second connection on an entry's key would undo that entry's `access: read-only`.
  const taken = entries.some(({ apiKey }) => apiKey && 'env' in apiKey && apiKey.env === keySource);
  if (taken || (!keySource && !profile)) return [];
  return [
    {
      name: 'ibm',
      apiKey: keepSecret(keySource && variable(env, keySource)),
      keySource: keySource ?? '',
      trustedProfile: profile ? { id: profile } : undefined,
      readOnly: false,
      ...endpoints(env),
    },
  ];
}

export function ibmConnections(env: Env, config: Config, entries: IbmEntry[]): IbmConnection[] {
  const fromEntry = (entry: IbmEntry): IbmConnection => ({
    name: entry.name,
    apiKey: entry.apiKey && config.secret(`the apiKey of connection "${entry.name}"`, entry.apiKey),
    keySource: Object.values(entry.apiKey ?? {}).join(),
    trustedProfile: entry.trustedProfile,
    endpointType: entry.endpointType,
    readOnly: entry.access === 'read-only',
    ...endpoints(env, entry),
  });
  return [...fromEnv(env, entries), ...entries.map(fromEntry)];
}

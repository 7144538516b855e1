import { z } from 'zod';
import { fields, name, optional, text } from '../../../contract/fields.js';
import { type Config, secretRefSchema } from '../../../platform/config.js';
import { keepSecret } from '../../../platform/secrets.js';
import { endpointSetting, type Env, variable } from '../../../platform/settings.js';

const KEY_VARIABLES = ['IBMCLOUD_API_KEY', 'IC_API_KEY'];

export const ibmEntrySchema = fields({
  name,
  type: z.literal('ibm'),
  apiKey: optional(secretRefSchema),
  trustedProfile: optional(fields({ id: name, tokenFile: optional(text(4096)) })),
  url: optional(text(2000)),
  iamUrl: optional(text(2000)),
  endpointType: optional(z.enum(['public', 'private', 'vpe'])),
  access: optional(z.enum(['read-only', 'read-write'])),
})
  .refine(({ apiKey, trustedProfile }) => apiKey ?? trustedProfile, {
    path: ['apiKey'],
    error: 'Give apiKey, trustedProfile or both.',
  })
  .refine(({ apiKey, trustedProfile }) => !apiKey || !trustedProfile?.tokenFile, {
    path: ['trustedProfile', 'tokenFile'],
    error: 'With apiKey the key assumes the profile, and no token file is read. Remove one of them.',
  });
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
  const pick = (field: 'url' | 'iamUrl', setting: string, standard: string): string =>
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

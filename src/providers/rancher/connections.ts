import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf } from '../../contract/errors.js';
import { fields, name, optional, text } from '../../contract/fields.js';
import { type Config, secretRefSchema } from '../../platform/config.js';
import type { Runtime } from '../../platform/runtime.js';
import { keepSecret } from '../../platform/secrets.js';
import { badSetting, endpointSetting, type Env, variable } from '../../platform/settings.js';
import type { Provider } from '../port/index.js';
import type { RancherConnection } from './client/api.js';
import { RancherProvider } from './provider.js';

export const rancherEntrySchema = fields({
  name: name.describe('The name of the connection. It is unique, and holds no colon.'),
  type: z.literal('rancher'),
  url: text(2048).describe('The address of the server: https, or http on loopback. A path such as `/v3` is ignored.'),
  token: secretRefSchema.describe(
    'A Rancher API key with no scope, in the form `token-abc12:secret`. An entry named `rancher` with `{ env: RANCHER_TOKEN_KEY }` takes the place of the connection that the variables would make.',
  ),
  caCerts: optional(secretRefSchema).describe(
    'The PEM certificate of a private CA, root or intermediate. Default: the public CAs.',
  ),
  access: optional(z.enum(['read-write', 'read-only'])).describe(
    'With `read-only`, clusters are listed and planned, and no upgrade starts. Default: `read-write`.',
  ),
}).describe('A Rancher server.');
type Entry = z.output<typeof rancherEntrySchema>;

const PEM = '-----BEGIN CERTIFICATE-----';

/** Terraform ignores the path, so values that end in /v3 or /dashboard are common. */
const originOf = (setting: string, url: string): string => new URL(endpointSetting(setting, url)).origin;

function certificates(setting: string, value: string): string {
  if (value.includes(PEM)) return value;
  let content: string;
  try {
    content = readFileSync(value, 'utf8');
  } catch (error) {
    const cause = z.object({ code: z.string() }).safeParse(error).data?.code ?? messageOf(error);
    throw badSetting(setting, `is neither PEM certificates nor a file that can be read (${cause})`);
  }
  if (!content.includes(PEM)) throw badSetting(setting, 'names a file that holds no PEM certificate');
  return content;
}

/** An error may repeat only the half after the colon, so that half is redacted too. */
function checkedToken(setting: string, token: string): string {
  if (!/^[\x21-\x7e]+$/.test(token)) throw badSetting(setting, 'holds a space or a character that no token has');
  keepSecret(token.split(':')[1]);
  return keepSecret(token);
}

function tokenFromEnv(env: Env): string | undefined {
  const whole = variable(env, 'RANCHER_TOKEN_KEY');
  if (whole) return checkedToken('RANCHER_TOKEN_KEY', whole);
  const [access, secret] = [variable(env, 'RANCHER_ACCESS_KEY'), variable(env, 'RANCHER_SECRET_KEY')];
  if (access && secret) return checkedToken('RANCHER_ACCESS_KEY or RANCHER_SECRET_KEY', `${access}:${secret}`);
  if (access) throw badSetting('RANCHER_ACCESS_KEY', 'is set, but RANCHER_SECRET_KEY is not');
  if (secret) throw badSetting('RANCHER_SECRET_KEY', 'is set, but RANCHER_ACCESS_KEY is not');
  return undefined;
}

function fromEnv(env: Env): RancherConnection[] {
  const url = variable(env, 'RANCHER_URL');
  // A token alone may be there for an entry of the config file.
  if (!url) return [];
  const token = tokenFromEnv(env);
  if (!token)
    throw badSetting('RANCHER_URL', 'needs RANCHER_TOKEN_KEY, or RANCHER_ACCESS_KEY and RANCHER_SECRET_KEY, beside it');
  const ca = variable(env, 'RANCHER_CA_CERTS');
  return [
    {
      name: 'rancher',
      url: originOf('RANCHER_URL', url),
      token,
      ca: ca && certificates('RANCHER_CA_CERTS', ca),
      readOnly: false,
    },
  ];
}

function fromEntry({ name, url, token, caCerts, access }: Entry, config: Config): RancherConnection {
  const field = (key: string): string => `connections: ${name}: ${key}`;
  return {
    name,
    url: originOf(field('url'), url),
    token: checkedToken(field('token'), config.secret(field('token'), token)),
    ca: caCerts && certificates(field('caCerts'), config.secret(field('caCerts'), caCerts)),
    readOnly: access === 'read-only',
  };
}

/** The connection `rancher` from the environment, and those of the config file. */
export function rancherProviders(runtime: Runtime, entries: Entry[]): Provider[] {
  // An entry may take over the variables' connection, as to make it read-only, but not with another key by mistake.
  const takenOver = entries.some(
    ({ name, token }) => name === 'rancher' && 'env' in token && token.env === 'RANCHER_TOKEN_KEY',
  );
  return [
    ...(takenOver ? [] : fromEnv(runtime.settings.env)),
    ...entries.map((entry) => fromEntry(entry, runtime.config)),
  ].map((connection) => new RancherProvider(connection, runtime));
}

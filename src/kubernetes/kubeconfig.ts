import { parse } from 'yaml';
import { z } from 'zod';
import { parseJson } from '../platform/json.js';
import { keepSecret } from '../platform/secrets.js';
import { unsafeUrl } from '../platform/transport.js';
import { text, wire } from '../platform/wire.js';
import { type KubernetesAccess, KubernetesError } from './client.js';

const kubeconfigSchema = wire({
  'current-context': text,
  contexts: z.array(wire({ name: text, context: wire({ cluster: text, user: text }) })),
  clusters: z.array(
    wire({ name: text, cluster: wire({ server: text, 'certificate-authority-data': text, 'tls-server-name': text }) }),
  ),
  users: z.array(
    wire({ name: text, user: wire({ token: text, 'client-certificate-data': text, 'client-key-data': text }) }),
  ),
});

const decode = (base64: string | undefined): string | undefined =>
  base64 ? Buffer.from(base64, 'base64').toString() : undefined;
const trimmed = (url: string): string => url.replace(/\/+$/, '');
const named = <Entry extends { name?: string }>(
  entries: Entry[] | undefined,
  name: string | undefined,
): Entry | undefined => entries?.find((entry) => entry.name === name) ?? entries?.[0];

function read(source: string): z.infer<typeof kubeconfigSchema> {
  try {
    return kubeconfigSchema.parse(parseJson(source) ?? parse(source, { logLevel: 'silent' }) ?? {});
  } catch {
    // The parser's message would quote the credentials.
    throw new KubernetesError('the kubeconfig cannot be read');
  }
}

/** Uses only inline credentials: a kubeconfig from outside must not name files to read or programs to run. */
export function accessFromKubeconfig(source: string, choose = (server: string): string => server): KubernetesAccess {
  const config = read(source);
  const context = named(config.contexts, config['current-context'])?.context;
  const cluster = named(config.clusters, context?.cluster)?.cluster;
  const user = named(config.users, context?.user)?.user;
  if (!cluster?.server) throw new KubernetesError('the kubeconfig names no server');
  const server = choose(trimmed(cluster.server));
  const fault = unsafeUrl(server);
  if (fault) throw new KubernetesError(`the server in the kubeconfig ${fault}`);
  return {
    server: trimmed(server),
    token: keepSecret(user?.token, 'passing'),
    tls: {
      ca: decode(cluster['certificate-authority-data']),
      cert: decode(user?.['client-certificate-data']),
      key: decode(user?.['client-key-data']),
      serverName: cluster['tls-server-name'],
    },
  };
}

import { parseDuration } from '../../contract/duration.js';
import type { Config } from '../../platform/config.js';
import { privateCa } from '../../platform/private-ca.js';
import { keepSecret } from '../../platform/secrets.js';
import { badSetting, endpointSetting, type Env, variable } from '../../platform/settings.js';
import type { Tls } from '../../platform/transport.js';
import { type IbmConnection, ibmConnections } from '../../providers/ibm/client/connection.js';

const DAY_MS = 86_400_000;
const HMAC = ['COS_HMAC_ACCESS_KEY_ID', 'COS_HMAC_SECRET_ACCESS_KEY'] as const;

export interface ArchiveSettings {
  bucket: string;
  endpoint: string;
  tls: Tls | undefined;
  credentials: { accessKeyId: string; secretAccessKey: string } | IbmConnection;
  /** Undefined leaves it to the bucket's default. */
  retentionMs: number | undefined;
}

function credentials(env: Env, config: Config): ArchiveSettings['credentials'] {
  const [accessKeyId, secretAccessKey] = HMAC.map((name) => keepSecret(variable(env, name)));
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey };
  if (accessKeyId ?? secretAccessKey) throw badSetting(HMAC.join(' and '), 'must be set together');
  const [connection] = ibmConnections(env, config, []);
  if (!connection) throw badSetting('DROVER_ARCHIVE_BUCKET', `needs ${HMAC.join(' and ')}, or IBMCLOUD_API_KEY`);
  return connection;
}

function retention(env: Env): number | undefined {
  const value = variable(env, 'DROVER_ARCHIVE_RETENTION');
  if (value === undefined) return undefined;
  const ms = parseDuration(value) ?? 0;
  if (ms >= DAY_MS && ms <= 36_500 * DAY_MS) return ms;
  throw badSetting('DROVER_ARCHIVE_RETENTION', `is "${value}", but must be a duration from 1d to 36500d`);
}

export function archiveSettings(env: Env, config: Config): ArchiveSettings | undefined {
  const [bucket, endpoint] = [variable(env, 'DROVER_ARCHIVE_BUCKET'), variable(env, 'DROVER_ARCHIVE_ENDPOINT')];
  if (!bucket && !endpoint) return undefined;
  if (!bucket || !endpoint)
    throw badSetting('DROVER_ARCHIVE_BUCKET and DROVER_ARCHIVE_ENDPOINT', 'must be set together');
  if (!/^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/.test(bucket)) {
    throw badSetting(
      'DROVER_ARCHIVE_BUCKET',
      "must be a bucket's name: 3 to 63 small letters, digits, dots and dashes",
    );
  }
  // IBM's console shows endpoints without a scheme.
  const url = endpoint.includes('://') ? endpoint : `https://${endpoint}`;
  const caFile = variable(env, 'DROVER_ARCHIVE_CA_FILE');
  return {
    bucket,
    endpoint: endpointSetting('DROVER_ARCHIVE_ENDPOINT', url),
    tls: privateCa(config, 'DROVER_ARCHIVE_CA_FILE', caFile ? { file: caFile } : undefined),
    credentials: credentials(env, config),
    retentionMs: retention(env),
  };
}

import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { resolve } from 'node:path';
import { parseDuration } from '../contract/duration.js';
import { DroverError } from '../contract/errors.js';
import { DEFAULT_PORT, defaultDataDir } from './local-files.js';
import { LOG_LEVELS } from './log.js';
import { keepSecret } from './secrets.js';
import { unsafeUrl } from './transport.js';
import type { VariableName } from './variables.js';

export type Env = Record<string, string | undefined>;

export interface ServeFlags {
  role?: string;
  host?: string;
  port?: string;
  dataDir?: string;
  config?: string;
}

export interface Settings {
  role: 'all' | 'api' | 'worker';
  host: string;
  /** A worker listens, for probes and metrics, only when it is given one. */
  port: number | undefined;
  tls: { cert: string; key: string } | undefined;
  /** Where people open the console, for the links in notifications. */
  consoleUrl: string | undefined;
  dataDir: string;
  configFile: string | undefined;
  databaseUrl: string | undefined;
  redisUrl: string | undefined;
  adminToken: string | undefined;
  pollIntervalMs: number | undefined;
  logLevel: (typeof LOG_LEVELS)[number];
  /** For the features that read their own variables. */
  env: Env;
}

export const badSetting = (name: string, fault: string): DroverError =>
  new DroverError('invalid', 'BAD_SETTING', `${name} ${fault}.`);

/** A variable's value without stray white space. Empty reads as unset. */
export const variable = (env: Env, name: VariableName | Lowercase<VariableName>): string | undefined =>
  env[name]?.trim() || undefined;

/** A URL that credentials will be sent to, without a trailing slash. */
export function endpointSetting(name: string, value: string): string {
  const fault = unsafeUrl(value);
  if (fault) throw badSetting(name, fault);
  return value.replace(/\/+$/, '');
}

function oneOf<Choice extends string>(name: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === value);
  if (!choice) throw badSetting(name, `is "${value}", but must be one of ${choices.join(', ')}`);
  return choice;
}

export function portSetting(value: string): number {
  if (!/^\d{1,5}$/.test(value) || Number(value) > 65_535)
    throw badSetting('--port', `is "${value}", but must be a number up to 65535`);
  return Number(value);
}

function serverUrl(env: Env, name: VariableName, schemes: string[]): string | undefined {
  const value = variable(env, name);
  if (value === undefined) return undefined;
  if (!URL.canParse(value) || !schemes.includes(new URL(value).protocol)) {
    throw badSetting(name, `must be a URL such as ${schemes[0]}//user:password@host`);
  }
  const { password } = new URL(value);
  // A password that is also an everyday word, as on a laptop, would blank that word everywhere.
  keepSecret(password.length >= 12 ? password : password && `:${password}@`);
  return value;
}

function pollInterval(env: Env): number | undefined {
  const value = variable(env, 'DROVER_POLL_INTERVAL');
  if (value === undefined) return undefined;
  const ms = parseDuration(value);
  if (!ms) throw badSetting('DROVER_POLL_INTERVAL', `is "${value}", but must be a duration such as 500ms or 10s`);
  return ms;
}

function consoleUrl(env: Env): string | undefined {
  const value = variable(env, 'DROVER_CONSOLE_URL');
  if (value === undefined) return undefined;
  const url = URL.parse(value);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.href !== url.origin + url.pathname)
    throw badSetting(
      'DROVER_CONSOLE_URL',
      'must be a URL such as https://drover.example.com, with no password or query',
    );
  return url.href.replace(/\/+$/, '');
}

function serverTls(env: Env): Settings['tls'] {
  const [certFile, keyFile] = [variable(env, 'DROVER_TLS_CERT'), variable(env, 'DROVER_TLS_KEY')];
  if (!certFile && !keyFile) return undefined;
  const names = 'DROVER_TLS_CERT and DROVER_TLS_KEY';
  if (!certFile || !keyFile) throw badSetting(names, 'must be set together');
  try {
    const tls = { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
    createSecureContext(tls);
    return tls;
  } catch (error) {
    // The full message would repeat the value, which may be the key itself.
    throw badSetting(
      names,
      `must name a PEM certificate file and its key file (${(error as NodeJS.ErrnoException).code})`,
    );
  }
}

export function readSettings(env: Env, flags: ServeFlags): Settings {
  const settings: Settings = {
    role: oneOf('--role', flags.role ?? 'all', ['all', 'api', 'worker']),
    host: flags.host ?? '127.0.0.1',
    port: flags.port !== undefined ? portSetting(flags.port) : flags.role === 'worker' ? undefined : DEFAULT_PORT,
    tls: serverTls(env),
    consoleUrl: consoleUrl(env),
    dataDir: resolve(flags.dataDir ?? defaultDataDir(env)),
    configFile: flags.config,
    databaseUrl: serverUrl(env, 'DATABASE_URL', ['postgresql:', 'postgres:']),
    redisUrl: serverUrl(env, 'REDIS_URL', ['redis:', 'rediss:']),
    adminToken: keepSecret(variable(env, 'DROVER_ADMIN_TOKEN')),
    pollIntervalMs: pollInterval(env),
    logLevel: oneOf('DROVER_LOG_LEVEL', variable(env, 'DROVER_LOG_LEVEL') ?? 'info', LOG_LEVELS),
    env,
  };
  if (settings.role !== 'all' && !settings.databaseUrl) {
    throw badSetting(
      'DATABASE_URL',
      `is needed with --role ${settings.role}, since the embedded database serves one process`,
    );
  }
  if (settings.adminToken && !/^[\x21-\x7e]+$/.test(settings.adminToken)) {
    throw badSetting('DROVER_ADMIN_TOKEN', 'must be printable ASCII without spaces, since it travels in a header');
  }
  return settings;
}

import { X509Certificate } from 'node:crypto';
import type { Config, SecretRef } from './config.js';
import { badSetting } from './settings.js';
import type { Tls } from './transport.js';

/** Reads the `caCerts` of an endpoint. Keep the result, because the transport pools its connections by it. */
export function privateCa(config: Config, field: string, ref: SecretRef | undefined): Tls | undefined {
  if (!ref) return undefined;
  const ca = config.secret(field, ref);
  try {
    new X509Certificate(ca);
  } catch {
    throw badSetting(field, 'holds no PEM certificate');
  }
  return { ca };
}

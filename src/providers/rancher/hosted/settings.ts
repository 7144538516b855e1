import { hash } from 'node:crypto';
import { canonicalJson } from '../../../platform/json.js';
import { compareVersions } from '../../kit/versions.js';
import { type HostedSnapshot, sameValue } from './snapshot.js';
import { CLOUDS } from './wire.js';

/** A field of the config besides the list of groups, and the digest of the cloud's value that goes into it. */
export interface SettingCopy {
  key: string;
  digest: string;
}

const digestOf = (value: unknown): string => hash('sha256', canonicalJson(value ?? null)).slice(0, 16);

const isMap = (value: unknown): value is object => typeof value === 'object' && !!value && !Array.isArray(value);

/** Whether Rancher manages this field, and the cloud shows another value for it. */
export function hasDrifted({ cloud, config, upstream }: HostedSnapshot, key: string): boolean {
  if (key === CLOUDS[cloud].list || config[key] == null || upstream?.[key] === undefined) return false;
  return !sameValue(config[key], upstream[key]);
}

/** The merge patch that gives a field the cloud's value. It has to name each key that a map loses. */
export function cloudValueOf({ config, upstream }: HostedSnapshot, key: string): unknown {
  const [wanted, actual] = [config[key], upstream?.[key]];
  if (!isMap(wanted) || !isMap(actual)) return actual;
  return { ...Object.fromEntries(Object.keys(wanted).map((name) => [name, null])), ...actual };
}

/**
 * While the operator works, Rancher stops copying the cloud's settings into the config, and afterwards it undoes whatever
 * differs. This finds one such setting, leaving out what a person has changed through Rancher meanwhile.
 */
export function driftedSetting(snapshot: HostedSnapshot, copied: SettingCopy[]): SettingCopy | undefined {
  const { config, applied, upstream, operator } = snapshot;
  if (operator === 'idle' || operator === 'cloud-unread') return undefined;
  const isUntouched = (key: string): boolean =>
    sameValue(config[key], applied?.[key]) ||
    copied.some((copy) => copy.key === key && copy.digest === digestOf(config[key]));
  // An older version in the cloud is an upgrade that has yet to begin.
  const isPending = (key: string): boolean =>
    key === 'kubernetesVersion' &&
    compareVersions(upstream?.kubernetesVersion ?? '', config.kubernetesVersion ?? '') <= 0;
  const key = Object.keys(config).find((one) => hasDrifted(snapshot, one) && isUntouched(one) && !isPending(one));
  return key === undefined ? undefined : { key, digest: digestOf(upstream?.[key]) };
}

import type { HttpAnswer } from '../../../platform/transport.js';
import { json } from '../../world.js';

export const AGENT_ARGS = [
  'kubelet-arg',
  'kube-proxy-arg',
  'cloud-provider-name',
  'cloud-provider-config',
  'profile',
  'protect-kernel-defaults',
  'kubelet-path',
  'selinux',
];
export const SERVER_ARGS = ['cni', 'disable', 'kube-apiserver-arg', 'kube-controller-manager-arg', 'tls-san'];

const PATCHES = ['1.33.11', '1.33.12', '1.34.7', '1.34.8', '1.35.4', '1.35.5', '1.36.1'];

/** The oldest release comes first. */
export const builtInReleases = (): string[] => PATCHES.flatMap((patch) => [`v${patch}+rke2r1`, `v${patch}+k3s1`]);

const described = (keys: string[]): object =>
  Object.fromEntries(keys.map((key) => [key, { type: key.endsWith('-arg') ? 'array' : 'string' }]));

export function serveReleases(releases: string[], path: string): HttpAnswer | undefined {
  const [, distribution, list] = /^\/v1-(rke2|k3s)-release\/(releases|channels)$/.exec(path) ?? [];
  if (!distribution) return undefined;
  const versions = releases.filter((version) => version.includes(`+${distribution}`));
  const args = { agentArgs: described(AGENT_ARGS), serverArgs: described(SERVER_ARGS) };
  const data =
    list === 'channels'
      ? [{ id: 'default', latest: versions.at(-1) }]
      : versions.map((version) => ({ id: version, version, ...args }));
  return json(200, { type: 'collection', data });
}

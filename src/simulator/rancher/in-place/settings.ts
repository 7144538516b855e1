import type { Taint } from '../../../kubernetes/objects.js';
import { parseJson } from '../../../platform/json.js';
import { matchesSelector } from './selector.js';
import { type ControlPlaneSpec, hasRole, type MachineObject, type Strings } from '../objects.js';
import { KUBELET_FLAG_NAMES } from './kubelet-flag-names.js';
import type { PlannerSwitches } from './switches.js';
import { AGENT_ARGS, SERVER_ARGS } from './releases.js';

/** Rancher's plan gives these settings to one machine, and any change restarts its service. */
export interface Settings {
  version: string;
  server: boolean;
  config: Record<string, string | boolean | unknown[]>;
  labels: Strings;
  taints: Taint[];
}

const LAST_MINORS = new Map(
  KUBELET_FLAG_NAMES.trim()
    .split(/\s+/)
    .map((entry) => entry.split(':'))
    .map(([name, last]) => [name, Number(last ?? Infinity)]),
);

const isKept = (value: unknown): value is Settings['config'][string] =>
  Array.isArray(value) ? value.length > 0 : typeof value === 'boolean' || (typeof value === 'string' && value !== '');

function roleTaints(machine: MachineObject): Taint[] {
  if (hasRole(machine, 'worker')) return [];
  return hasRole(machine, 'control-plane')
    ? [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }]
    : [{ key: 'node-role.kubernetes.io/etcd', effect: 'NoExecute' }];
}

/** A later entry replaces a key whole, and a key that the release does not know is dropped without a word. */
export function settingsOf(spec: ControlPlaneSpec, machine: MachineObject): Settings {
  const { labels = {}, annotations = {} } = machine.metadata;
  const server = hasRole(machine, 'etcd') || hasRole(machine, 'control-plane');
  const merged = { ...spec.machineGlobalConfig };
  for (const { machineLabelSelector, config } of spec.machineSelectorConfig ?? [])
    if (matchesSelector(machineLabelSelector ?? {}, labels)) Object.assign(merged, config);
  const config: Settings['config'] = {};
  for (const key of server ? [...AGENT_ARGS, ...SERVER_ARGS] : AGENT_ARGS)
    if (isKept(merged[key])) config[key] = merged[key];
  return {
    version: spec.kubernetesVersion,
    server,
    config,
    labels: (parseJson(annotations['rke.cattle.io/labels'] ?? '{}') ?? {}) as Strings,
    taints: [...((parseJson(annotations['rke.cattle.io/taints'] ?? '[]') ?? []) as Taint[]), ...roleTaints(machine)],
  };
}

/** A plain string is one argument. */
export const kubeletArgsOf = ({ config }: Settings): string[] => [config['kubelet-arg'] ?? []].flat().map(String);

export function stopsKubelet(node: string, settings: Settings, { fatalFlags, onlyFlags }: PlannerSwitches): boolean {
  const minor = Number(settings.version.split('.')[1]);
  return kubeletArgsOf(settings).some((item) => {
    const [name = ''] = item.replace(/^--/, '').replaceAll('_', '-').split('=');
    return (
      fatalFlags.has(item) || onlyFlags?.get(node)?.includes(item) === false || (LAST_MINORS.get(name) ?? 0) < minor
    );
  });
}

export function nodeArgsAnnotation({ version, server, config, labels, taints }: Settings): Strings {
  const options = {
    ...config,
    'node-label': Object.entries(labels).map((pair) => pair.join('=')),
    'node-taint': taints.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`),
    token: '********',
  };
  const args = Object.entries(options).flatMap(([key, values]) =>
    [values].flat().flatMap((value) => [`--${key}`, String(value)]),
  );
  return {
    [`${version.includes('k3s') ? 'k3s' : 'rke2'}.io/node-args`]: JSON.stringify([
      server ? 'server' : 'agent',
      ...args,
    ]),
  };
}

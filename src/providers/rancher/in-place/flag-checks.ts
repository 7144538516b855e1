import { isIP } from 'node:net';
import { shown } from '../../../contract/fields.js';
import { nearest } from '../../../contract/nearest.js';
import { parseFlag } from '../../../contract/node-changes.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { KUBELET_FLAGS, TABLED_MINORS } from './kubelet-flag-table.js';

/** Keys of RKE2's and K3s's own config that are often taken for kubelet flags, each with what would work. */
const TOP_LEVEL_KEYS = new Map([
  ['cloud-provider-name', 'The kubelet flag is cloud-provider, as in cloud-provider=external.'],
  ['cloud-provider-config', "Set it beside kubelet-arg, in the cluster's configuration in Rancher."],
  ['kubelet-arg', 'Give the flag itself, as in max-pods=200.'],
  ['node-label', 'Use a node-metadata change.'],
  ['node-taint', 'Use a node-metadata change.'],
  ...['profile', 'kubelet-path', 'selinux', 'node-name', 'node-external-ip', 'snapshotter', 'pause-image'].map(
    (key) => [key, "Set it beside kubelet-arg, in the cluster's configuration in Rancher."] as const,
  ),
]);

const BOOLEAN = /^(1|t|T|TRUE|true|True|0|f|F|FALSE|false|False)$/;
const whole =
  (bits: number) =>
  (value: string): boolean =>
    /^[+-]?(0[0-7]*|[1-9]\d*|0x[\da-f]+)$/i.test(value) &&
    Math.abs(Number(value.replace(/^[+-]/, ''))) < 2 ** (bits - 1);
const everyPart =
  (fits: (part: string) => boolean) =>
  (value: string): boolean =>
    value.split(',').every((part) => part === '' || fits(part));
const WHOLE_NUMBER = { wants: 'a whole number', fits: whole(32) };

const TYPES: Record<string, { wants: string; fits: (value: string) => boolean }> = {
  bool: { wants: 'true or false', fits: (value) => BOOLEAN.test(value) },
  int32: WHOLE_NUMBER,
  Level: WHOLE_NUMBER,
  int: { ...WHOLE_NUMBER, fits: whole(64) },
  duration: {
    wants: 'a duration such as 90s or 1h30m',
    fits: (value) => /^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/.test(value),
  },
  ip: { wants: 'an IP address', fits: (value) => value === '' || isIP(value) !== 0 },
  mapStringBool: {
    wants: 'pairs such as A=true,B=false',
    fits: everyPart((part) => BOOLEAN.test(part.split('=')[1]?.trim() ?? '')),
  },
  mapStringString: {
    wants: 'pairs such as cpu=200m,memory=1Gi, or thresholds such as memory.available<200Mi',
    fits: everyPart((part) => /[=<]/.test(part)),
  },
};

export const minorOf = (version: string): number => Number(/^v?\d+\.(\d+)/.exec(version)?.[1] ?? 0);

/** The next newer table stands in for a missing one, so that no removed flag passes. */
const tableFor = (minor: number): number =>
  TABLED_MINORS.find((tabled) => tabled >= minor) ?? Math.max(...TABLED_MINORS);

/** The flags of a minor's kubelet, each with its type. */
export function flagsOfMinor(minor: number): Map<string, string> {
  const table = tableFor(minor);
  const rows = KUBELET_FLAGS.filter(([, , first, last]) => first <= table && table <= last);
  return new Map(rows.map(([name, type]) => [name, type]));
}

export function tableWarnings(minor: number): Finding[] {
  if (tableFor(minor) === minor) return [];
  const message = `Drover has no table of kubelet flags for Kubernetes 1.${minor}, so it checked them against 1.${tableFor(minor)}.`;
  const hint = `Read the release notes of 1.${minor}. A flag that stops the kubelet halts the upgrade at the first node.`;
  return [warning('KUBELET_FLAGS_UNVERIFIED', message, hint)];
}

function checkFlag(item: string, minor: number, known: Map<string, string>): Finding | undefined {
  const { name, value } = parseFlag(item);
  const instead = TOP_LEVEL_KEYS.get(name);
  if (instead)
    return blocker('NOT_A_KUBELET_FLAG', `${name} is a key of RKE2's or K3s's config, and no kubelet flag.`, instead);
  if (!known.has(name)) {
    const meant = nearest(name, [...known.keys()]);
    const hint = `${meant ? `Did you mean "${meant}"? ` : ''}If this kubelet does have it, accept UNKNOWN_KUBELET_FLAG.`;
    return blocker(
      'UNKNOWN_KUBELET_FLAG',
      `The kubelet of Kubernetes 1.${minor} has no flag ${shown(name)}, and would not start.`,
      hint,
    );
  }
  const type = TYPES[known.get(name) ?? ''];
  if (!type || type.fits(value)) return undefined;
  return blocker(
    'BAD_KUBELET_VALUE',
    `The kubelet would not start with ${shown(value)} as ${name}.`,
    `Give ${type.wants}.`,
  );
}

export function checkFlags(items: string[], minor: number): Finding[] {
  const known = flagsOfMinor(minor);
  const faults = items.flatMap((item) => checkFlag(item, minor, known) ?? []);
  return items.length > 0 ? [...faults, ...tableWarnings(minor)] : [];
}

import type { Part } from '../../contract/changes.js';
import type { Cluster } from '../../contract/cluster.js';
import { minorOf } from '../../contract/versions.js';

const TEXTS = [
  'version',
  'scope',
  'atLeast',
  'image',
  'launchTemplateVersion',
  'setFlags',
  'removeFlags',
  'machineSelector',
  'setLabels',
  'removeLabels',
  'setTaints',
  'removeTaints',
  'window',
  'notBefore',
  'notAfter',
  'supersedes',
  'ticket',
  'reason',
  'maxUnavailable',
  'drain',
  'drainTimeout',
  'nodeTimeout',
  'workloadTimeout',
  'singletons',
  'soak',
  'retries',
] as const;
type TextName = (typeof TEXTS)[number];

/** Holds the form as it was typed, since the API decides what is valid. */
export type FormValues = Record<TextName, string> & { type: Part['type']; pools: string[]; accept: string[] };

/** Returns the props that tie a field to one of the form's values. */
export type Bind = (name: TextName) => { value: string; onChange: (value: string) => void };

export const initialValues = ({ changes, availableVersions, pools, version }: Cluster): FormValues => ({
  ...(Object.fromEntries(TEXTS.map((name) => [name, ''])) as Record<TextName, string>),
  type: (changes.includes('kubernetes-version') ? 'kubernetes-version' : changes[0]) as Part['type'],
  version: availableVersions.find((one) => minorOf(one) !== minorOf(version)) ?? availableVersions[0] ?? '',
  pools: pools.map(({ name }) => name),
  accept: [],
});

export const toggled = (list: string[], item: string, on: boolean): string[] => [
  ...list.filter((other) => other !== item),
  ...(on ? [item] : []),
];

/** Says which of the optional settings apply to this cluster and change. */
export function settingsFor(
  { traits }: Cluster,
  { type, scope }: FormValues,
): Record<'pools' | 'parallel' | 'drains' | 'noDrain', boolean> {
  const pools = !(type === 'kubernetes-version' && scope === 'control-plane');
  return {
    pools,
    parallel: pools && traits[type]?.parallel === true,
    drains: traits[type]?.drain !== 'cloud',
    noDrain: traits[type]?.drain === 'optional',
  };
}

const text = (typed: string): string | undefined => typed.trim() || undefined;
const number = (typed: string): number | undefined => (text(typed) ? Number(typed) : undefined);
const countOrPercentage = (typed: string): number | string | undefined =>
  /^\s*\d+\s*$/.test(typed) ? Number(typed) : text(typed);
const instant = (local: string): string | undefined =>
  Date.parse(local) ? new Date(local).toISOString().replace('.000', '') : undefined;

function lines(typed: string): string[] | undefined {
  const items = typed.split('\n').flatMap((line) => text(line) ?? []);
  return items.length > 0 ? items : undefined;
}

const pairs = (typed: string): [string, string][] | undefined =>
  lines(typed)?.map((line) => {
    const [key = '', ...value] = line.split('=');
    return [key.trim(), value.join('=').trim()];
  });

function labels(typed: string): Record<string, string> | undefined {
  const given = pairs(typed);
  return given && Object.fromEntries(given);
}

/** A document holds each label once, so this is the one fault of the form that the API never gets to see. */
export function repeatedLabel({ type, setLabels, machineSelector }: FormValues): string | undefined {
  const typed = type === 'node-metadata' ? setLabels : type === 'kubelet-args' ? machineSelector : '';
  const keys = pairs(typed)?.map(([key]) => key) ?? [];
  return keys.find((key, index) => keys.indexOf(key) !== index);
}

const unlessEmpty = (fields: object): object | undefined =>
  Object.values(fields).some((value) => value !== undefined) ? fields : undefined;

function changeFields(values: FormValues): object {
  switch (values.type) {
    case 'kubernetes-version':
      return { version: values.version, scope: text(values.scope) };
    case 'patch':
      return { atLeast: text(values.atLeast) };
    case 'image':
      return { image: text(values.image), launchTemplateVersion: number(values.launchTemplateVersion) };
    case 'kubelet-args':
      return {
        set: lines(values.setFlags),
        remove: lines(values.removeFlags),
        machineSelector: labels(values.machineSelector),
      };
    case 'node-metadata':
      return {
        labels: unlessEmpty({ set: labels(values.setLabels), remove: lines(values.removeLabels) }),
        taints: unlessEmpty({ set: lines(values.setTaints), remove: lines(values.removeTaints) }),
      };
  }
}

/** Builds the document that a person would write, without the fields that are empty or hidden. */
export function intentOf(values: FormValues, cluster: Cluster, address: string): object {
  const offered = settingsFor(cluster, values);
  const everyPool = cluster.pools.every(({ name }) => values.pools.includes(name));
  return {
    cluster: address,
    change: { type: values.type, ...changeFields(values) },
    pools: offered.pools && !everyPool ? values.pools : undefined,
    ticket: text(values.ticket),
    reason: text(values.reason),
    window: text(values.window),
    notBefore: instant(values.notBefore),
    notAfter: instant(values.notAfter),
    supersedes: text(values.supersedes),
    accept: values.accept.length > 0 ? values.accept : undefined,
    rollout: unlessEmpty({
      maxUnavailable: offered.parallel ? countOrPercentage(values.maxUnavailable) : undefined,
      drain: offered.noDrain ? text(values.drain) : undefined,
      drainTimeout: text(values.drainTimeout),
      nodeTimeout: text(values.nodeTimeout),
      workloadTimeout: text(values.workloadTimeout),
      singletons: offered.drains ? text(values.singletons) : undefined,
      soak: text(values.soak),
      retries: number(values.retries),
    }),
  };
}

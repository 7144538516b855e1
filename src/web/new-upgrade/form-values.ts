import type { Change, Part } from '../../contract/changes.js';
import type { Cluster } from '../../contract/cluster.js';
import { minorOf } from '../../contract/versions.js';
import { nodesFor, offersFor, typesOf } from './offers.js';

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
  'recycleBy',
  'olderThan',
  'window',
  'notBefore',
  'notAfter',
  'supersedes',
  'ticket',
  'reason',
  'maxUnavailable',
  'maxSurge',
  'drain',
  'drainTimeout',
  'nodeTimeout',
  'workloadTimeout',
  'singletons',
  'soak',
  'retries',
] as const;
export type TextName = (typeof TEXTS)[number];

/** Holds the form as it was typed, since the API decides what is valid. */
export type FormValues = Record<TextName, string> &
  Record<'parts' | 'nodes' | 'pools' | 'accept', string[]> & { type: Change['type'] };

export const initialValues = ({ changes, availableVersions, pools, version }: Cluster): FormValues => ({
  ...(Object.fromEntries(TEXTS.map((name) => [name, ''])) as Record<TextName, string>),
  type: (changes.includes('kubernetes-version') ? 'kubernetes-version' : changes[0]) as Part['type'],
  parts: [],
  nodes: [],
  version: availableVersions.find((one) => minorOf(one) !== minorOf(version)) ?? availableVersions[0] ?? '',
  pools: pools.map(({ name }) => name),
  accept: [],
});

export const toggled = (list: string[], item: string, on: boolean): string[] => [
  ...list.filter((other) => other !== item),
  ...(on ? [item] : []),
];

/** These are accepted in the form itself, and the other risks in a plan. */
export const OVERRIDES = {
  OUTSIDE_WINDOW: 'Start outside the windows',
  FROZEN: 'Start despite the freezes that exist now',
};

/** A risk is accepted for the plan that showed it, so an edit takes the acceptance back. */
export function edited(values: FormValues, change: Partial<FormValues>): FormValues {
  const next = { ...values, ...change };
  return { ...next, accept: next.accept.filter((code) => code in OVERRIDES) };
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

const LABEL_FIELDS: Partial<Record<Part['type'], TextName>> = {
  'node-metadata': 'setLabels',
  'kubelet-args': 'machineSelector',
};

/** A document holds each label once, so this is the one fault of the form that the API never gets to see. */
export function repeatedLabel(values: FormValues): { field: TextName; label: string } | undefined {
  for (const field of typesOf(values).flatMap((type) => LABEL_FIELDS[type] ?? [])) {
    const keys = pairs(values[field])?.map(([key]) => key) ?? [];
    const label = keys.find((key, index) => keys.indexOf(key) !== index);
    if (label !== undefined) return { field, label };
  }
  return undefined;
}

const unlessEmpty = (fields: object): object | undefined =>
  Object.values(fields).some((value) => value !== undefined) ? fields : undefined;

function changeFields(type: Part['type'], values: FormValues, cluster: Cluster): object {
  switch (type) {
    case 'kubernetes-version':
      return { version: values.version, scope: text(offersFor(cluster, values).scope) };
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
    case 'recycle':
      return values.recycleBy === 'name'
        ? { nodes: nodesFor(cluster, values).flatMap(({ name }) => (values.nodes.includes(name) ? name : [])) }
        : { olderThan: text(values.olderThan) };
  }
}

function changeOf(values: FormValues, cluster: Cluster): object | undefined {
  const changes = typesOf(values).map((type) => ({ type, ...changeFields(type, values, cluster) }));
  return values.type === 'combined' ? { type: 'combined', changes } : changes[0];
}

/** Builds the document that a person would write, without the fields that are empty or hidden. */
export function intentOf(values: FormValues, cluster: Cluster, address: string): object {
  const offered = offersFor(cluster, values);
  const pools = offered.pools?.map(({ name }) => name).filter((name) => values.pools.includes(name));
  return {
    cluster: address,
    change: changeOf(values, cluster),
    pools: pools?.length === cluster.pools.length ? undefined : pools,
    ticket: text(values.ticket),
    reason: text(values.reason),
    window: text(values.window),
    notBefore: instant(values.notBefore),
    notAfter: instant(values.notAfter),
    supersedes: text(values.supersedes),
    accept: values.accept.length > 0 ? values.accept : undefined,
    rollout: unlessEmpty({
      maxUnavailable: offered.parallel ? countOrPercentage(values.maxUnavailable) : undefined,
      maxSurge: offered.spares ? number(values.maxSurge) : undefined,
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

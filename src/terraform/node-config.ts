import { parse } from 'yaml';
import { parseFlag } from '../contract/node-changes.js';
import { type LabelSelector, selects } from '../kubernetes/objects.js';
import { canonicalJson } from '../platform/json.js';
import { changedKeys, type Effect, notKnown, type Review, type Setting, UNGATED, type Values } from './effect.js';
import type { Resource } from './plan-file.js';
import { type KeptPool, namesIn } from './pool-list.js';
import { at, differs, holdsUnknown, isObject, itemsOf, keysOf, listed, textMap, textOf } from './values.js';

const KUBELET_ARG = 'kubelet-arg';
const ATTRIBUTES = ['machine_global_config', 'machine_selector_config'] as const;
const ROLES = ['etcd', 'control-plane', 'worker'];

/** Holds the global config, or one entry of the selector configs. */
interface Entry {
  attribute: string;
  selector: LabelSelector;
  config: Record<string, unknown>;
  isSecret: boolean;
}

/** Stands for machines that all get the same config. */
interface Machines {
  pool?: string;
  before: Record<string, string>;
  after: Record<string, string>;
}

export const restarting = (pools: string[]): Pick<Effect, 'code' | 'outcome' | 'pools'> => ({
  code: 'TF_ROLLS_NODES',
  outcome: (where) => `Rancher would restart the nodes of ${where}, ${UNGATED}.`,
  pools,
});

/** It is YAML inside a string, and a map before version 3.2 of the provider. */
function configOf(given: unknown): Record<string, unknown> {
  try {
    // A warning of the parser would quote the text.
    const config: unknown = typeof given === 'string' ? parse(given, { logLevel: 'error', uniqueKeys: false }) : given;
    return isObject(config) ? config : {};
  } catch {
    return { 'a config that is not YAML': given };
  }
}

const selectorOf = (block: unknown): LabelSelector => ({
  matchLabels: textMap(at(block, 'match_labels')),
  matchExpressions: itemsOf(at(block, 'match_expressions')).map((expression) => ({
    key: textOf(at(expression, 'key')) ?? '',
    operator: textOf(at(expression, 'operator')) ?? '',
    values: itemsOf(at(expression, 'values')).map(String),
  })),
});

/** Holds a cluster's entries before and after the apply. */
type NodeConfigs = Record<'old' | 'next', Entry[]>;

export function nodeConfigsOf({ secrets, before, after }: Resource): NodeConfigs {
  // Parsing YAML is slow, and most texts are the same on both sides.
  const parsed = new Map<unknown, Entry['config']>();
  const entry = (attribute: string, given: unknown, selector?: unknown): Entry => {
    const config = parsed.get(given) ?? configOf(given);
    parsed.set(given, config);
    return { attribute, selector: selectorOf(selector), config, isSecret: secrets.has(given) };
  };
  const entriesOf = (values: unknown): Entry[] => {
    const [global, selected] = ATTRIBUTES.map((attribute) => at(values, 'rke_config', 0, attribute));
    return [
      entry(ATTRIBUTES[0], global),
      ...itemsOf(selected).map((one) => entry(ATTRIBUTES[1], at(one, 'config'), at(one, 'machine_label_selector', 0))),
    ];
  };
  return { old: entriesOf(before), next: entriesOf(after) };
}

/** These are the labels that Rancher puts on the pool's Machines. */
const labelsOf = (cluster: string, pool: unknown): Record<string, string> => ({
  'rke.cattle.io/cluster-name': cluster,
  'rke.cattle.io/rke-machine-pool-name': textOf(at(pool, 'name')) ?? '',
  'cattle.io/os': textOf(at(pool, 'machine_os')) ?? 'linux',
  ...Object.fromEntries(
    ROLES.filter((role) => at(pool, `${role.replace('-', '_')}_role`) === true).map((role) => [
      `rke.cattle.io/${role}-role`,
      'true',
    ]),
  ),
  ...textMap(at(pool, 'machine_labels')),
});

/** Gives labels that the selector would match. */
const exampleFor = ({ matchLabels, matchExpressions = [] }: LabelSelector): Record<string, string> => ({
  ...Object.fromEntries(
    matchExpressions
      .filter(({ operator }) => operator === 'In' || operator === 'Exists')
      .map(({ key, values }) => [key, values?.[0] ?? '']),
  ),
  ...matchLabels,
});

/** A selector that matches no pool can still match custom machines, or those that were labelled by hand. */
function machinesOf(resource: Resource, cluster: string, kept: KeptPool[], entries: Entry[]): Machines[] {
  const pools = [resource.before, resource.after].flatMap((values) =>
    itemsOf(at(values, 'rke_config', 0, 'machine_pools')),
  );
  const loose = entries
    .filter(({ selector }) => !pools.some((pool) => selects(selector, labelsOf(cluster, pool))))
    .map(({ selector }) => exampleFor(selector));
  return [
    ...kept.map(({ name, before, after }) => ({
      pool: name,
      before: labelsOf(cluster, before),
      after: labelsOf(cluster, after),
    })),
    ...[...new Map(loose.map((labels) => [canonicalJson(labels), labels])).values()].map((labels) => ({
      before: labels,
      after: labels,
    })),
  ];
}

/** Rancher merges no lists: each key comes whole from the last entry that matches. */
const inForce = (entries: Entry[], labels: Record<string, string>): Record<string, unknown> =>
  Object.fromEntries(
    entries.filter(({ selector }) => selects(selector, labels)).flatMap(({ config }) => Object.entries(config)),
  );

/** RKE2 and K3s read a string as one flag. */
const flagList = (value: unknown): string[] => [value].flat().flatMap((item) => textOf(item) ?? []);

export const flagsOf = (value: unknown): Values =>
  Object.fromEntries(flagList(value).map((item) => [parseFlag(item).name, parseFlag(item).value]));

function isNotAList({ config }: Entry): boolean {
  const value = config[KUBELET_ARG];
  if (!Array.isArray(value)) return Boolean(value);
  return value.length > 1 && value.every((item) => textOf(item)?.length === 1);
}

/** A string that is there already is a warning, since this plan is not its cause. */
export function kubeletArgFaults(resource: Resource, { old, next }: NodeConfigs): Effect[] {
  const pools = itemsOf(at(resource.after, 'rke_config', 0, 'machine_pools'));
  const earlier = old.map(({ config }) => canonicalJson(config[KUBELET_ARG]));
  return next.filter(isNotAList).map(({ attribute, config, selector }) => ({
    code: 'TF_KUBELET_ARG_NOT_A_LIST',
    isWarning: earlier.includes(canonicalJson(config[KUBELET_ARG])),
    does: `writes ${KUBELET_ARG} in ${attribute} as a string, and not as a list of flags`,
    outcome: (where) => `Rancher's UI splits it into single characters, and then no kubelet of ${where} starts.`,
    pools: namesIn(pools.filter((pool) => selects(selector, labelsOf(textOf(at(resource.after, 'name')) ?? '', pool)))),
    hint: `Write a list, as in yamlencode({ ${KUBELET_ARG} = ["max-pods=200"] }).`,
  }));
}

function flagChange({ before, after }: Setting): object {
  const names = changedKeys({ before, after });
  const set = names.filter((name) => name in after).map((name) => `${name}=${after[name]}`);
  const remove = names.filter((name) => !(name in after));
  return { type: 'kubelet-args', ...(set.length > 0 && { set }), ...(remove.length > 0 && { remove }) };
}

/** Compares the config that each machine would get, so that moving a key between entries counts as no change. */
export function compareNodeConfigs(
  resource: Resource,
  cluster: string,
  kept: KeptPool[],
  { old, next }: NodeConfigs,
): Pick<Review, 'effects' | 'settings'> {
  const valueOf = (values: unknown, attribute: string): unknown => at(values, 'rke_config', 0, attribute);
  const unknown = ATTRIBUTES.filter((attribute) => holdsUnknown(valueOf(resource.after, attribute)));
  const names = kept.map(({ name }) => name);
  if (unknown.length > 0) return { effects: [notKnown(listed(unknown), names)], settings: [] };
  const isSecret = [...old, ...next].some((entry) => entry.isSecret && KUBELET_ARG in entry.config);
  const ignore = ATTRIBUTES.filter((one) => differs(valueOf(resource.before, one), valueOf(resource.after, one))).map(
    (attribute) => `rke_config[0].${attribute}`,
  );
  const compared = machinesOf(resource, cluster, kept, [...old, ...next]).map(({ pool, ...labels }) => {
    const [before, after] = [inForce(old, labels.before), inForce(next, labels.after)];
    const flags = { before: flagsOf(before[KUBELET_ARG]), after: flagsOf(after[KUBELET_ARG]) };
    const setting: Setting = { topic: 'kubelet flag', pool, labels: labels.after, ...flags, ignore };
    const others = keysOf(before, after).filter((key) =>
      key === KUBELET_ARG
        ? changedKeys(flags).length === 0 && differs(flagList(before[key]), flagList(after[key]))
        : canonicalJson(before[key] ?? null) !== canonicalJson(after[key] ?? null),
    );
    return { pool, labels: labels.after, setting, others };
  });
  const wholeCluster = new Set(compared.map(({ setting }) => canonicalJson(flagChange(setting)))).size === 1;
  const effects = compared.flatMap(({ pool, labels, setting, others }): Effect[] => {
    const narrowed = !pool && !wholeCluster && keysOf(labels).length > 0;
    const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
    const of = narrowed ? ` of the machines labelled ${pairs.join(',')}` : '';
    const base = { ...restarting(pool ? [pool] : []), ignore };
    const flags = changedKeys(setting);
    const change = isSecret ? undefined : { ...flagChange(setting), ...(narrowed && { machineSelector: labels }) };
    const does = `changes the kubelet ${flags.length > 1 ? 'flags' : 'flag'} ${listed(flags)}${of}`;
    return [
      ...(flags.length > 0 ? [{ ...base, does, change, wholeCluster, setting }] : []),
      ...(others.length > 0 ? [{ ...base, does: `changes ${listed(others)} in the node config${of}` }] : []),
    ];
  });
  return { effects, settings: compared.map(({ setting }) => setting) };
}

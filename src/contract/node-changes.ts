import { z } from 'zod';
import { fields, optional, shown, text } from './fields.js';

const MOST_ITEMS = 200;
const FLAG_NAME = /^[a-z][\w.-]{0,99}$/i;
/** These flags take a map, and a kubelet would silently keep only the last pair with each key. */
const MAP_FLAG =
  /^(node-labels|feature-gates|(kube|system|qos)-reserved|eviction-(hard|soft|soft-grace-period|minimum-reclaim)|.+-policy-options)$/;
const LABEL_WORD = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const LABEL_PREFIX = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const RESERVED_LABEL = /(^|\.)(kubernetes|k8s)\.io\//;
const OPEN_TO_KUBELETS =
  /(^|\.)(kubelet|node)\.kubernetes\.io\/|^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$|^beta\.kubernetes\.io\/instance-type$/;
const OWNED_LABEL =
  /^(beta\.)?kubernetes\.io\/(hostname|arch|os)$|^(rke\.cattle\.io|cluster\.x-k8s\.io|drover\.io)\/|^cattle\.io\/os$/;

/** Reads an item of `kubelet-arg` as RKE2 and K3s do: dashes are optional, the first `=` cuts, and no value means true. */
export function parseFlag(item: string): { name: string; value: string } {
  const [name = '', ...rest] = item.replace(/^--?/, '').split('=');
  return { name: name.replaceAll('_', '-'), value: rest.length > 0 ? rest.join('=') : 'true' };
}

/** Reads `key=value:Effect` or `key:Effect`. */
export function parseTaint(item: string): { key: string; value?: string; effect: string } {
  const [, key = '', value, effect = ''] = /^([^=:]*)(?:=([^:]*))?(?::(.*))?$/s.exec(item) ?? [];
  return { key, ...(value && { value }), effect };
}

export const taintId = ({ key, effect }: { key: string; effect: string }): string => `${key}:${effect}`;

/** Refuses a value for which `fault` returns a message. */
const unless =
  <Value>(fault: (value: Value) => string | undefined) =>
  (value: Value, context: z.RefinementCtx): void => {
    const message = fault(value);
    if (message) context.addIssue({ code: 'custom', message });
  };

const repeated = (names: string[]): string | undefined => names.find((name, index) => names.indexOf(name) !== index);

function conflict(set: string[], remove: string[] = []): string | undefined {
  const twice = repeated(set);
  if (twice) return `${shown(twice)} is set twice. Give it once, with its whole value.`;
  const both = set.find((name) => remove.includes(name));
  return both && `${shown(both)} is in both set and remove. Keep it in one: set alone replaces its value.`;
}

/** YAML has already retyped a fraction or a huge number, so only what reads back the same is taken. */
function scalarFault(name: string, value: unknown): string | undefined {
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isSafeInteger(value)) return undefined;
  return `The value of ${shown(name)} must be text, a whole number, true or false, but is ${shown(value)}. Write it as one piece of text, in quotes.`;
}

const scalarMap = z.record(z.string(), z.unknown()).superRefine(
  unless((map) => {
    const entries = Object.entries(map);
    if (entries.length > MOST_ITEMS) return `Has more than the limit of ${MOST_ITEMS} items.`;
    return entries.map(([name, value]) => scalarFault(name, value)).find(Boolean);
  }),
);

function flagFault(item: string): string | undefined {
  const { name, value } = parseFlag(item);
  if (!FLAG_NAME.test(name)) return `${shown(item)} is not a kubelet flag. Write it as name=value, as in max-pods=200.`;
  if (value.length > 4096) return `The value of ${name} is longer than the limit of 4096 characters.`;
  const keys = MAP_FLAG.test(name) ? value.split(',').flatMap((pair) => pair.split(/[=<]/)[0]?.trim() || []) : [];
  const twice = repeated(keys);
  if (twice) return `${shown(twice)} is given twice in ${name}. Give it once.`;
  const reserved = name === 'node-labels' && keys.map(reservedFault).find(Boolean);
  if (reserved) return reserved;
  return /[\p{Cc}\p{Surrogate}]/u.test(value)
    ? `The value of ${name} holds a control character. Remove it.`
    : undefined;
}

function spellOut(given: string | Record<string, unknown>): string[] {
  if (typeof given === 'string') return [given.replace(/^([\w.-]+): /, '$1=')];
  return Object.entries(given).map(([name, value]) => `${name}=${String(value)}`);
}

function normalFlag(item: string): string {
  const { name, value } = parseFlag(item);
  return `${name}=${value}`;
}

const flagsToSet = z
  .union([z.array(z.union([z.string(), scalarMap])).max(MOST_ITEMS), scalarMap], {
    error: ({ input }) => `Must be a map of flags or a list of name=value, but is ${shown(input)}.`,
  })
  .transform((given) => (Array.isArray(given) ? given : [given]).flatMap(spellOut))
  .pipe(z.array(z.string().superRefine(unless(flagFault)).overwrite(normalFlag)).max(MOST_ITEMS))
  .overwrite((items) => [...new Set(items)]);

const flagToRemove = text(102)
  .superRefine(
    unless((name) =>
      FLAG_NAME.test(name.replace(/^--?/, ''))
        ? undefined
        : `${shown(name)} is not the name of a flag. Give the name alone, as in max-pods.`,
    ),
  )
  .overwrite((name) => parseFlag(name).name);

function keyFault(key: string): string | undefined {
  const [name = '', prefix, ...more] = key.split('/').reverse();
  const goodPrefix = prefix === undefined || (prefix.length <= 253 && LABEL_PREFIX.test(prefix));
  return goodPrefix && more.length === 0 && LABEL_WORD.test(name)
    ? undefined
    : `${shown(key)} is not a Kubernetes key. Use up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as example.com/.`;
}

const valueFault = (value = ''): string | undefined =>
  value === '' || LABEL_WORD.test(value)
    ? undefined
    : `${shown(value)} is not a Kubernetes value. Use up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end.`;

const ownedFault = (key: string): string | undefined =>
  OWNED_LABEL.test(key)
    ? `The label ${key} belongs to the kubelet, Rancher or Drover. Use a key of your own, such as example.com/role.`
    : undefined;

const reservedFault = (key: string): string | undefined =>
  RESERVED_LABEL.test(key) && !OPEN_TO_KUBELETS.test(key) && !OWNED_LABEL.test(key)
    ? `A kubelet may not set the label ${key}, and would refuse to start. Use a key under node.kubernetes.io/ or one of your own, such as example.com/role.`
    : undefined;

const labelMap = (fault: (key: string) => string | undefined = () => undefined): z.ZodType<Record<string, string>> =>
  scalarMap
    .transform((map) => Object.fromEntries(Object.entries(map).map(([key, value]) => [key, String(value)])))
    .pipe(z.record(z.string(), z.string()))
    .superRefine(
      unless((map) =>
        Object.entries(map)
          .map(([key, value]) => keyFault(key) ?? valueFault(value) ?? fault(key))
          .find(Boolean),
      ),
    );

function taintFault(item: string): string | undefined {
  const { key, value, effect } = parseTaint(item);
  return EFFECTS.includes(effect)
    ? (keyFault(key) ?? valueFault(value))
    : `${shown(item)} does not end in an effect. End it with one of: ${EFFECTS.map((known) => `:${known}`).join(', ')}.`;
}

export const isTaint = (item: string): boolean => taintFault(item) === undefined;
export const isLabel = (key: string, value: string): boolean => (keyFault(key) ?? valueFault(value)) === undefined;

const ownTaintFault = (item: string): string | undefined =>
  parseTaint(item).key === 'drover.io/outdated'
    ? 'Drover itself places and lifts the taint drover.io/outdated during a roll. Use a key of your own.'
    : undefined;

const taintToRemoveFault = (item: string): string | undefined =>
  taintFault(item) ??
  (item.includes('=') ? `A taint is removed by key and effect. Write ${taintId(parseTaint(item))}.` : undefined);

const listOf = (fault: (item: string) => string | undefined): z.ZodArray<z.ZodString> =>
  z.array(text(400).superRefine(unless(fault))).max(MOST_ITEMS);

const isEmpty = (...parts: (object | undefined)[]): boolean =>
  parts.every((part) => Object.keys(part ?? {}).length === 0);
const onceValid = { when: ({ issues }: z.core.ParsePayload): boolean => issues.length === 0 };

export const kubeletArgsChange = fields({
  type: z.literal('kubelet-args'),
  set: optional(flagsToSet).describe(
    'The flags to set, as a map or as a list of `name=value`, in which a name alone means `true`. A value is never split at its commas. It takes up to 200 flags, with values of up to 4,096 characters.',
  ),
  remove: optional(z.array(flagToRemove).max(MOST_ITEMS)).describe('The names of the flags to remove.'),
  machineSelector: optional(
    labelMap().refine((labels) => !isEmpty(labels), 'Is empty. Give labels, or leave it out to mean every machine.'),
  ).describe(
    "Narrows the change to the machines with these labels. They are labels of Rancher's Machines, not of Nodes. Default: every machine of the upgrade's pools.",
  ),
})
  .superRefine(
    unless(({ set = [], remove }) =>
      isEmpty(set, remove)
        ? 'Names no flag. Give set, remove or both.'
        : conflict(
            set.map((item) => parseFlag(item).name),
            remove,
          ),
    ),
    onceValid,
  )
  .describe(
    'Every chosen kubelet runs with these flags, and keeps its others. Only RKE2 and K3s take it. Give `set`, `remove` or both.',
  );

const labels = fields({
  set: optional(labelMap((key) => ownedFault(key) ?? reservedFault(key))).describe(
    'The labels to set, up to 200. Most keys under `kubernetes.io` and `k8s.io` are refused, since a kubelet would not start with them. `node.kubernetes.io/`, `kubelet.kubernetes.io/` and the topology labels are allowed.',
  ),
  remove: optional(listOf((key) => keyFault(key) ?? ownedFault(key))).describe('The keys of the labels to remove.'),
}).superRefine(
  unless(({ set = {}, remove }) => conflict(Object.keys(set), remove)),
  onceValid,
);

const taints = fields({
  set: optional(listOf((item) => taintFault(item) ?? ownTaintFault(item))).describe(
    'The taints to set, each as `key=value:Effect` or `key:Effect`. The effect is `NoSchedule`, `PreferNoSchedule` or `NoExecute`.',
  ),
  remove: optional(listOf((item) => taintToRemoveFault(item) ?? ownTaintFault(item))).describe(
    'The taints to remove, each as `key:Effect`.',
  ),
}).superRefine(
  unless(({ set = [], remove }) => conflict(set.map(parseTaint).map(taintId), remove)),
  onceValid,
);

export const nodeMetadataChange = fields({
  type: z.literal('node-metadata'),
  labels: optional(labels).describe('The labels to change. Others stay as they are.'),
  taints: optional(taints).describe('The taints to change. Others stay as they are.'),
})
  .refine(({ labels, taints }) => !isEmpty(labels?.set, labels?.remove, taints?.set, taints?.remove), {
    error: 'Names no label and no taint. Give set or remove, under labels or taints.',
    ...onceValid,
  })
  .describe(
    'The pool, and every node now in it, carries these labels and taints. Only the machine pools of RKE2 and K3s take it.',
  );

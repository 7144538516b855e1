import type { Change } from '../../contract/changes.js';
import type { Cluster } from '../../contract/cluster.js';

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
  'soak',
  'retries',
] as const;
export type TextName = (typeof TEXTS)[number];

/** The form, as it was typed. The API is the judge of what is valid. */
export type Draft = Record<TextName, string> & { type: Change['type']; pools: string[]; accept: string[] };

/** The props that tie a field to one text of the draft. */
export type Bind = (name: TextName) => { value: string; onChange: (value: string) => void };

export const firstDraft = ({ changes, availableVersions, pools, version }: Cluster): Draft => ({
  ...(Object.fromEntries(TEXTS.map((name) => [name, ''])) as Record<TextName, string>),
  type: (changes.includes('kubernetes-version') ? 'kubernetes-version' : changes[0]) as Change['type'],
  version: availableVersions.find((one) => minorOf(one) !== minorOf(version)) ?? availableVersions[0] ?? '',
  pools: pools.map(({ name }) => name),
  accept: [],
});

export const minorOf = (version: string): string => /\d+\.\d+/.exec(version)?.[0] ?? version;

export const toggled = (list: string[], item: string, on: boolean): string[] => [
  ...list.filter((other) => other !== item),
  ...(on ? [item] : []),
];

/** Which of the optional settings mean anything for this cluster and change. */
export function settingsFor(
  { traits }: Cluster,
  { type, scope }: Draft,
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
export function repeatedLabel({ type, setLabels, machineSelector }: Draft): string | undefined {
  const typed = type === 'node-metadata' ? setLabels : type === 'kubelet-args' ? machineSelector : '';
  const keys = pairs(typed)?.map(([key]) => key) ?? [];
  return keys.find((key, index) => keys.indexOf(key) !== index);
}

const unlessEmpty = (fields: object): object | undefined =>
  Object.values(fields).some((value) => value !== undefined) ? fields : undefined;

function changeFields(draft: Draft): object {
  switch (draft.type) {
    case 'kubernetes-version':
      return { version: draft.version, scope: text(draft.scope) };
    case 'patch':
      return { atLeast: text(draft.atLeast) };
    case 'image':
      return { image: text(draft.image), launchTemplateVersion: number(draft.launchTemplateVersion) };
    case 'kubelet-args':
      return {
        set: lines(draft.setFlags),
        remove: lines(draft.removeFlags),
        machineSelector: labels(draft.machineSelector),
      };
    case 'node-metadata':
      return {
        labels: unlessEmpty({ set: labels(draft.setLabels), remove: lines(draft.removeLabels) }),
        taints: unlessEmpty({ set: lines(draft.setTaints), remove: lines(draft.removeTaints) }),
      };
  }
}

/** The document that a person would write: what was left alone, or is hidden, is left out. */
export function intentOf(draft: Draft, cluster: Cluster, address: string): object {
  const offered = settingsFor(cluster, draft);
  const everyPool = cluster.pools.every(({ name }) => draft.pools.includes(name));
  return {
    cluster: address,
    change: { type: draft.type, ...changeFields(draft) },
    pools: offered.pools && !everyPool ? draft.pools : undefined,
    ticket: text(draft.ticket),
    reason: text(draft.reason),
    window: text(draft.window),
    notBefore: instant(draft.notBefore),
    notAfter: instant(draft.notAfter),
    supersedes: text(draft.supersedes),
    accept: draft.accept.length > 0 ? draft.accept : undefined,
    rollout: unlessEmpty({
      maxUnavailable: offered.parallel ? number(draft.maxUnavailable) : undefined,
      drain: offered.noDrain ? text(draft.drain) : undefined,
      drainTimeout: text(draft.drainTimeout),
      nodeTimeout: text(draft.nodeTimeout),
      soak: text(draft.soak),
      retries: number(draft.retries),
    }),
  };
}

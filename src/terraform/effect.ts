import type { Cluster } from '../contract/cluster.js';
import type { Risk } from '../contract/intent.js';
import type { Resource } from './plan-file.js';
import { at, isOlder, listed, type Path, spell, textOf } from './values.js';

export const CODES = [
  'TF_DELETES_POOL',
  'TF_SHIFTS_POOLS',
  'TF_KUBELET_ARG_NOT_A_LIST',
  'TF_ROLLS_NODES',
  'TF_LEAVES_WORKERS_BEHIND',
  'TF_UNDOES_UPGRADE',
  'TF_ROLL_UNDER_WAY',
] as const;
export type Code = (typeof CODES)[number];

/** Says how the plan names a cluster, and which of Drover's providers it can belong to. */
export interface ClusterName {
  name: string;
  id?: string;
  providers: string[];
}

export type Values = Record<string, string | undefined>;

/** Holds values that the apply sends and that Drover can change too, whether or not the plan changes them. */
export interface Setting {
  topic: 'version' | 'image' | 'launch template version' | 'machine config' | 'kubelet flag' | 'label' | 'taint';
  /** There is none where the values are the whole cluster's, or belong to machines outside any pool. */
  pool?: string;
  /** These are the labels of the machines that get the values. */
  labels?: Record<string, string>;
  /** A topic with a single value keeps it under the empty key. */
  before: Values;
  after: Values;
  ignore?: string[];
}

/** Describes one thing that applying a resource would do. Equal effects on several pools make one finding. */
export interface Effect {
  code: Code;
  isWarning?: boolean;
  /** Follows the resource's address, as in "changes kube_version". */
  does: string;
  /** Says what happens to the nodes, given words for their pools and cluster. */
  outcome: (where: string) => string;
  pools: string[];
  hint?: string;
  /** This is the change of an intent that does the same. */
  change?: object;
  /** The intent accepts these risks, which the plan takes too. */
  accept?: Risk[];
  /** The intent names no pools. */
  wholeCluster?: boolean;
  /** Lists what `ignore_changes` must hold to prevent it. */
  ignore?: string[];
  /** The effect is void where the cluster already has these values. */
  setting?: Setting;
  /** Gives the effect as it is on this cluster, or nothing if there is none. */
  on?: (cluster: Cluster) => Effect | undefined;
}

/** Describes what the apply of one resource means for one cluster. */
export interface Review {
  address: string;
  cluster?: ClusterName;
  effects: Effect[];
  settings: Setting[];
}

export const UNGATED = "with none of Drover's checks between them";

export const single = (topic: Setting['topic'], before: unknown, after: unknown, pool?: string): Setting => ({
  topic,
  pool,
  before: { '': textOf(before) },
  after: { '': textOf(after) },
});

export const changedKeys = ({ before, after }: Pick<Setting, 'before' | 'after'>): string[] =>
  Object.keys({ ...before, ...after }).filter((key) => at(before, key) !== at(after, key));

export const notKnown = (attribute: string, pools: string[], code: Code = 'TF_ROLLS_NODES'): Effect => ({
  code,
  isWarning: true,
  does: `sets ${attribute} to a value that is not known yet`,
  outcome: (where) =>
    code === 'TF_DELETES_POOL'
      ? `The apply may delete ${where}.`
      : `If that value differs, the apply may replace or restart the nodes of ${where}.`,
  pools,
  hint: 'Apply what it depends on first, with -target. Then plan and check again.',
});

/** Gives the parts of an effect that show one attribute's values, unless Terraform marks them as sensitive. */
export function edit(
  { secrets }: Resource,
  path: Path,
  [before, after]: unknown[],
  change?: object,
): Pick<Effect, 'does' | 'change' | 'ignore'> {
  const name = String(path.at(-1));
  const ignore = [spell(path)];
  if (secrets.has(before) || secrets.has(after)) return { does: `changes ${name}, which is sensitive`, ignore };
  const [from, to] = [before, after].map((value) => textOf(value) ?? 'nothing');
  return { does: `changes ${name} from ${from} to ${to}`, ignore, ...(textOf(after) && { change }) };
}

/** No intent lowers a version. */
export const unlessLowered = (from = '', to = ''): Partial<Effect> =>
  isOlder(to, from)
    ? { change: undefined, hint: 'A version cannot go back. Write the version that the cluster runs.' }
    : {};

export function deletion({ action, forcedBy }: Resource, pools: string[]): Effect {
  const cause = forcedBy.length > 0 ? `, because ${listed(forcedBy)} cannot change in place` : '';
  return {
    code: 'TF_DELETES_POOL',
    does: action === 'replace' ? `is destroyed and created again${cause}` : 'is destroyed',
    outcome: (where) => `Every node of ${where} would be deleted at once.`,
    pools,
    ...(action === 'replace'
      ? { hint: 'Create the new one under another name, and move the workloads first.', ignore: forcedBy }
      : { hint: 'If only its address changed, add a "moved" block. If it is to go, move its workloads first.' }),
  };
}

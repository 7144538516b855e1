import { blocker, type Finding } from '../../../../../contract/problem.js';
import { type LabelSelector, selects } from '../../../../../kubernetes/objects.js';
import { sha256 } from '../../../../../platform/json.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import type { RkeSettings, SelectorConfig } from '../../../client/wire.js';
import { isShredded, listOf } from '../flags.js';

export const KUBELET_ARG = 'kubelet-arg';
/** On a Machine, it names the entry of Drover's that gives this Machine its list. */
export const STAGE_LABEL = 'drover.io/kubelet-args';
export const GLOBAL = -1;

export type Labels = Record<string, string>;

/** The lists of `machineGlobalConfig` and `machineSelectorConfig`. Sibling keys may hold passwords, so no write copies an entry. */
export interface Lists {
  global: unknown;
  entries: SelectorConfig[];
}

export const listsOf = (settings: RkeSettings | null | undefined): Lists => ({
  global: settings?.machineGlobalConfig?.[KUBELET_ARG],
  entries: settings?.machineSelectorConfig ?? [],
});

export const labelsOf = ({ object }: Machine): Labels => object.metadata.labels ?? {};

export const stageName = (list: string[]): string => sha256(JSON.stringify(list)).slice(0, 12);

export const stageOf = (entry: SelectorConfig): string | undefined =>
  entry.machineLabelSelector?.matchLabels?.[STAGE_LABEL];

export const withoutStages = ({ global, entries }: Lists): Lists => ({
  global,
  entries: entries.filter((entry) => stageOf(entry) === undefined),
});

export const selectorOf = (entry: SelectorConfig | undefined): LabelSelector => entry?.machineLabelSelector ?? {};

export const matchesAll = ({ matchLabels, matchExpressions }: LabelSelector): boolean =>
  Object.keys(matchLabels ?? {}).length === 0 && !matchExpressions?.length;

/** Gives equal text for equivalent selectors, since Rancher's UI writes empty fields that its controllers drop. */
export function meaningOfSelector({ matchLabels, matchExpressions }: LabelSelector): string {
  const requirements = [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => [key, 'In', value]),
    ...(matchExpressions ?? []).map(({ key, operator, values }) => [key, operator, ...(values ?? []).toSorted()]),
  ];
  return JSON.stringify(requirements.sort());
}

export const valueAt = ({ global, entries }: Lists, place: number): unknown =>
  place === GLOBAL ? global : entries[place]?.config?.[KUBELET_ARG];

export const hasList = (entry: SelectorConfig): boolean => entry.config?.[KUBELET_ARG] !== undefined;

/** Gives equal text for lists that give every machine the same flags through the same selectors, however they are written. */
export const meaningOf = ({ global, entries }: Lists): string =>
  JSON.stringify([
    listOf(global),
    entries.filter(hasList).map((entry) => [meaningOfSelector(selectorOf(entry)), listOf(entry.config?.[KUBELET_ARG])]),
  ]);

/** The last match wins, and lists never merge. */
export const placeInForce = ({ entries }: Lists, labels: Labels): number =>
  entries.findLastIndex((entry) => hasList(entry) && selects(selectorOf(entry), labels));

export const effective = (lists: Lists, labels: Labels): string[] =>
  listOf(valueAt(lists, placeInForce(lists, labels)));

export const configuredFlags = ({ cluster }: Rke2Snapshot, machine: Machine): string[] =>
  effective(listsOf(cluster.spec.rkeConfig), labelsOf(machine));

export const placesOf = ({ entries }: Lists): number[] => [GLOBAL, ...entries.keys()];

const nameOfPlace = (place: number): string =>
  place === GLOBAL ? 'machineGlobalConfig' : `machineSelectorConfig[${place}]`;

export function shreddedLists({ cluster }: Rke2Snapshot): Finding[] {
  const lists = listsOf(cluster.spec.rkeConfig);
  return placesOf(lists).flatMap((place) => {
    const list = listOf(valueAt(lists, place));
    if (!isShredded(list)) return [];
    const message = `kubelet-arg in ${nameOfPlace(place)} is a list of single characters, as Rancher's UI makes of a string. No kubelet starts with it.`;
    const whole = [list.filter((item) => item.length <= 1).join(''), ...list.filter((item) => item.length > 1)];
    const hint = `Edit the cluster's YAML in Rancher, and make it a list with one item for each flag, such as ${JSON.stringify(whole)}.`;
    return [blocker('BROKEN_KUBELET_ARGS', message, hint)];
  });
}

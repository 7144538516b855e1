import { z } from 'zod';
import type { SourceChange } from '../../../../../contract/plan.js';
import { type LabelSelector, selects } from '../../../../../kubernetes/objects.js';
import { canonicalJson, sha256 } from '../../../../../platform/json.js';
import type { RkeSettings, SelectorConfig } from '../../../client/wire.js';
import { type PatchOperation, pointer } from '../../../client/writes.js';
import { applyFlags, type FlagChange, listOf, sameList } from '../flags.js';
import {
  GLOBAL,
  hasList,
  KUBELET_ARG,
  type Labels,
  type Lists,
  matchesAll,
  meaningOf,
  meaningOfSelector,
  placeInForce,
  placesOf,
  selectorOf,
  stageOf,
  valueAt,
} from './lists.js';

/** A change to one of the user's lists. A list of edits runs from the last place to the first, so no place shifts. */
const editSchema = z.object({
  place: z.number(),
  /** This is copied from the Cluster, where Rancher allows nulls and empty fields, so it is kept as it is. */
  selector: z.custom<LabelSelector>(),
  /** `insert` makes a new entry at `place`, and `drop` removes the entry. */
  entry: z.enum(['insert', 'drop']).optional(),
  /** Each of these is absent where there is no list. */
  from: z.array(z.string()).optional(),
  to: z.array(z.string()).optional(),
});
export type Edit = z.infer<typeof editSchema>;

const inOrder = (edits: Edit[]): Edit[] =>
  edits.toSorted((a, b) => b.place - a.place || Number(a.entry === 'insert') - Number(b.entry === 'insert'));

function listAt(lists: Lists, place: number): string[] | undefined {
  const value = valueAt(lists, place);
  return value === undefined ? undefined : listOf(value);
}

function inPlace(lists: Lists, place: number, change: FlagChange): Edit[] {
  const from = listAt(lists, place);
  const to = applyFlags(from ?? [], change);
  return sameList(from ?? [], to) ? [] : [{ place, selector: selectorOf(lists.entries[place]), from, to }];
}

/** Edits every list that can be in force, and adds one for the machines that no list reaches. */
function editsForAll(lists: Lists, change: FlagChange): Edit[] {
  const { global, entries } = lists;
  const base = entries.findLastIndex((entry) => hasList(entry) && matchesAll(selectorOf(entry)));
  const edits = placesOf(lists)
    .filter((place) => place >= base && valueAt(lists, place) !== undefined)
    .flatMap((place) => inPlace(lists, place, change));
  const to = applyFlags([], change);
  if (base >= 0 || global !== undefined || to.length === 0) return edits;
  // Rancher's UI shows the first entry without a selector. Behind another list, it would shadow that list.
  const shown = entries.findIndex((entry) => matchesAll(selectorOf(entry)));
  const usable = shown >= 0 && !entries.slice(0, shown).some(hasList);
  return [...edits, usable ? { place: shown, selector: {}, to } : { place: 0, selector: {}, entry: 'insert', to }];
}

function both(a: LabelSelector, b: LabelSelector): LabelSelector {
  const matchLabels = { ...a.matchLabels, ...b.matchLabels };
  const matchExpressions = [...(a.matchExpressions ?? []), ...(b.matchExpressions ?? [])];
  return {
    ...(Object.keys(matchLabels).length > 0 && { matchLabels }),
    ...(matchExpressions.length > 0 && { matchExpressions }),
  };
}

/** A list that serves only chosen machines is edited. Any other gets a narrower copy, which later entries still shadow. */
function editsForSome(lists: Lists, change: FlagChange, scope: LabelSelector, machines: Labels[]): Edit[] {
  const { entries } = lists;
  const chosen = machines.filter((labels) => selects(scope, labels));
  return [...new Set(chosen.map((labels) => placeInForce(lists, labels)))].flatMap((place): Edit[] => {
    const [edit] = inPlace(lists, place, change);
    if (!edit) return [];
    const served = machines.filter((labels) => placeInForce(lists, labels) === place);
    if (!matchesAll(edit.selector) && served.every((labels) => selects(scope, labels))) return [edit];
    const first = entries.findIndex(hasList);
    const at = place !== GLOBAL ? place + 1 : first < 0 ? entries.length : first;
    return [{ place: at, selector: both(edit.selector, scope), entry: 'insert', to: edit.to }];
  });
}

/** The edits after which Rancher gives the machines in `scope` their changed lists, and all others the same as before. */
export function editsFor(lists: Lists, change: FlagChange, scope: LabelSelector, machines: Labels[]): Edit[] {
  return inOrder(matchesAll(scope) ? editsForAll(lists, change) : editsForSome(lists, change, scope, machines));
}

/** What a revert needs to know of the upgrade that it takes back. */
export const takeBackSchema = z.object({
  edits: z.array(editSchema),
  /** The earlier fingerprint identifies lists that never got the edits, even if one resembles an edit's result. */
  before: z.string(),
});
export type TakeBack = z.infer<typeof takeBackSchema>;

export const fingerprintOf = (lists: Lists): string => sha256(meaningOf(lists));

/** The form of fingerprint that upgrades stored by the first release carry. */
const literalFingerprintOf = (lists: Lists): string =>
  sha256(canonicalJson(placesOf(lists).map((place) => [selectorOf(lists.entries[place]), listAt(lists, place)])));

/** Gives the edits that take `made` back, or undefined if someone has changed one of those lists since. */
export function editsBack(lists: Lists, made: TakeBack): Edit[] | undefined {
  if ([fingerprintOf(lists), literalFingerprintOf(lists)].includes(made.before)) return [];
  const edits: Edit[] = [];
  for (const [index, { place: was, selector, entry, from, to }] of made.edits.entries()) {
    const count = (kind: Edit['entry']): number =>
      made.edits.slice(index + 1).filter((edit) => edit.entry === kind).length;
    const expected = was + count('insert') - count('drop');
    const places = placesOf(lists).filter(
      (place) =>
        (place === GLOBAL) === (was === GLOBAL) &&
        !edits.some((edit) => edit.place === place) &&
        meaningOfSelector(selectorOf(lists.entries[place])) === meaningOfSelector(selector),
    );
    // Of entries with the same selector and list, the one that is meant sits where the edits left it.
    places.sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
    const holding = (list: string[] | undefined): number | undefined =>
      places.find((place) => canonicalJson(listAt(lists, place)) === canonicalJson(list));
    const place = to && holding(to);
    if (place !== undefined) {
      const alone = Object.keys(lists.entries[place]?.config ?? {}).length === 1;
      edits.push({ place, selector, from: to, to: from, ...(entry === 'insert' && alone && { entry: 'drop' }) });
    } else if (entry === 'drop') {
      if (holding(from) === undefined)
        edits.push({ place: Math.min(expected, lists.entries.length), selector, entry: 'insert', to: from });
    } else if (entry !== 'insert' && holding(from) === undefined) return undefined;
  }
  return inOrder(edits);
}

const newEntry = ({ selector, to }: Pick<Edit, 'selector' | 'to'>): SelectorConfig => ({
  ...(!matchesAll(selector) && { machineLabelSelector: selector }),
  config: { [KUBELET_ARG]: to },
});

export function afterEdits(lists: Lists, edits: Edit[]): Lists {
  const entries = [...lists.entries];
  let { global } = lists;
  for (const edit of edits) {
    const { place, entry, to } = edit;
    if (place === GLOBAL) global = to;
    else if (entry === 'insert') entries.splice(place, 0, newEntry(edit));
    else if (entry === 'drop') entries.splice(place, 1);
    else entries[place] = { ...entries[place], config: { ...entries[place]?.config, [KUBELET_ARG]: to } };
  }
  return { global, entries };
}

const ENTRIES = pointer('spec', 'rkeConfig', 'machineSelectorConfig');

export function appendEntry(settings: RkeSettings, selector: LabelSelector, to: string[]): PatchOperation {
  const value = newEntry({ selector, to });
  return settings.machineSelectorConfig
    ? { op: 'add', path: `${ENTRIES}/-`, value }
    : { op: 'add', path: ENTRIES, value: [value] };
}

const usersEntries = ({ machineSelectorConfig }: RkeSettings): SelectorConfig[] =>
  (machineSelectorConfig ?? []).filter((entry) => stageOf(entry) === undefined);

/** Makes the edits, provided that no entry of Drover's stands before one of the user's. */
export function editOperations(settings: RkeSettings, edits: Edit[]): PatchOperation[] {
  const users = usersEntries(settings);
  const changes = edits.map((edit): PatchOperation => {
    const { place, entry, to } = edit;
    const config =
      place === GLOBAL ? pointer('spec', 'rkeConfig', 'machineGlobalConfig') : `${ENTRIES}/${place}/config`;
    if (entry === 'insert') return { op: 'add', path: `${ENTRIES}/${place}`, value: newEntry(edit) };
    if (entry === 'drop') return { op: 'remove', path: `${ENTRIES}/${place}` };
    if (!to) return { op: 'remove', path: `${config}/${KUBELET_ARG}` };
    return (place === GLOBAL ? settings.machineGlobalConfig : users[place]?.config)
      ? { op: 'add', path: `${config}/${KUBELET_ARG}`, value: to }
      : { op: 'add', path: config, value: { [KUBELET_ARG]: to } };
  });
  const opens = !settings.machineSelectorConfig && edits.some(({ entry }) => entry === 'insert');
  return opens ? [{ op: 'add', path: ENTRIES, value: [] }, ...changes] : changes;
}

/** Drops Drover's entries and makes the edits. `bare` is what the field was before it had any entry. */
export function operationsFor(settings: RkeSettings, edits: Edit[], bare: [] | null | undefined): PatchOperation[] {
  const all = settings.machineSelectorConfig ?? [];
  const users = usersEntries(settings);
  const drops = all.flatMap((entry, place): PatchOperation[] =>
    users.includes(entry) ? [] : [{ op: 'remove', path: `${ENTRIES}/${place}` }],
  );
  const left = afterEdits({ global: undefined, entries: users }, edits).entries.length;
  const emptied: PatchOperation =
    bare === undefined ? { op: 'remove', path: ENTRIES } : { op: 'add', path: ENTRIES, value: bare };
  return [...drops.reverse(), ...editOperations(settings, edits), ...(left === 0 && all.length > 0 ? [emptied] : [])];
}

export function sourceChangeOf(resource: string, { place, selector, from, to }: Edit): SourceChange {
  const block = `machine_selector_config[${matchesAll(selector) ? 'no selector' : JSON.stringify(selector)}].config`;
  const attribute = `rke_config.${place === GLOBAL ? 'machine_global_config' : block}.${KUBELET_ARG}`;
  return { resource, attribute, from: from ?? null, to: to ?? null };
}

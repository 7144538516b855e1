import { type Effect, notKnown } from './effect.js';
import type { Resource } from './plan-file.js';
import { at, differs, holdsUnknown, itemsOf, keysOf, listed, type Path, spell, textOf, UNKNOWN } from './values.js';

/** Holds a pool that is in the list both before and after, wherever it stands. */
export interface KeptPool {
  name: string;
  path: Path;
  before: unknown;
  after: unknown;
  /** The plan gives it marks of the pool that stood at its position. */
  isShifted: boolean;
}

const MARKS: Path[] = [
  ['machine_labels'],
  ['labels'],
  ['taints'],
  ['annotations'],
  ['config', 0, 'labels'],
  ['config', 0, 'taints'],
];

const nameOf = (pool: unknown): string | undefined => textOf(at(pool, 'name'));
export const namesIn = (pools: unknown): string[] => itemsOf(pools).flatMap((pool) => nameOf(pool) ?? []);

const entriesOf = (marks: unknown): unknown[] =>
  Array.isArray(marks) ? marks : keysOf(marks).map((key) => [key, at(marks, key)]);

function inheritedMarks(before: unknown, after: unknown, predecessor: unknown): string[] {
  const inherited = MARKS.filter((path) => {
    const has = (pool: unknown, entry: unknown): boolean =>
      entriesOf(at(pool, ...path)).some((other) => !differs(entry, other));
    return entriesOf(at(after, ...path)).some((entry) => has(predecessor, entry) && !has(before, entry));
  });
  return inherited.map((path) => String(path.at(-1)));
}

function removal(names: string[], path: Path, after: unknown): Effect[] {
  if (names.length === 0) return [];
  // Rancher's provider writes a name that is not known yet as an empty one.
  if (after === UNKNOWN || itemsOf(after).some((pool) => !nameOf(pool)))
    return [notKnown(`a name in ${String(path.at(-1))}`, names, 'TF_DELETES_POOL')];
  return [
    {
      code: 'TF_DELETES_POOL',
      does: `leaves ${listed(names)} out of ${spell(path)}`,
      outcome: (where) => `Every node of ${where} would be deleted at once.`,
      pools: names,
      hint: 'A pool is known by its name, so a renamed one is deleted too. Put it back, or move its workloads first.',
    },
  ];
}

/** Matches the pools of a list by name, since Terraform's own diff goes by position. */
export function comparePools(resource: Resource, path: Path): { kept: KeptPool[]; effects: Effect[] } {
  const [befores, afters] = [itemsOf(at(resource.before, ...path)), at(resource.after, ...path)];
  const staying = namesIn(afters);
  const gone = namesIn(befores).filter((name) => !staying.includes(name));
  const effects = removal(gone, path, afters);
  const kept = itemsOf(afters).flatMap((after, index): KeptPool[] => {
    const name = nameOf(after);
    const before = befores.find((pool) => nameOf(pool) === name);
    if (!name || !before) return [];
    const predecessor = befores[index];
    const marks = predecessor === before || holdsUnknown(before) ? [] : inheritedMarks(before, after, predecessor);
    if (marks.length > 0)
      effects.push({
        code: 'TF_SHIFTS_POOLS',
        does: `gives ${name} the ${listed(marks)} of ${nameOf(predecessor)}, which stood at its position`,
        outcome: (where) => `The nodes of ${where} would attract, repel or scale as that pool's did.`,
        pools: [name],
        hint: `Write out the ${listed(marks)} of every pool, or keep each pool at its position in the list.`,
      });
    return [{ name, path: [...path, index], before, after, isShifted: marks.length > 0 }];
  });
  return { kept, effects };
}

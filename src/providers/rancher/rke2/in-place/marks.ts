import { z } from 'zod';
import type { ChangeOf } from '../../../../contract/changes.js';
import { parseTaint, taintId } from '../../../../contract/node-changes.js';
import type { Taint } from '../../../../kubernetes/objects.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import { startedWith } from './nodes.js';

/** The labels and taints of a pool or a node. */
export interface Marks {
  labels?: Record<string, string> | null;
  taints?: Taint[] | null;
}

/** The values that some labels and taints should have. Null removes one, and any that is not named stays. */
export const wantedMarksSchema = z.object({
  labels: z.record(z.string(), z.string().nullable()),
  /** Each key has the form `key:Effect`. */
  taints: z.record(z.string(), z.string().nullable()),
  /** A revert puts the taints back in this order, since another order would restart the pool's nodes. */
  order: z.array(z.string()).optional(),
});
export type WantedMarks = z.infer<typeof wantedMarksSchema>;

/** The labels and taints that the node's service was last started with, or undefined while that is not known. */
export function marksAtStart(snapshot: Rke2Snapshot, machine: Machine): Marks | undefined {
  const labels = startedWith(snapshot, machine, 'node-label')?.map((pair) => pair.split('='));
  return (
    labels && {
      labels: Object.fromEntries(labels.map(([key = '', value = '']) => [key, value])),
      taints: startedWith(snapshot, machine, 'node-taint')?.map(parseTaint),
    }
  );
}

const mapOf = <Value>(keys: string[], valueOf: (key: string) => Value): Record<string, Value> =>
  Object.fromEntries(keys.toSorted().map((key) => [key, valueOf(key)]));

export function wantedBy({ labels, taints }: ChangeOf<'node-metadata'>): WantedMarks {
  const set = (taints?.set ?? []).map(parseTaint).map((taint) => [taintId(taint), taint.value ?? ''] as const);
  return {
    labels: { ...labels?.set, ...mapOf(labels?.remove ?? [], () => null) },
    taints: { ...Object.fromEntries(set), ...mapOf(taints?.remove ?? [], () => null) },
  };
}

/** Gives the value that a pool or a node has for each key in `named`. */
export function valuesIn({ labels, taints }: Marks, named: WantedMarks): WantedMarks {
  const values = new Map(Object.entries(labels ?? {}));
  const tainted = new Map(taints?.map((taint) => [taintId(taint), taint.value ?? '']));
  return {
    labels: mapOf(Object.keys(named.labels), (key) => values.get(key) ?? null),
    taints: mapOf(Object.keys(named.taints), (id) => tainted.get(id) ?? null),
  };
}

function showTaint(id: string, value: string): string {
  return value === '' ? id : id.replace(':', () => `=${value}:`);
}

const present = (values: Record<string, string | null>): [string, string][] =>
  Object.keys(values)
    .sort()
    .flatMap((key) => (typeof values[key] === 'string' ? [[key, values[key]]] : []));

export function showMarks({ labels, taints }: WantedMarks): string {
  return (
    [...present(labels).map((pair) => pair.join('=')), ...present(taints).map((pair) => showTaint(...pair))].join(
      ' ',
    ) || 'none'
  );
}

export const hasMarks = (marks: Marks, wanted: WantedMarks): boolean =>
  showMarks(valuesIn(marks, wanted)) === showMarks(wanted);

export function withMarks(
  { labels, taints }: Marks,
  wanted: WantedMarks,
): { labels: Record<string, string>; taints: Taint[] } {
  const result = new Map(taints?.map((taint) => [taintId(taint), taint]));
  for (const [id, value] of Object.entries(wanted.taints).sort()) {
    if (value === null) result.delete(id);
    else if (!result.has(id) || (result.get(id)?.value ?? '') !== value)
      result.set(id, parseTaint(showTaint(id, value)));
  }
  const place = (taint: Taint): number => (wanted.order?.indexOf(taintId(taint)) ?? -1) >>> 0;
  return {
    labels: Object.fromEntries(present({ ...labels, ...wanted.labels })),
    taints: [...result.values()].sort((a, b) => place(a) - place(b)),
  };
}

export function asChange({ labels, taints }: WantedMarks): ChangeOf<'node-metadata'> {
  const absent = (values: Record<string, string | null>): string[] =>
    Object.keys(values).filter((key) => values[key] === null);
  return {
    type: 'node-metadata',
    labels: { set: Object.fromEntries(present(labels)), remove: absent(labels) },
    taints: { set: present(taints).map((pair) => showTaint(...pair)), remove: absent(taints) },
  };
}

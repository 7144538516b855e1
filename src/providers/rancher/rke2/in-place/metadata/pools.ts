import type { SourceChange } from '../../../../../contract/plan.js';
import { canonicalJson } from '../../../../../platform/json.js';
import type { MachinePool, Rke2Snapshot } from '../../snapshot.js';
import { type PatchOperation, pointer } from '../../../client/writes.js';
import { terraformResource } from '../nodes.js';
import { hasMarks, type Marks, type WantedMarks, withMarks } from '../marks.js';

function poolEdits({ spec }: MachinePool, wanted: WantedMarks): { field: keyof Marks; from: unknown; to: object }[] {
  const [before, after] = [withMarks(spec, { labels: {}, taints: {} }), withMarks(spec, wanted)];
  if (hasMarks(spec, wanted)) return [];
  return (['labels', 'taints'] as const)
    .filter((field) => canonicalJson(before[field]) !== canonicalJson(after[field]))
    .map((field) => ({ field, from: spec[field] ?? null, to: after[field] }));
}

/** Each pool is tested by name, since its place in the list may have moved. */
export function poolOperations({ pools }: Rke2Snapshot, wanted: Map<string, WantedMarks>): PatchOperation[] {
  return pools.flatMap((pool) => {
    const at = (field: string): string => pointer('spec', 'rkeConfig', 'machinePools', pool.index, field);
    const marks = wanted.get(pool.name);
    const operations = (marks ? poolEdits(pool, marks) : []).map(({ field, to }): PatchOperation =>
      Object.keys(to).length > 0 ? { op: 'add', path: at(field), value: to } : { op: 'remove', path: at(field) },
    );
    return operations.length > 0 ? [{ op: 'test', path: at('name'), value: pool.name }, ...operations] : [];
  });
}

export function poolSourceChanges(snapshot: Rke2Snapshot, byPool: Map<string, WantedMarks>): SourceChange[] {
  return snapshot.pools.flatMap((pool) => {
    const wanted = byPool.get(pool.name);
    return (wanted ? poolEdits(pool, wanted) : []).map(({ field, from, to }) => ({
      resource: terraformResource(snapshot),
      attribute: `rke_config.machine_pools[${JSON.stringify(pool.name)}].${field === 'labels' ? 'machine_labels' : field}`,
      from,
      to,
    }));
  });
}

// What a plan has to say of the parts of a combined change, whatever the provider.
import type { Change } from '../../contract/changes.js';
import type { ClusterRef } from '../../contract/cluster.js';
import { describeChange } from '../../contract/describe-change.js';
import type { Intent } from '../../contract/intent.js';
import { combine, partOf, partsOf } from '../../contract/parts.js';
import { type Finding, warning } from '../../contract/problem.js';
import { misfitOf } from '../../providers/catalog.js';
import type { ClusterView } from '../../providers/port/index.js';

/**
 * A campaign gives one combined change to clusters of many kinds, so each takes the parts that are meant for it.
 * If none is, the change stays whole, and its blockers leave the cluster out.
 */
export function fitParts<Given extends Pick<Intent, 'change'>>(
  intent: Given,
  cluster: ClusterRef,
  view: Pick<ClusterView, 'changes' | 'pools'>,
): { intent: Given; dropped: Finding[] } {
  const parts = intent.change.type === 'combined' ? intent.change.changes : [];
  const judged = parts.map((part) => ({ part, why: misfitOf(part, cluster, view) }));
  const change = combine(judged.flatMap(({ part, why }) => (why ? [] : [part])));
  const reasons = judged.flatMap(({ part, why }) => (why ? [`"${describeChange(part)}" (${why})`] : []));
  if (!change || reasons.length === 0) return { intent, dropped: [] };
  const hint = 'The other parts go ahead. If it needs such a change, give it a wave with its own intent.';
  const message = `${cluster.name} goes without ${reasons.join(', ')}.`;
  return { intent: { ...intent, change }, dropped: [warning('PART_LEFT_OUT', message, hint)] };
}

/** Names the parts of a reverted change that its revert leaves as they are. */
export function notReverted(reverted: Change | undefined, revert: Change): Finding[] {
  const staying = reverted ? partsOf(reverted).filter(({ type }) => !partOf(revert, type)) : [];
  const message = `The revert does not undo: ${staying.map(describeChange).join(', ')}.`;
  const hint = 'That part has no way back, or changed nothing. The nodes that have it keep it.';
  return staying.length > 0 ? [warning('NOT_REVERTED', message, hint)] : [];
}

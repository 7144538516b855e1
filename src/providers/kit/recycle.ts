// Which nodes a recycle builds anew. That is the same on every provider.
import { z } from 'zod';
import type { ChangeOf } from '../../contract/changes.js';
import { durationMs } from '../../contract/duration.js';
import { shown } from '../../contract/fields.js';
import { listSome, suggest } from '../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import { STATE_UNKNOWN } from '../../contract/unknown.js';
import { builtAtOf, type ClusterView, type Goal, type History, type NodeId, type NodeView } from '../port/index.js';

/** The nodes that were due at submission, and that instant. No node that is built later can be among them. */
export const recyclePinSchema = z.object({ at: z.number(), nodes: z.array(z.string()) }).optional();
export type RecyclePin = z.infer<typeof recyclePinSchema>;

type RecycleGoal = Goal<ChangeOf<'recycle'>, RecyclePin>;

interface Choice {
  nodes: NodeView[];
  findings: Finding[];
}

const isCovered = ({ pools }: RecycleGoal, { pool }: NodeView): boolean => pools?.includes(pool) ?? true;

/** People know a node by the name that the provider shows, or by the one that kubectl shows. */
const namesOf = ({ id, name, kube }: NodeView): string[] => [id, name, ...(kube ? [kube.metadata.name] : [])];

function byName(names: string[], goal: RecycleGoal, view: ClusterView): Choice {
  const known = new Map(view.nodes.flatMap((node) => namesOf(node).map((name) => [name, node] as const)));
  const nodes = [...new Set(names.flatMap((name) => known.get(name) ?? []))];
  const unknown = names.filter((name) => !known.has(name));
  const outside = nodes.filter((node) => !isCovered(goal, node)).map(({ name, pool }) => `${name} (${pool})`);
  const findings: Finding[] = [];
  if (unknown[0] !== undefined) {
    const choices = view.nodes.map(({ name }) => name);
    const hint = `A node that was replaced has a new name. ${suggest(unknown[0], choices)}`;
    findings.push(blocker('UNKNOWN_NODE', `The cluster has no node ${listSome(unknown.map(shown), 3)}.`, hint));
  }
  if (outside.length > 0) {
    const message = `"pools" leaves out the pool of ${listSome(outside, 3)}.`;
    findings.push(blocker('UNKNOWN_NODE', message, 'Add that pool, or leave "pools" out.'));
  }
  return { nodes, findings };
}

function byAge(olderThan: string, goal: RecycleGoal, view: ClusterView, { now, reimaged }: History): Choice {
  const covered = view.nodes.filter((node) => isCovered(goal, node));
  const nodes = covered.filter((node) => (builtAtOf(node, reimaged) ?? Infinity) <= now - durationMs(olderThan));
  const ageless = covered.filter((node) => builtAtOf(node, reimaged) === undefined).map(({ name }) => name);
  if (ageless.length === 0) return { nodes, findings: [] };
  const fact = `The age of ${listSome(ageless, 3)} is not known`;
  const finding = view.kubernetesProblem
    ? blocker(
        'AGE_UNKNOWN',
        `${fact}, since the Kubernetes API is out of reach: ${view.kubernetesProblem}.`,
        'Let Drover reach it, or name the workers in "nodes".',
      )
    : warning(STATE_UNKNOWN, `${fact}, since it has no Node object.`, 'To have it built anew, name it in "nodes".');
  return { nodes, findings: [finding] };
}

/** Gives the nodes that are still to be built anew, and the pin that the plan must return. Only the first plan reads the view. */
export function dueForRecycling(
  goal: RecycleGoal,
  history: History,
  viewOf: () => ClusterView,
): { due: Set<NodeId>; findings: Finding[]; pinned: RecyclePin } {
  const { nodes: names = [], olderThan } = goal.change;
  const { nodes, findings }: Choice = goal.pinned
    ? { nodes: [], findings: [] }
    : olderThan === undefined
      ? byName(names, goal, viewOf())
      : byAge(olderThan, goal, viewOf(), history);
  const pinned = goal.pinned ?? { at: history.now, nodes: nodes.map(({ id }) => id) };
  // A reimaged node keeps its id. An upgrade that had the cluster first may have reimaged it since the submission.
  const proved = new Set(history.proved);
  const isDone = (id: NodeId): boolean => proved.has(id) || (history.reimaged?.[id] ?? 0) > pinned.at;
  return { due: new Set(pinned.nodes.filter((id) => !isDone(id))), findings, pinned };
}

import type { AuditedNode } from '../../contract/audit.js';
import { describeChange } from '../../contract/describe-change.js';
import type { Actor } from '../../contract/event.js';
import { unknownsIn } from '../../contract/unknown.js';
import { takesNodes, type UpgradeState } from '../../upgrades/domain/state.js';
import { presentNode, type StepProgress, stepsOf } from '../../upgrades/http/nodes.js';

/** The part of a row that says what became of the node. */
export type Outcome = Pick<AuditedNode, 'node' | 'replacedBy' | 'from' | 'to' | 'status' | 'provedAt'>;

/** Stands for all the nodes of a cluster that cannot be named. */
export const unnamed = (status: Outcome['status'], to: string): Outcome => ({
  node: null,
  replacedBy: null,
  from: '',
  to,
  status,
  provedAt: null,
});

/** A cloud does not say which new node took whose place, so a group's old and new nodes are paired in the order of their names. */
function membersOfGroup(group: Outcome, before: string[] | undefined, after: string[]): Outcome[] {
  const added = after.filter((name) => !before?.includes(name)).sort();
  if (!before?.length) return [{ ...group, replacedBy: added.join(', ') || null }];
  const gone = before.filter((name) => !after.includes(name)).sort();
  return before.map((node) => {
    const index = gone.indexOf(node);
    const own = index < 0 ? [] : added.slice(index, index === gone.length - 1 ? undefined : index + 1);
    return { ...group, node, replacedBy: own.join(', ') || null };
  });
}

function outcomesOf(progress: StepProgress): Outcome[] {
  const { step, trace } = progress;
  if (!takesNodes(step)) return [];
  const { name, replacedBy, from, to, status, provedAt } = presentNode(progress);
  const outcome = { node: name, replacedBy, from, to, status, provedAt };
  const { proved = [], successor, tookInstead } = trace;
  if (step.kind === 'group') return membersOfGroup(outcome, step.members, proved);
  // Rancher may take the nodes in another order than the plan foresaw. The row is of the node that it took.
  const other = tookInstead ?? (successor ? undefined : proved.find((id) => id !== step.node));
  return [other ? { ...outcome, node: other, to: successor ? to : step.to } : outcome];
}

/** A node that takes several steps is done when all are. Steps that go on from each other, such as two minors, read as one. */
function merged(first: Outcome, next: Outcome): Outcome {
  const goesOn = first.to.startsWith(next.from) || next.from.startsWith(first.to) || first.from === next.from;
  const isDone = first.status === 'done';
  return {
    node: first.node,
    replacedBy: next.replacedBy ?? first.replacedBy,
    from: goesOn ? first.from : `${first.from}, ${next.from}`,
    to: goesOn ? next.to : `${first.to}, ${next.to}`,
    status: isDone ? next.status : first.status,
    provedAt: isDone ? next.provedAt : null,
  };
}

/** Gives one outcome for each node, in the order of their names. */
export function byNode(steps: StepProgress[]): Outcome[] {
  const nodes = new Map<string, Map<string, Outcome>>();
  for (const progress of steps) {
    for (const outcome of outcomesOf(progress)) {
      const name = outcome.node ?? '';
      // Of a step that was started again, the last try counts.
      nodes.set(name, (nodes.get(name) ?? new Map<string, Outcome>()).set(progress.step.key, outcome));
    }
  }
  return [...nodes].sort(([a], [b]) => a.localeCompare(b)).map(([, tries]) => [...tries.values()].reduce(merged));
}

function whyNotDone({ ended, halt, waiting }: UpgradeState, status: Outcome['status']): string | null {
  if (status === 'skipped') return 'A person skipped the node.';
  if (ended) return `The upgrade ended as ${ended.status}.`;
  return halt ? `${halt.problem.code}: ${halt.problem.message}` : (waiting?.message ?? null);
}

export function rowsOfUpgrade(state: UpgradeState, approvedBy: Actor | null): AuditedNode[] {
  const { id, cluster, intent, submittedBy, reverts, findings } = state;
  const row = (outcome: Outcome, detail: string | null): AuditedNode => ({
    cluster,
    ...outcome,
    upgrade: id,
    submittedBy,
    approvedBy,
    detail,
  });
  const ofDone = reverts ? `Reverts upgrade ${reverts}.` : null;
  return [
    ...byNode(stepsOf(state)).map((one) => row(one, one.status === 'done' ? ofDone : whyNotDone(state, one.status))),
    ...unknownsIn(findings).map(({ message }) => row(unnamed('unknown', describeChange(intent.change)), message)),
  ];
}

import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import type { StrategyPlan, Step } from '../../port/index.js';
import { carries, contradicts, describeValue, type Edit, valueOf } from './edit.js';
import { type Group, groupsOf } from './groups.js';
import type { HostedSnapshot } from './snapshot.js';
import type { HostedPlanInputs } from './stored.js';
import { CLOUDS } from './wire.js';

export type ChangePlan<Pinned> = StrategyPlan<Edit, Pinned>;

export const refuse = (finding: Finding): ChangePlan<never> => ({ steps: [], findings: [finding] });

export const chosenGroups = ({ goal, snapshot }: HostedPlanInputs): Group[] =>
  groupsOf(snapshot).filter(({ name }) => goal.pools?.includes(name) ?? true);

/** The id is the same for every target, so that a skip or a proof holds for the whole upgrade. */
export const idOfGroup = (name: string): string => `group ${name}`;

export function groupStep(
  edit: Edit,
  group: Group,
  { goal: { rollout }, snapshot: { cloud } }: HostedPlanInputs,
): Step<Edit> {
  const size = Math.max(group.nodes.length, group.size ?? 0, 1);
  return {
    key: `${idOfGroup(group.name)} ${edit.to}`,
    kind: 'group',
    stage: `groups ${edit.field === 'version' ? edit.to : edit.field}`,
    name: group.name,
    action: 'roll',
    node: idOfGroup(group.name),
    members: group.nodes.map(({ metadata }) => metadata.name).sort(),
    pool: group.name,
    from: describeValue(edit.field, edit.field === 'version' ? group.version : valueOf(cloud, group.entry, edit.field)),
    to: describeValue(edit.field, edit.to),
    // Each node after the first adds a quarter of a node's time.
    timeoutMs: Math.round(rollout.nodeTimeoutMs * (1 + (size - 1) / 4)),
    data: edit,
  };
}

/** Both the cloud and the Nodes must show the target. If the Nodes cannot be read, a completed step counts for them. */
export function isDone(edit: Edit, group: Group, { snapshot: { cloud, nodes }, completed }: HostedPlanInputs): boolean {
  if (!carries(cloud, group.entry, edit)) return false;
  if (!nodes) return completed.some((key) => key.startsWith(`${idOfGroup(group.name)} `));
  return !group.nodes.some((node) => contradicts(node, edit));
}

/** The cloud is idle and shows the target, so writing it again would start nothing. */
export function stuckGroup(edit: Edit, group: Group, { cloud, operator }: HostedSnapshot): Finding[] {
  const behind = group.nodes.filter((node) => contradicts(node, edit)).map(({ metadata }) => metadata.name);
  if (operator !== 'idle' || behind.length === 0 || !carries(cloud, group.entry, edit)) return [];
  const { title } = CLOUDS[cloud];
  return [
    blocker(
      'NODES_DISAGREE',
      `${title} shows node group ${group.name} on ${describeValue(edit.field, edit.to)}, but these nodes do not: ${listSome(behind, 3)}. Rancher cannot start that roll again.`,
      `Finish it in ${title}, or leave the group out of pools.`,
    ),
  ];
}

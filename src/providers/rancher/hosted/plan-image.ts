import type { ChangeOf } from '../../../contract/changes.js';
import { shown } from '../../../contract/fields.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import type { Goal, History } from '../../port/index.js';
import { type Edit, valueOf } from './edit.js';
import { ignoredEdit, obeys } from './findings.js';
import { amiOf, type Group } from './groups.js';
import type { HostedSnapshot } from './snapshot.js';
import { chosenGroups, type Draft, groupStep, idOfGroup, isDone, refuse, stuckGroup } from './steps.js';

/** What a revert brings each group back to. */
type Targets = { group: string; to: string }[];

const imageChange = (field: Edit['field'], value: string): ChangeOf<'image'> =>
  field === 'imageId' ? { type: 'image', image: value } : { type: 'image', launchTemplateVersion: Number(value) };

function userDataFindings({ name, entry }: Group): Finding[] {
  if (!entry.userData || entry.userData.includes('Content-Type: multipart/mixed')) return [];
  return [
    blocker(
      'USER_DATA_NOT_MULTIPART',
      `The user data of node group ${name} is not MIME multipart, so Rancher would refuse to make a launch template version.`,
      'Wrap it in a document with "Content-Type: multipart/mixed".',
    ),
  ];
}

export function planImage(change: ChangeOf<'image'>, goal: Goal, snapshot: HostedSnapshot, history: History): Draft {
  const { image, launchTemplateVersion } = change;
  if (image !== undefined && !/^ami-[0-9a-f]{8,17}$/.test(image))
    return refuse(
      blocker('INVALID_IMAGE', `${shown(image)} is not the id of an AMI.`, 'Give one such as ami-0123456789abcdef0.'),
    );
  const field = image === undefined ? 'launchTemplate.version' : 'imageId';
  const targets = goal.pinned as Targets | undefined;
  const runsImage = ({ nodes }: Group): boolean =>
    image !== undefined && nodes.length > 0 && nodes.every((node) => amiOf(node) === image);
  const work = chosenGroups(goal, snapshot).flatMap((group) => {
    const to = targets?.find((target) => target.group === group.name)?.to ?? image ?? String(launchTemplateVersion);
    const edit: Edit = { group: group.name, field, to };
    const matches = obeys(group, field) ? isDone(edit, group, snapshot, history) : runsImage(group);
    return matches || history.skipped.includes(idOfGroup(group.name)) ? [] : [{ group, edit }];
  });

  const findings = work.flatMap(({ group, edit }) => {
    const ignored = ignoredEdit(edit, group);
    return ignored ? [ignored] : [...stuckGroup(edit, group, snapshot), ...userDataFindings(group)];
  });
  const movable = work.filter(({ group }) => obeys(group, field));
  const back: Targets = movable.map(({ group, edit }) => ({
    group: group.name,
    to: valueOf(snapshot.cloud, group.entry, field) ?? edit.to,
  }));
  return {
    steps: movable.map(({ group, edit }) => groupStep(edit, group, goal, snapshot)),
    findings,
    undo: back[0] && { change: imageChange(field, back[0].to), pools: back.map(({ group }) => group), pinned: back },
  };
}

import { z } from 'zod';
import type { ChangeOf } from '../../../contract/changes.js';
import { shown } from '../../../contract/fields.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import type { PlanInputs } from '../../kit/strategy.js';
import { type Edit, valueOf } from './edit.js';
import { ignoredEdit, obeys } from './findings.js';
import { amiOf, type Group } from './groups.js';
import { chosenGroups, type ChangePlan, groupStep, idOfGroup, isDone, refuse, stuckGroup } from './steps.js';
import type { HostedTypes } from './stored.js';

/** Only a revert has a pin, which takes each group back to its own image. */
export const revertPinSchema = z.array(z.object({ group: z.string(), to: z.string() })).nullish();

export type ImageTypes = HostedTypes<ChangeOf<'image'>, z.infer<typeof revertPinSchema>>;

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

export function planImage(inputs: PlanInputs<ImageTypes>): ChangePlan<ImageTypes['pinned']> {
  const { goal, snapshot, skipped } = inputs;
  const { image, launchTemplateVersion } = goal.change;
  if (image !== undefined && !/^ami-[0-9a-f]{8,17}$/.test(image))
    return refuse(
      blocker('INVALID_IMAGE', `${shown(image)} is not the id of an AMI.`, 'Give one such as ami-0123456789abcdef0.'),
    );
  const field = image === undefined ? 'launchTemplate.version' : 'imageId';
  const runsImage = ({ nodes }: Group): boolean =>
    image !== undefined && nodes.length > 0 && nodes.every((node) => amiOf(node) === image);
  const work = chosenGroups(inputs).flatMap((group) => {
    const to = goal.pinned?.find((target) => target.group === group.name)?.to ?? image ?? String(launchTemplateVersion);
    const edit: Edit = { group: group.name, field, to };
    const matches = obeys(group, field) ? isDone(edit, group, inputs) : runsImage(group);
    return matches || skipped.includes(idOfGroup(group.name)) ? [] : [{ group, edit }];
  });

  const findings = work.flatMap(({ group, edit }) => {
    const ignored = ignoredEdit(edit, group);
    return ignored ? [ignored] : [...stuckGroup(edit, group, snapshot), ...userDataFindings(group)];
  });
  const movable = work.filter(({ group }) => obeys(group, field));
  const back = movable.map(({ group, edit }) => ({
    group: group.name,
    to: valueOf(snapshot.cloud, group.entry, field) ?? edit.to,
  }));
  return {
    steps: movable.map(({ group, edit }) => groupStep(edit, group, inputs)),
    findings,
    undo: back[0] && { change: imageChange(field, back[0].to), pools: back.map(({ group }) => group), pinned: back },
  };
}

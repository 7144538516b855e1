import { listSome } from '../../../contract/nearest.js';
import type { Problem } from '../../../contract/problem.js';
import { isReady, type KubeNode } from '../../../kubernetes/objects.js';
import { carries, contradicts, describeValue, type Edit, meets, valueOf, valueOnNode } from './edit.js';
import { ignoredEdit, unmanagedList } from './findings.js';
import { type Group, isOnRanchersTemplate } from './groups.js';
import { harmOfList } from './guard.js';
import { listHold } from './holds.js';
import { cloudList, entryNamed, isUpdating, namesOf, wantedList } from './snapshot.js';
import type { HostedInputs, HostedNotes } from './stored.js';
import type { UpdateTarget } from './target.js';
import { CLOUDS } from './wire.js';

/** The end of a uid is enough to tell the Nodes of one group apart. */
const shortUid = ({ metadata }: KubeNode): string => (metadata.uid ?? metadata.name).slice(-12);
const namesOfNodes = (nodes: KubeNode[]): string =>
  listSome(
    nodes.map(({ metadata }) => metadata.name),
    3,
  );

function obstacleTo(edit: Edit, group: Group, { goal, snapshot }: HostedInputs): Problem | undefined {
  const { cloud } = snapshot;
  const { title } = CLOUDS[cloud];
  const list = wantedList(snapshot);
  const finding =
    ignoredEdit(edit, group) ??
    (list || goal.accept.includes('UNMANAGED_NODE_GROUPS') ? undefined : unmanagedList(snapshot));
  if (finding) return { code: finding.code, message: finding.message, hint: finding.hint };
  const updating = namesOf(
    cloud,
    cloudList(snapshot).filter((entry) => isUpdating(cloud, entry)),
  );
  const harm =
    updating.length > 0
      ? `${title} is updating ${listSome(updating)}`
      : harmOfList(list ?? cloudList(snapshot), snapshot);
  if (harm) {
    return {
      code: 'UNSAFE_NODE_GROUPS',
      message: `Node group ${group.name} was left alone: ${harm}.`,
      hint: `Retry once Rancher and ${title} show the same groups, and none is changing.`,
    };
  }
  if (group.nodes.length > 0 || !group.size) return undefined;
  return {
    code: 'NODES_NOT_FOUND',
    message: `Node group ${group.name} should have ${group.size} nodes, but no Node is labelled as one of them, so Drover could not verify its roll.`,
    hint: `Have its nodes join with the label ${CLOUDS[cloud].groupLabel}=${group.name} and retry, or skip the group.`,
  };
}

function lackOf(edit: Edit, { nodes, size }: Group, outdated: KubeNode[]): string | undefined {
  if (outdated.length > 0) return `Not yet on ${describeValue(edit.field, edit.to)}: ${namesOfNodes(outdated)}.`;
  const unfit = nodes.filter((node) => !isReady(node) || node.spec?.unschedulable);
  if (unfit.length > 0) return `Not Ready or not schedulable: ${namesOfNodes(unfit)}.`;
  return nodes.length === 0 && size ? 'None of its nodes has joined.' : undefined;
}

/** A failed roll leaves some Nodes done already. A label can say so only if it differs between Nodes. */
function noteNodes(edit: Edit, nodes: KubeNode[]): HostedNotes {
  const telling = edit.field === 'version' || nodes.some((node) => contradicts(node, edit));
  const isDone = (node: KubeNode): boolean => telling && meets(edit, valueOnNode(node, edit.field));
  return {
    nodesToGo: nodes.filter((node) => !isDone(node)).map(shortUid),
    nodesToStay: nodes.filter(isDone).map(shortUid),
  };
}

export function groupTarget(edit: Edit, group: Group, inputs: HostedInputs): UpdateTarget {
  const { snapshot, notes } = inputs;
  const { cloud, resourceVersion } = snapshot;
  const { field } = edit;
  const { nodes, entry } = group;
  // Labels of a custom AMI can be missing or hard-coded, so no Node from before the write may remain either.
  const [toGo, toStay] = [new Set(notes.nodesToGo), new Set(notes.nodesToStay)];
  const old = nodes.filter((node) => toGo.has(shortUid(node)));
  const fresh = nodes.filter((node) => !toGo.has(shortUid(node)) && !toStay.has(shortUid(node)));
  const outdated = nodes.filter((node) => contradicts(node, edit) || old.includes(node));
  const unproved = snapshot.nodes ? lackOf(edit, group, outdated) : 'The Kubernetes API is out of reach.';
  const mislabelled = field !== 'version' && old.length === 0 ? outdated[0] : undefined;
  const listed = entryNamed(cloud, wantedList(snapshot), group.name);
  const wanted = valueOf(cloud, listed, field);
  const actual = valueOf(cloud, entry, field);
  const asShown = valueOf(cloud, entryNamed(cloud, cloudList(snapshot), group.name), field);
  const arrived = meets(edit, actual) && !isUpdating(cloud, entry);
  const fragile = isOnRanchersTemplate(group.kind);
  const to = describeValue(field, edit.to);

  return {
    name: `node group ${group.name}`,
    group: group.name,
    to,
    wanted: wanted === undefined ? undefined : describeValue(field, wanted),
    requested: carries(cloud, listed, edit),
    actual: describeValue(field, actual),
    arrived,
    begun: arrived || isUpdating(cloud, entry) || fresh.some((node) => !contradicts(node, edit)),
    unproved,
    seen: !unproved && nodes.length > 0,
    proved: nodes.map(({ metadata }) => metadata.name),
    result: nodes.length > 0 ? to : `${to} (as ${CLOUDS[cloud].title} reports it: the group has no node to show it)`,
    obstacle: obstacleTo(edit, group, inputs),
    disproof: mislabelled && {
      code: 'NODES_DISAGREE',
      message: `${CLOUDS[cloud].title} shows node group ${group.name} on ${to}, but the label of ${mislabelled.metadata.name} says ${describeValue(field, valueOnNode(mislabelled, field))}.`,
      hint: 'Check the instance in AWS. If the user data hard-codes that label and the instance is right, skip the group.',
    },
    fragile,
    hold: listHold(snapshot, { edit, fragile }),
    isNull: wantedList(snapshot) === null,
    write: { call: 'edit-group', edit, resourceVersion },
    withdrawal: { call: 'edit-group', edit: { ...edit, to: asShown ?? actual ?? edit.to }, resourceVersion },
    notes: noteNodes(edit, nodes),
  };
}

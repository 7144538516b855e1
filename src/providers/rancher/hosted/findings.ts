import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import type { Goal } from '../../port/index.js';
import { resetSettings, unsupportedNetwork } from './aks.js';
import type { Edit } from './edit.js';
import type { Group, GroupKind } from './groups.js';
import { cloudList, groupOfNode, namesOf, type HostedSnapshot, unsettled, wantedList } from './snapshot.js';
import { CLOUDS } from './wire.js';

const OBEYED: Record<GroupKind, Edit['field'] | undefined> = {
  'node-pool': 'version',
  'stock-ami': 'version',
  'custom-ami': 'imageId',
  'user-template': 'launchTemplate.version',
  'no-template': undefined,
};

export const obeys = ({ kind }: Group, field: Edit['field']): boolean => OBEYED[kind] === field;

/** Gives a blocker that names what works, if Rancher would ignore this edit or EKS refuse it. */
export function ignoredEdit({ field }: Edit, group: Group): Finding | undefined {
  if (obeys(group, field)) return undefined;
  const { name, kind, entry } = group;
  const asked = {
    version: 'a Kubernetes version',
    imageId: 'an AMI',
    'launchTemplate.version': 'a launch template version',
  }[field];
  const template = entry.launchTemplate?.name ?? entry.launchTemplate?.id;
  switch (kind) {
    case 'user-template':
      return blocker(
        'NEEDS_LAUNCH_TEMPLATE_VERSION',
        `Node group ${name} is on your own launch template ${template}, so Rancher would ignore ${asked} for it. It needs a launch template version.`,
        `Make a new version of ${template} in AWS, and give its number as launchTemplateVersion in an image change with pools: [${name}].`,
      );
    case 'custom-ami':
      return blocker(
        'NEEDS_AMI',
        `Node group ${name} runs the custom AMI ${entry.imageId} on Rancher's launch template, so it cannot take ${asked}. It needs an AMI.`,
        `Give the AMI as image in an image change with pools: [${name}].`,
      );
    case 'no-template':
      return blocker(
        'NO_LAUNCH_TEMPLATE',
        `Node group ${name} has no launch template, so Rancher would ignore ${asked} for it.`,
        'Update it in AWS (aws eks update-nodegroup-version), and leave it out of pools here.',
      );
    default:
      return blocker(
        'STOCK_AMI',
        `Node group ${name} runs the stock AMI on Rancher's launch template, so it cannot take ${asked}.`,
        'Use a kubernetes-version change for it, or leave it out of pools. A custom AMI needs a new node group.',
      );
  }
}

export function unmanagedList({ cloud, name }: HostedSnapshot): Finding {
  const { list, title } = CLOUDS[cloud];
  return blocker(
    'UNMANAGED_NODE_GROUPS',
    `Rancher does not manage the node groups of ${name} (${list} is null). To roll one, Drover must list them all there for a while, and then sets it back to null. Rancher deletes a group that is created in ${title} meanwhile, unless Drover sees it first.`,
    'Make sure that no person or tool creates a node group during the upgrade, and accept UNMANAGED_NODE_GROUPS.',
  );
}

/** Any write makes the operator apply the whole config, so this finds what else that would change. */
export function configFindings(snapshot: HostedSnapshot, movesControlPlane: boolean): Finding[] {
  const { cloud, config, upstream } = snapshot;
  const busy = unsettled(snapshot);
  const dropsZones = !!config.zone && config.locations == null && (upstream?.locations?.length ?? 0) > 1;
  return [
    busy && warning('CONTROL_PLANE_BUSY', `${busy}.`, 'The upgrade waits until that is over.'),
    wantedList(snapshot)?.length === 0 &&
      blocker(
        'UNSAFE_NODE_GROUPS',
        `${cloud}Config.${CLOUDS[cloud].list} is an empty list, which tells Rancher to delete every node group.`,
        'List every group there, or set it to null on an imported cluster.',
      ),
    movesControlPlane && resetSettings(snapshot),
    movesControlPlane && unsupportedNetwork(snapshot),
    dropsZones &&
      blocker(
        'UNSAFE_CONFIG',
        "The cluster's zones are not in Rancher's config, so any change could remove the nodes of all zones but one.",
        'Copy them into gkeConfig.locations first.',
      ),
  ].filter((finding) => typeof finding === 'object');
}

/** What a person should know before any of these groups rolls. */
export function rollFindings(groups: Group[], { rollout }: Goal, snapshot: HostedSnapshot): Finding[] {
  const { cloud, config, upstream, nodes } = snapshot;
  const { title, drain } = CLOUDS[cloud];
  const named = (pick: (group: Group) => unknown): string => listSome(groups.filter(pick).map(({ name }) => name));
  const empty = nodes && named((group) => group.nodes.length === 0);
  const unchecked = named(({ kind }) => kind === 'user-template');
  const selfMoving = named(({ entry }) => entry.management?.autoUpgrade);
  const autopilot = upstream?.autopilotConfig?.enabled === true;
  const selfMade = cloud === 'gke' ? namesOf(cloud, cloudList(snapshot)).filter((name) => name.startsWith('nap-')) : [];
  const loose = nodes?.filter((node) => !groupOfNode(cloud, node)).map(({ metadata }) => metadata.name) ?? [];
  return [
    warning(
      'CLOUD_ROLLS_GROUP',
      `Each step is a whole node group: ${title} drains and replaces its nodes, not Drover, and a group that is rolling cannot be paused. ${drain}`,
      'Pause, abort, windows and freezes act only between groups, so leave room in the window for a whole roll.',
    ),
    wantedList(snapshot) === null &&
      !autopilot &&
      (config.imported
        ? unmanagedList(snapshot)
        : blocker(
            'UNSAFE_NODE_GROUPS',
            'Rancher created this cluster, but its config lists no node groups.',
            'List every group in the config first.',
          )),
    autopilot && blocker('AUTOPILOT', 'GKE Autopilot upgrades its nodes itself.', 'Set scope: control-plane.'),
    rollout.drain === 'none' &&
      blocker('DRAIN_REQUIRED', `rollout.drain is "none", but ${title} always drains.`, 'Leave rollout.drain out.'),
    rollout.maxUnavailable !== 1 &&
      warning(
        'MAX_UNAVAILABLE_IGNORED',
        'rollout.maxUnavailable has no effect here: groups roll one at a time.',
        `How many nodes of a group go at once is a setting of the group in ${title}.`,
      ),
    empty &&
      warning(
        'EMPTY_GROUP',
        `No Node belongs to ${empty}, so Drover can only go by what ${title} reports of the change.`,
        'Check the first node that joins.',
      ),
    unchecked &&
      warning(
        'TEMPLATE_UNCHECKED',
        `Rancher cannot read the launch template of ${unchecked}, so neither the version nor its AMI can be checked beforehand.`,
        'Make sure in AWS that the version exists, and that its AMI is not newer than the control plane.',
      ),
    selfMoving &&
      warning(
        'AUTO_UPGRADE',
        `GKE also upgrades ${selfMoving} on its own, outside Drover's windows.`,
        'Set a maintenance window in GKE.',
      ),
    selfMade.length > 0 &&
      !autopilot &&
      warning(
        'AUTO_PROVISIONING',
        `GKE seems to create node pools by itself (${listSome(selfMade, 3)}). Rancher deletes one that appears during the upgrade, unless Drover sees it first.`,
        'Switch node auto-provisioning off for the length of the upgrade.',
      ),
    loose.length > 0 &&
      warning(
        'NODES_OUTSIDE_GROUPS',
        `In no node group, and so left as they are: ${listSome(loose)}.`,
        'Upgrade them with the tool that made them.',
      ),
  ].filter((finding) => typeof finding === 'object');
}

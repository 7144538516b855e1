import type { Entry } from './entry.js';

export const HOSTED = {
  AUTOPILOT: {
    kinds: ['blocker'],
    meaning: 'GKE Autopilot upgrades its nodes itself.',
    action: 'Set `scope: control-plane`.',
  },
  AUTO_PROVISIONING: {
    kinds: ['warning'],
    meaning:
      'GKE seems to create node pools by itself. Rancher deletes one that appears during the upgrade, unless Drover sees it first.',
    action: 'Switch node auto-provisioning off for the length of the upgrade.',
  },
  AUTO_UPGRADE: {
    kinds: ['warning'],
    meaning: "GKE also upgrades this cluster or its pools on its own, outside Drover's windows.",
    action: 'Set a maintenance window in GKE.',
  },
  CHANGE_NOT_APPLIED: {
    kinds: ['halt'],
    meaning:
      "Drover wrote the change, but Rancher is idle and the cloud shows the old value. Rancher's next refresh erases the change.",
    action:
      "The cloud's update history, or the log of Rancher's operator, says why. Fix that. `drover retry ID` writes the change once more.",
  },
  CHANGE_PUT_BACK: {
    kinds: ['blocker', 'halt'],
    meaning:
      'Something restored the old value after Drover changed it, often Terraform. Drover does not write it again unasked.',
    action:
      'Find what restored it, and make the change there too. Then run `drover retry ID`, or abort and submit again if the hint says so.',
  },
  CHANGE_REFUSED: {
    kinds: ['halt'],
    meaning:
      'Rancher took the write, and the cloud refused it. Drover has taken the change back, so that Rancher cannot apply it later, outside a window.',
    action: 'Fix the cause in the message and run `drover retry ID`, or abort.',
  },
  CLOUD_ROLLS_GROUP: {
    kinds: ['warning'],
    meaning:
      'Each step here is a whole node group. The cloud drains and replaces its nodes, not Drover, and a group that is rolling cannot be paused.',
    action:
      'Leave room in the window for a whole group. Pause, abort, windows and freezes act only between groups. Check your PodDisruptionBudgets first: a blocked drain fails the roll after 15 minutes on EKS and by default 30 on AKS, and GKE evicts the pods anyway after an hour.',
    see: 'reference/hosted.md',
  },
  CLUSTER_NOT_READ: {
    kinds: ['blocker'],
    meaning: 'Rancher has not read the cluster from its cloud yet.',
    action: 'Wait until it is active in Rancher, or fix its cloud credential.',
  },
  EMPTY_GROUP: {
    kinds: ['warning'],
    meaning: 'No Node belongs to a node group, so Drover can only go by what the cloud reports of the change.',
    action: 'Check the first node that joins.',
  },
  EXACT_VERSION_NEEDED: {
    kinds: ['blocker'],
    meaning: "Rancher would not list the cloud's versions, so a minor cannot be turned into an exact version.",
    action:
      "Give an exact version, one minor at a time. Or give Drover's Rancher user `update` on `clusters.management.cattle.io`.",
  },
  GROUPS_NOT_LEVEL: {
    kinds: ['warning'],
    meaning:
      'The control plane would be updated while node groups are behind it. AWS advises bringing them to its version first.',
    action: 'To follow that advice, upgrade the whole cluster by one minor at a time.',
  },
  GROUP_GONE: {
    kinds: ['halt'],
    meaning: "The node group was deleted while it rolled. Rancher's list of node groups is left without it.",
    action: 'If it was meant to go, run `drover skip ID`.',
  },
  INVALID_IMAGE: {
    kinds: ['blocker'],
    meaning: 'The image is not the id of an AMI.',
    action: 'Give one such as `ami-0123456789abcdef0`.',
  },
  MAX_UNAVAILABLE_IGNORED: {
    kinds: ['warning'],
    meaning: '`rollout.maxUnavailable` has no effect here: node groups roll one at a time.',
    action: 'Set how many nodes go at once on the group itself, in the cloud.',
  },
  NEEDS_AMI: {
    kinds: ['blocker'],
    meaning: "The node group runs a custom AMI on Rancher's launch template, so only a new AMI changes it.",
    action: 'Submit an `image` change for that group, with the AMI as `image`.',
  },
  NEEDS_LAUNCH_TEMPLATE_VERSION: {
    kinds: ['blocker'],
    meaning: 'The node group is on your own launch template, so Rancher would ignore this change.',
    action:
      'Make a new version of the template in AWS, and give its number as `launchTemplateVersion` in an `image` change for that group.',
  },
  NETWORK_UNSUPPORTED: {
    kinds: ['warning'],
    meaning:
      "Rancher's AKS operator does not know one of the cluster's network settings, so expect it to refuse the control plane's update.",
    action: 'Upgrade the control plane alone in Azure. The same intent then rolls the pools.',
  },
  NODES_DISAGREE: {
    kinds: ['blocker', 'halt'],
    meaning:
      'The cloud shows a node group on the target, but one of its Nodes does not. The change stays in Rancher, which cannot start that roll again.',
    action:
      'Finish the roll in the cloud, or leave the group out of `pools`. If its user data hard-codes the image label and the instance is right, run `drover skip ID`.',
  },
  NODES_NOT_FOUND: {
    kinds: ['halt'],
    meaning: "No Node has the node group's label, so Drover could not tell whether a roll worked. Nothing was written.",
    action: 'Have the nodes join with the label in the hint and run `drover retry ID`, or skip the group.',
  },
  NODES_OUTSIDE_GROUPS: {
    kinds: ['warning'],
    meaning: 'Some nodes are in no node group, and are left as they are.',
    action: 'Upgrade them with the tool that made them.',
  },
  NO_FRESH_READING: {
    kinds: ['halt'],
    meaning:
      'Drover writes only within a minute of Rancher reading the cloud. Ten times that read failed, or the write could not follow in time. Nothing was written.',
    action:
      "Check the cluster's cloud credential, that Rancher answers promptly, and that Drover's workers keep up. Then run `drover retry ID`.",
  },
  NO_LAUNCH_TEMPLATE: {
    kinds: ['blocker'],
    meaning: 'The node group has no launch template, so Rancher would ignore this change.',
    action: 'Update it with `aws eks update-nodegroup-version`, and leave it out of `pools`.',
  },
  STOCK_AMI: {
    kinds: ['blocker'],
    meaning: "The node group runs the stock AMI on Rancher's launch template, so it cannot take another image.",
    action:
      'Use a `kubernetes-version` change, or leave the group out of `pools`. A custom AMI needs a new node group.',
  },
  TEMPLATE_UNCHECKED: {
    kinds: ['warning'],
    meaning:
      "Rancher cannot read the node group's launch template, so neither the version nor its AMI can be checked beforehand.",
    action: 'Make sure in AWS that the version exists, and that its AMI is not newer than the control plane.',
  },
  UNMANAGED_NODE_GROUPS: {
    kinds: ['risk'],
    meaning:
      "Rancher does not manage this cluster's node groups: its list of them is null. To roll one, Drover must list them all there for a while, and then sets the list back to null. Rancher deletes a group that is created meanwhile, unless Drover sees it first.",
    action:
      'Make sure that no person or tool creates, deletes or changes a node group during the upgrade, and accept the risk. An autoscaler that only resizes groups may keep running.',
    see: 'reference/hosted.md#the-race-that-cannot-be-closed',
  },
  UNSAFE_CONFIG: {
    kinds: ['blocker'],
    meaning:
      "Rancher's config lacks settings that the cluster has, such as GKE's zones. An update would clear them, which can remove nodes.",
    action: "First copy the settings that the message names from the cloud into Rancher's config.",
  },
  UNSAFE_NODE_GROUPS: {
    kinds: ['blocker', 'halt'],
    meaning:
      "Rancher's list of node groups is empty, or Rancher, the cloud and the Nodes show different groups. A write could make Rancher delete or change a group, so nothing was written.",
    action: "Make Rancher's list match the cloud. After a halt, run `drover retry ID` once no group is changing.",
  },
  UPDATE_FAILED: {
    kinds: ['halt'],
    meaning:
      "The cloud could not finish the update. The change stays in Rancher's config, unless Drover has set an imported cluster's list of node groups back to null. Rancher may repeat a failed EKS roll without limit, whatever the window.",
    action:
      "Find the cause in the cloud's update history and fix it, then run `drover retry ID`. On an EKS group with Rancher's launch template, let the roll finish: putting the old value back, by hand or with `drover hand-back`, can make Rancher delete the template version in use, and the group must then be replaced.",
    see: 'reference/hosted.md#when-it-halts',
  },
  USER_DATA_NOT_MULTIPART: {
    kinds: ['blocker'],
    meaning:
      "The node group's user data is not MIME multipart, so Rancher would refuse to make a launch template version.",
    action: 'Wrap it in a document with `Content-Type: multipart/mixed`.',
  },
  VERSION_FROM_IMAGE: {
    kinds: ['warning'],
    meaning:
      'An EKS node group gets its kubelet with the image, and Drover cannot tell its version beforehand. If the image lacks the version, the upgrade halts after the roll.',
    action: 'Check that the image is built for that version.',
    see: 'concepts/changes.md#several-changes-in-one-roll',
  },
  VERSION_UNLISTED: {
    kinds: ['warning'],
    meaning: "Rancher's list of the cloud's versions lacks this one, but that list is known to leave some out.",
    action:
      'Check that the cloud offers it for this cluster. If the cloud refuses it, the upgrade halts there, and the steps before it stay done.',
  },
} satisfies Record<string, Entry>;

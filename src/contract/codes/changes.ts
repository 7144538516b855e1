import type { Entry } from './entry.js';

export const CHANGES = {
  AGE_UNKNOWN: {
    kinds: ['blocker'],
    meaning: "Nodes are to be recycled by age, but IBM's workers have no age while the Kubernetes API is out of reach.",
    action: 'Let Drover reach it, or name the workers in `nodes`.',
    see: 'concepts/changes.md#recycling',
  },
  ALREADY_REVERTED: {
    kinds: ['warning'],
    meaning: 'Another upgrade has reverted this one, or is doing so. Nothing new would start.',
    action: 'Follow that upgrade with `drover status ID`.',
  },
  CHANGES_CONFLICT: {
    kinds: ['blocker'],
    meaning:
      'On RKE2 or K3s, a combined change asks both for the newest patch and for an exact version that is not the newest.',
    action: 'Ask for the minor, or leave `patch` out.',
    see: 'concepts/changes.md#several-changes-in-one-roll',
  },
  CLUSTER_HELD: {
    kinds: ['blocker'],
    meaning:
      'An unfinished change has holds on the cluster: pauses or hooks that keep Rancher from rolling nodes by itself. This change cannot take them over, and removing them would let Rancher roll on unchecked.',
    action:
      "Let that change finish or submit it again, revert it, or abort it and run `drover hand-back CLUSTER`, after which Rancher finishes without Drover's checks. To take over an unfinished combined change, name all of its unfinished parts again.",
    see: 'concepts/upgrades.md#holds',
  },
  DISRUPTED_TWICE: {
    kinds: ['warning'],
    meaning:
      'The provider cannot make all parts of a combined change in one go, so some nodes are taken out of service more than once. The message says why.',
    action: 'Allow the time for it, or submit the parts separately.',
    see: 'concepts/changes.md#several-changes-in-one-roll',
  },
  DOWNGRADE: {
    kinds: ['blocker'],
    meaning: 'A cluster that Rancher manages already runs a newer version than the one asked for.',
    action:
      'Ask for its present minor or a later one. On RKE2 and K3s, only restoring an etcd snapshot takes a cluster back.',
  },
  MINORS_LEFT: {
    kinds: ['warning'],
    meaning:
      'The cluster is further behind a relative version, such as `latest`, than one upgrade can go: one minor on RKE2 and K3s, and three on EKS.',
    action:
      'A campaign starts one upgrade after another until the cluster is there. An upgrade by itself ends as `partial`: submit it again.',
    see: 'concepts/changes.md#relative-versions',
  },
  NOT_REVERTED: {
    kinds: ['warning'],
    meaning:
      'A revert leaves parts of a combined change as they are, because they have no way back or changed nothing.',
    action: 'Check that the nodes may keep those parts.',
    see: 'concepts/changes.md#several-changes-in-one-roll',
  },
  NO_WAY_BACK: {
    kinds: ['warning', 'error'],
    meaning:
      'In a plan for RKE2 or K3s: once a server runs the new version, only restoring an etcd snapshot takes it back. From `drover revert`: the upgrade changed nothing, or its kind of change cannot be taken back.',
    action: 'Try a new version on another cluster first. To stop an upgrade that cannot be reverted, abort it.',
  },
  PAST_VERSION: {
    kinds: ['warning'],
    meaning:
      'The control plane runs a newer minor than the relative version means, so the cluster keeps its minor. The other parts of a combined change go ahead.',
    action: 'Nothing. It moves again once the provider has a newer minor.',
    see: 'concepts/changes.md#relative-versions',
  },
  READ_ONLY_CONNECTION: {
    kinds: ['blocker', 'halt'],
    meaning:
      "The cluster's connection has `access: read-only`. An upgrade that was submitted before that was set halts.",
    action: "Remove that setting to let Drover upgrade the connection's clusters.",
    see: 'reference/config.md#connections',
  },
  RESTORES_AT_ONCE: {
    kinds: ['warning'],
    meaning:
      "The upgrade that is being reverted left nodes down. The revert restores those at once, under that upgrade's approval, whatever the windows, freezes and checks say. Your hooks are still called. Nodes that are serving wait as usual.",
    action: 'Nothing.',
  },
  STATE_UNKNOWN: {
    kinds: ['warning'],
    meaning:
      "Drover cannot tell whether some nodes need the change, as when it cannot tell a worker's newest patch, or a worker has no Node and so no age. They are left alone, and the upgrade, and a campaign with it, ends as `partial`.",
    action:
      "Look at the nodes that the message names, and submit the change again once they can be read. On IBM Cloud, bringing workers to the master's minor patches them too.",
  },
  UNKNOWN_NODE: {
    kinds: ['blocker', 'error'],
    meaning:
      'The cluster has no node of that name, or `pools` leaves its pool out. From `drover skip`: the upgrade does not wait for that node.',
    action: 'Use a name that the message offers. A node that was replaced has a new name.',
  },
  UNSUPPORTED_CHANGE: {
    kinds: ['blocker'],
    meaning:
      'The provider has no way to make this kind of change on this cluster. Machines that were registered in Rancher by hand cannot be replaced, for example.',
    action: "Use a kind of change that the hint names, or make this one with the provider's own tools.",
  },
  VERSION_GOES_ON: {
    kinds: ['warning'],
    meaning:
      "An unfinished change has set the cluster's version. Rancher has one version for all nodes, so this change brings the remaining nodes there too.",
    action: 'Go ahead only if that version is still wanted. Only restoring the etcd snapshot takes it back.',
    see: 'concepts/changes.md#several-changes-in-one-roll',
  },
  VERSION_SKEW: {
    kinds: ['blocker'],
    meaning:
      'Nodes that the intent leaves out would fall more minors behind the control plane than the provider allows.',
    action: 'Upgrade those pools first, or let the intent cover them.',
  },
  VERSION_UNAVAILABLE: {
    kinds: ['blocker'],
    meaning:
      'Rancher does not list the version, or one upgrade cannot reach it. EKS also takes no exact patch. For a relative version such as `latest`, the provider gives no list to count from.',
    action:
      "Ask for a version that the hint offers. Rancher's list leaves out AKS versions with only long-term support, and those of a GKE release channel: give such a version exactly, one minor at a time.",
  },
} satisfies Record<string, Entry>;

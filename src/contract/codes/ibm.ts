import type { Entry } from './entry.js';

export const IBM = {
  ADDON_INCOMPATIBLE: {
    kinds: ['blocker'],
    meaning: "An add-on's supported range leaves out a minor on the way to the new version.",
    action: 'Update the add-on first. `ibmcloud ks cluster addon versions` lists its versions.',
  },
  ADMIN_ACK_AHEAD: {
    kinds: ['warning'],
    meaning:
      "A later OpenShift minor on the way needs an administrator's acknowledgement. The upgrade halts there without it.",
    action: 'Give the acknowledgement as the hint says. If the upgrade has halted, run `drover retry ID`.',
  },
  AUTOBALANCE_OFF: {
    kinds: ['blocker'],
    meaning: 'A VPC pool has auto-rebalance off, so IBM would delete a worker and build none in its place.',
    action:
      'Turn it on with the command in the hint. For an autoscaled pool, first disable its autoscaling until the upgrade has ended.',
  },
  CANNOT_SURGE: {
    kinds: ['risk'],
    meaning: '`rollout.maxSurge` is set, but a pool can have no spare workers, for the reason given.',
    action: 'Follow the hint, or accept the risk to roll that pool without spares.',
    see: 'reference/ibm-cloud.md#spare-workers',
  },
  CA_ROTATION_IN_PROGRESS: {
    kinds: ['blocker'],
    meaning: "The cluster's certificate authority is being rotated, and IBM updates no master meanwhile.",
    action: 'Finish the rotation first. `ibmcloud ks cluster ca status` shows where it stands.',
  },
  CLUSTER_NOT_READY: {
    kinds: ['blocker'],
    meaning: 'The cluster reports no version yet.',
    action: 'Wait until it is deployed.',
  },
  CONTROL_PLANE_NOTICE: {
    kinds: ['warning'],
    meaning: 'A healthy master shows a notice, such as high memory use. It does not delay the upgrade.',
    action: "Look it up in IBM's troubleshooting pages.",
  },
  IMAGE_NEEDS_VERSION: {
    kinds: ['blocker'],
    meaning:
      "A worker would get another operating system while it is on an older minor than the master. IBM would give it the master's minor too.",
    action: "Bring the workers to the master's minor first.",
  },
  IMAGE_NOT_REPORTED: {
    kinds: ['blocker'],
    meaning:
      'IBM does not say which operating system a worker has, so Drover could not tell whether the change worked.',
    action: "Change the operating system with IBM's own tools.",
  },
  MASTER_MOVED: {
    kinds: ['halt'],
    meaning: "The master's version has changed since the plan, so a worker would not get the version that was planned.",
    action: "Submit an intent for the master's version with `--supersedes ID`, or abort.",
  },
  NEEDS_NEW_POOL: {
    kinds: ['blocker'],
    meaning: 'A pool would move between RHEL and RHCOS, which IBM does not do to an existing pool.',
    action: 'Create a pool on the new operating system, move the workloads, and remove the old pool.',
  },
  NODE_METADATA_LOST: {
    kinds: ['warning'],
    meaning:
      "A Node that would be replaced has labels or taints that its pool lacks. A new worker gets only the pool's.",
    action:
      'Set them on the pool with `ibmcloud ks worker-pool label set` and `taint set`, unless a controller sets them again.',
  },
  NOT_UPGRADEABLE: {
    kinds: ['blocker', 'warning'],
    meaning:
      'OpenShift reports `Upgradeable=False`, so IBM would cancel a master update. It blocks if the master is next, and only warns while workers go first.',
    action:
      'Fix what the condition names, or give the acknowledgement that it asks for. `oc adm upgrade` shows it. If the upgrade has halted, run `drover retry ID`.',
  },
  OPERATING_SYSTEM_CHANGES: {
    kinds: ['warning'],
    meaning: 'A pool is set to another operating system than its workers run, so they would get that too.',
    action: 'If that is not meant, set the pool back with an `image` change first.',
  },
  PATCH_COMES_ALONG: {
    kinds: ['warning'],
    meaning: 'IBM builds every worker with the newest patch of its minor, so recycled workers get that patch too.',
    action: 'That cannot be avoided, so try that patch on a test cluster first.',
    see: 'concepts/changes.md#recycling',
  },
  PATCH_NOT_AVAILABLE: {
    kinds: ['blocker'],
    meaning: 'IBM cannot deliver the patch that `version` or `atLeast` names.',
    action: 'Ask for the minor to take its newest patch, or wait until IBM offers the one that you need.',
  },
  PATCH_NOT_PINNED: {
    kinds: ['warning'],
    meaning:
      "`version` names IBM's newest patch. Masters and workers have separate fix packs, so not every node may end on it. If IBM publishes a newer one during the roll, the upgrade can halt.",
    action: 'Ask for the minor to take the newest, whichever it is.',
  },
  POOL_CHANGED: {
    kinds: ['halt'],
    meaning:
      'Someone has set the pool to another operating system, so its workers would not get the one that was asked for.',
    action: 'Find out who changed it. Set it back and run `drover retry ID`, or abort.',
  },
  SPARE_FAILED: {
    kinds: ['halt'],
    meaning: 'IBM could not build a spare worker.',
    action: 'Fix the cause, such as a VPC quota, and run `drover retry ID`. `drover abort ID` removes the spares.',
    see: 'reference/ibm-cloud.md#spare-workers',
  },
  SPARE_WORKERS: {
    kinds: ['warning'],
    meaning:
      'A pool gets spare workers while it rolls. IBM bills them, also during a pause, a halt or a closed window.',
    action:
      "Check that the account's VPC quota has room, and keep Terraform from resizing the pool meanwhile: IBM drains nothing when a pool shrinks. If an abort could not remove the spares, fix the cause and run `drover hand-back CLUSTER`, or let the next upgrade use them.",
    see: 'reference/ibm-cloud.md#spare-workers',
  },
  SUPPORT_ENDING: {
    kinds: ['warning'],
    meaning: "IBM's end of support for the minor that the cluster will run is less than 45 days away, or past.",
    action: 'Plan an upgrade to a newer minor.',
  },
  UNKNOWN_IMAGE: {
    kinds: ['blocker'],
    meaning: 'IBM does not offer that operating system for this cluster.',
    action: 'Use one that the hint offers.',
  },
  UNKNOWN_VERSION: {
    kinds: ['blocker'],
    meaning: 'IBM does not offer that version for this cluster.',
    action: 'Use one that the hint offers.',
  },
  UNSUPPORTED_CLUSTER: {
    kinds: ['blocker'],
    meaning: 'The cluster is neither on VPC nor classic, as with Satellite. Drover lists it, but does not upgrade it.',
    action: "Upgrade it with IBM's own tools.",
  },
  UNSUPPORTED_OPERATING_SYSTEM: {
    kinds: ['blocker', 'warning'],
    meaning:
      'A worker would come back on an operating system that IBM does not support. It only warns if the worker leaves such a system, which IBM may refuse to do.',
    action: 'Move the pool to a supported system first, with an `image` change or a new pool.',
  },
  UNSUPPORTED_VERSION: {
    kinds: ['blocker', 'warning'],
    meaning:
      'A step would install a minor that IBM no longer supports. It only warns if the cluster just stays on one.',
    action: 'Ask for a supported minor. If the master can reach none, move the workloads to a new cluster.',
  },
  VERSION_DOWNGRADE: {
    kinds: ['blocker'],
    meaning: 'The master already runs a newer version, and Kubernetes cannot go back.',
    action: "Ask for the master's minor or a later one.",
  },
  WORKERS_ON_OLDER_MINOR: {
    kinds: ['warning'],
    meaning: 'Some workers run an older minor than the master, and a patch leaves them on it.',
    action: "To update them to it, ask for the master's minor as the version.",
  },
} satisfies Record<string, Entry>;

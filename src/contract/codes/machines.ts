import type { Entry } from './entry.js';

export const MACHINES = {
  CONFIG_CHANGED: {
    kinds: ['halt'],
    meaning:
      "Someone edited another field of the pool's machine config, so Rancher would now replace all of its machines. Drover has paused the pool again.",
    action:
      'Undo that edit, and run `drover retry ID`. Or just retry, to replace every machine with both changes, one at a time.',
    see: 'reference/rancher.md#other-writers',
  },
  CONFIG_MISSING: {
    kinds: ['blocker'],
    meaning: 'A pool names a machine config that does not exist.',
    action: 'Edit the pool in Rancher and save it, or leave it out with `pools`.',
  },
  HOLD_STRIPPED: {
    kinds: ['halt'],
    meaning:
      "Someone removed the pause or a hook with which Drover holds a pool back, or changed its `rollingUpdate`. Drover pauses the pool again. A Machine that lost its hook while marked for deletion is deleted without Drover's drain.",
    action:
      'Stop whatever made that edit, such as Terraform or a GitOps tool, and check the workloads of any machine that the message names. Then run `drover retry ID`.',
    see: 'reference/rancher.md#other-writers',
  },
  IMAGE_IGNORED: {
    kinds: ['blocker'],
    meaning:
      "The pool would not boot from the image: it has vSphere's creation type `legacy`, or none of its disks is made from an image.",
    action: 'Change the creation type, or add an image volume, in Rancher first.',
  },
  MACHINE_MARKED: {
    kinds: ['halt'],
    meaning:
      'A machine was skipped, but is marked for deletion. Cluster API builds no other machine in its pool until it is gone.',
    action:
      "Fix what blocks its node's drain, and submit the intent again with `--supersedes ID`. The mark cannot be taken back, so another skip does not help.",
  },
  MIXED_POOLS: {
    kinds: ['blocker'],
    meaning:
      'The chosen pools differ in node driver, operating system or EC2 region, so one image cannot serve them all.',
    action: 'Submit one intent for each, naming its `pools`.',
  },
  NEW_MACHINE_FAILED: {
    kinds: ['halt'],
    meaning:
      'More than `rollout.retries` new machines failed before they joined, and Rancher keeps making more. No old node was touched for them.',
    action:
      'Check that the image exists, and that there is room for one more VM. Then run `drover retry ID`. For a bad image, run `drover revert ID`; a recycle can only be aborted.',
  },
  ONE_AT_A_TIME: {
    kinds: ['warning'],
    meaning: 'Machines are replaced one at a time, whatever `rollout.maxUnavailable` says.',
    action: 'Leave that field out.',
  },
  OTHER_MACHINE_CHOSEN: {
    kinds: ['blocker'],
    meaning:
      'Another Machine of the pool has the annotation `delete-machine`, so Rancher might delete it in place of the one that Drover has drained.',
    action: 'Remove the annotation, or recycle that machine first.',
    see: 'concepts/changes.md#recycling',
  },
  OTHER_POOL_ROLLING: {
    kinds: ['halt'],
    meaning: 'Rancher has begun to replace the machines of another pool, which Drover did not ask for.',
    action:
      'Stop whatever edited that pool. Let its roll finish or undo the edit, as the hint says. Then run `drover retry ID`.',
    see: 'reference/rancher.md#other-writers',
  },
  POOLS_GROW: {
    kinds: ['warning'],
    meaning:
      "For each machine that it recycles, Drover raises the pool's `quantity` by one, so that the new machine comes first.",
    action:
      'See that each pool has room for one more VM, and keep Terraform and other tools from setting the quantity meanwhile.',
    see: 'reference/rancher.md#recycling',
  },
  POOLS_PARKED: {
    kinds: ['warning'],
    meaning:
      "Drover pauses the MachineDeployments of these pools while it replaces machines, so that Rancher replaces none by itself. A paused pool does not scale, repairs no old machine, and keeps the cluster from being deleted. Rancher's UI does not show that; `drover clusters NAME` does.",
    action:
      'See that each has room for one more VM. A pool stays paused even if the upgrade is paused, halts or is aborted, until you finish the change, revert it or run `drover hand-back CLUSTER`.',
    see: 'concepts/upgrades.md#holds',
  },
  POOL_PAUSED: {
    kinds: ['blocker'],
    meaning: 'Someone else has paused the pool or its MachineDeployment, so Rancher replaces none of its machines.',
    action: 'Find out why, and lift the pause. Or leave the pool out with `pools`.',
  },
  POOL_RESIZED: {
    kinds: ['halt'],
    meaning: "Someone else changed a pool's `quantity` during a recycle.",
    action:
      'Stop whatever changed it, such as Terraform. `drover retry ID` drains any machine that was marked for deletion, and goes on from the new size. In a pool of servers, check etcd: a marked Machine has already lost its member.',
    see: 'reference/rancher.md#recycling',
  },
  POOL_SHRUNK: {
    kinds: ['halt'],
    meaning:
      "In mid-roll a pool's `quantity` fell below the number of new machines, or so far that two etcd members would go at once.",
    action: 'Raise it as the hint says until the upgrade is over, and run `drover retry ID`.',
    see: 'reference/rancher.md#other-writers',
  },
  SPLITS_SHARED_CONFIG: {
    kinds: ['risk'],
    meaning: 'A machine config also serves pools that the intent leaves out.',
    action:
      'Name every pool that shares it. If you accept the risk, Drover copies the config and changes only the copy.',
  },
  UNSUPPORTED_DRIVER: {
    kinds: ['blocker'],
    meaning: 'The pool has no node driver, or one whose image Drover cannot change.',
    action: 'Leave it out with `pools`, and replace its machines yourself.',
  },
  WRONG_IMAGE: {
    kinds: ['blocker'],
    meaning: "The image is not written in the form that the pool's node driver takes.",
    action: 'Give the form that the hint shows.',
    see: 'reference/rancher.md#images',
  },
} satisfies Record<string, Entry>;

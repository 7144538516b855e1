import type { Entry } from './entry.js';

export const FLEET = {
  BEHIND: {
    kinds: ['note'],
    meaning: 'A node, or on AKS and GKE the control plane, lacks the newest patch of its minor. EKS names no patches.',
    action: 'Plan a patch with `drover upgrade CLUSTER --patch --dry-run`.',
    see: 'reference/monitoring.md#the-fleet-view',
  },
  END_OF_SUPPORT: {
    kinds: ['note'],
    meaning: "The provider's end of support for the cluster's minor is within 90 days, or past. Only IBM names a date.",
    action: 'Upgrade to a newer minor.',
    see: 'reference/monitoring.md#the-fleet-view',
  },
  HELD: {
    kinds: ['note'],
    meaning:
      'Drover has a hold on the cluster: something that it has set in order to roll it, such as a pause that keeps Rancher from going on by itself.',
    action:
      "Nothing while an upgrade is at work. Otherwise submit that change again, revert it, or run `drover hand-back CLUSTER`, after which Rancher finishes without Drover's checks. `drover clusters NAME` shows each hold.",
    see: 'concepts/upgrades.md#holds',
  },
  MIXED_VERSIONS: {
    kinds: ['note'],
    meaning: "The cluster's nodes differ in version, or run another minor than the control plane.",
    action: "Unless a roll is under way, upgrade the cluster to its control plane's version.",
    see: 'reference/monitoring.md#the-fleet-view',
  },
  TF_DELETES_POOL: {
    kinds: ['blocker', 'warning'],
    meaning:
      "The Terraform plan would delete or re-create a pool, a node group, a pool's zone or a whole cluster. All of its nodes would go at once.",
    action:
      'If only its address changed, add a `moved` block. Otherwise create the new one under another name, and move the workloads first.',
    see: 'guides/terraform.md',
  },
  TF_KUBELET_ARG_NOT_A_LIST: {
    kinds: ['blocker', 'warning'],
    meaning:
      'The Terraform plan would write `kubelet-arg` as a string or as single characters, with which no kubelet starts. It only warns if that is so already.',
    action: 'Write a list, as in `yamlencode({ kubelet-arg = ["max-pods=200"] })`.',
    see: 'guides/terraform.md',
  },
  TF_LEAVES_WORKERS_BEHIND: {
    kinds: ['warning'],
    meaning: "The Terraform plan would move an IKS master, or a pool's operating system, and not the workers.",
    action:
      'Have Drover roll the workers. Keep `update_all_workers = false`, so that Terraform starts no roll of its own.',
    see: 'guides/terraform.md',
  },
  TF_ROLLS_NODES: {
    kinds: ['blocker', 'warning'],
    meaning:
      "The Terraform plan would have the provider replace or restart nodes, outside Drover's windows and checks.",
    action:
      "Give the finding's intent to `drover apply -f`, and plan again once it has succeeded. Or add the finding's `ignore_changes` line, to leave that attribute to Drover. If Terraform should roll the nodes, pass `--accept TF_ROLLS_NODES`.",
    see: 'guides/terraform.md',
  },
  TF_ROLL_UNDER_WAY: {
    kinds: ['blocker'],
    meaning:
      'The Terraform plan would write to a cluster that Drover is rolling or has a hold on. That could take more nodes out of service, or remove the pauses and hooks that keep Rancher from rolling the rest. This check needs the server.',
    action:
      'Let the upgrade end. If none is at work, finish the change, revert it, or run `drover hand-back CLUSTER`. Then plan again. To keep upgrades from starting during a Terraform run, put a freeze on the cluster.',
    see: 'guides/terraform.md',
  },
  TF_SHIFTS_POOLS: {
    kinds: ['blocker'],
    meaning:
      'The Terraform plan would give a pool the labels, taints or annotations of the pool that stood at its position in the list.',
    action: 'Write those out for every pool, or keep each pool at its position.',
    see: 'guides/terraform.md',
  },
  TF_UNDOES_UPGRADE: {
    kinds: ['blocker', 'warning'],
    meaning: 'The Terraform plan would put back a value that Drover has changed. This check needs the server.',
    action:
      "Put the new value in Terraform's source, and plan again with a refresh. `drover status ID` lists the attributes to change.",
    see: 'guides/terraform.md',
  },
  UNDONE: {
    kinds: ['note'],
    meaning: 'Somebody has put back a value that Drover had changed.',
    action:
      'Find what put it back, such as Terraform, and put the new value in its source. Then submit the change again.',
    see: 'guides/terraform.md#3-keep-the-source-in-step',
  },
} satisfies Record<string, Entry>;

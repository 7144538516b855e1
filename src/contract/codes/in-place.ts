import type { Entry } from './entry.js';

export const IN_PLACE = {
  BAD_KUBELET_VALUE: {
    kinds: ['blocker'],
    meaning:
      "The kubelet would not start: a flag's value has the wrong type, or a feature gate is locked to the other value.",
    action: 'Give the type that the hint names, or leave the gate out.',
  },
  BROKEN_KUBELET_ARGS: {
    kinds: ['blocker'],
    meaning: 'The Cluster in Rancher holds `kubelet-arg` in a broken form, such as a list of single characters.',
    action: "Edit the cluster's YAML in Rancher, and make it a list with one item for each flag.",
  },
  CANNOT_PROVE: {
    kinds: ['blocker'],
    meaning: "Only the cluster's Nodes can show that this change worked, and its Kubernetes API is out of reach.",
    action: "Restore the cluster agent's connection to Rancher.",
  },
  CANNOT_SKIP: {
    kinds: ['blocker', 'halt'],
    meaning:
      'A node was skipped, but Rancher or Cluster API chooses the order, and starts on no other node before that one.',
    action:
      "Fix what blocks that node's drain. Then abort and submit the intent again, or submit it with `--supersedes ID`.",
  },
  CHANGED_SINCE: {
    kinds: ['blocker'],
    meaning:
      'A `kubelet-arg` list that the upgrade wrote has been edited since, so a revert cannot put it back as it was.',
    action: 'Submit the flags that you want as a new `kubelet-args` change.',
  },
  CHANGE_UNDONE: {
    kinds: ['blocker', 'halt'],
    meaning:
      "Something else, such as Terraform, a GitOps tool or Rancher's UI, has rewritten what Drover changed: the version, kubelet flags, labels, taints or a machine config's image. A pool whose image was put back is paused again.",
    action:
      'Stop that tool, or put the new value in its source. Then run `drover retry ID`, which writes the change again, unless the hint says to abort and submit again.',
    see: 'reference/rancher.md#other-writers',
  },
  FLAGS_NOT_APPLIED: {
    kinds: ['warning'],
    meaning:
      'Rancher already gives some nodes these flags, but their kubelets do not run with them. Drover can only wait for that.',
    action: 'Check that Rancher is applying its plan, and that no config file on the node sets those flags.',
  },
  GITOPS_OWNER: {
    kinds: ['warning'],
    meaning:
      "Fleet, Helm, Argo CD or Flux manages an object that Drover would change. Its next sync would undo the change, and Rancher would roll the nodes back without Drover's checks.",
    action: 'Suspend that sync, and put the new values in its source before you resume it.',
    see: 'reference/rancher.md#other-writers',
  },
  HOOKS_LOST: {
    kinds: ['halt'],
    meaning:
      "Someone changed the cluster's upgrade strategy in mid-roll. That removed the drain hooks with which Drover makes Rancher wait before each node.",
    action:
      'Stop whatever rewrites the Cluster, such as Terraform or a GitOps tool. `drover retry ID` then adds the hooks again.',
  },
  KUBELET_FLAGS_UNVERIFIED: {
    kinds: ['warning'],
    meaning: "Drover has no table of kubelet flags for this minor, so it checked them against another minor's.",
    action: "Read the minor's release notes. A flag that stops the kubelet halts the upgrade at the first node.",
  },
  KUBELET_FLAG_REMOVED: {
    kinds: ['blocker'],
    meaning:
      "The new version's kubelet lacks a flag or feature gate that the cluster sets, or has the gate locked to the other value. It would not start.",
    action: 'Remove it first, with a `kubelet-args` change.',
  },
  LABEL_CHANGES_FLAGS: {
    kinds: ['warning'],
    meaning:
      'With the new labels, another entry of `machineSelectorConfig` matches these machines, so their kubelet flags change too.',
    action: "If that is not meant, check the entries' selectors.",
  },
  LEFTOVERS: {
    kinds: ['blocker', 'warning'],
    meaning:
      "The cluster has pauses, hooks or labels of Drover's that no upgrade on record accounts for, as after restoring a snapshot that was taken during a roll. It blocks if they would stall this change.",
    action:
      "If no other Drover is at work on the cluster, remove them with `drover hand-back CLUSTER`. Rancher then finishes whatever they held back, without Drover's checks. Restore `rollingUpdate` and the upgrade strategy's concurrencies yourself, since nothing records what they were.",
  },
  MAX_PODS_EXCEEDS_CIDR: {
    kinds: ['warning'],
    meaning:
      "`max-pods` is larger than the number of addresses in a node's pod CIDR. The pods beyond that will not start, unless the network plugin hands out addresses of its own.",
    action: 'Lower `max-pods`, or make sure that the plugin does.',
  },
  MINOR_UNDER_WAY: {
    kinds: ['blocker'],
    meaning:
      'The cluster is part of the way to the next minor, and a patch would finish that move, which has no way back. While no node has that minor, a patch keeps the old one.',
    action: 'Finish the upgrade to that minor first.',
  },
  NODES_LEFT: {
    kinds: ['halt'],
    meaning: 'A node joined or changed after its turn, and Rancher would restart it without a drain.',
    action: 'Abort, and submit the intent again. The new upgrade takes over, and does only what is left.',
  },
  NOT_A_KUBELET_FLAG: {
    kinds: ['blocker'],
    meaning: "The name is a key of RKE2's or K3s's own config, such as `cloud-provider-name`, and no kubelet flag.",
    action: 'Use the flag that the hint names, or set the key in Rancher.',
  },
  NO_MACHINE_MATCHES: {
    kinds: ['blocker'],
    meaning:
      "The change chooses no machine. `machineSelector` matches the labels of Rancher's Machines, not those of Nodes.",
    action: 'Use labels that the Machines have. The hint offers some.',
  },
  NO_POOLS: {
    kinds: ['blocker'],
    meaning: 'The intent has `pools`, but this is a custom cluster, whose machines are in no pool.',
    action: 'Choose machines with `machineSelector`.',
  },
  PATCH_UNAVAILABLE: {
    kinds: ['blocker'],
    meaning: "The newest patch that Rancher lists for the cluster's minor is older than `atLeast`.",
    action: 'Wait until Rancher lists that patch, or upgrade to its minor.',
  },
  PLANNER_HELD: {
    kinds: ['blocker'],
    meaning:
      "Rancher's planner, which applies changes to the nodes, is paused or has drain hooks for this cluster, and no upgrade that this Drover knows accounts for that.",
    action:
      'Find out who set the pause or hook, and let that work finish. If no other Drover is at work on the cluster, `drover hand-back CLUSTER` removes those that Drover set.',
  },
  PLANNER_PAUSED: {
    kinds: ['warning'],
    meaning:
      "Between two nodes Drover pauses Rancher's planner, which applies changes to the nodes. No other change to the cluster's config reaches its nodes until this one ends, and a new worker cannot join until the servers are done.",
    action:
      'Leave other changes until the upgrade has ended. While a machine joins, the pause is lifted, and Rancher cordons its next node early.',
    see: 'reference/rancher.md#changes-in-place',
  },
  POD_SECURITY_CHANGED: {
    kinds: ['halt'],
    meaning:
      "The cluster's pod security template had been edited since the Cluster was last saved. Drover's write made Rancher apply the edit, so Rancher restarts the servers with the new policy.",
    action:
      'The halt does not stop Rancher. Check that the template is as you want it, and let any restart finish. Then run `drover retry ID`.',
  },
  POD_SECURITY_TEMPLATE: {
    kinds: ['warning'],
    meaning:
      'Writing to this Cluster makes Rancher apply its pod security template again. If the template was edited since the Cluster was last saved, the servers restart with it, and Drover halts.',
    action: 'If it may have been edited, save the cluster in Rancher first, and let that roll finish.',
  },
  RANCHER_DRAINS: {
    kinds: ['warning'],
    meaning:
      "The intent has `rollout.drain: none`, but the cluster's upgrade strategy has Rancher drain each node itself.",
    action: 'To keep the pods in place, turn the drain off in Rancher.',
  },
  REPLACES_UNFINISHED_CHANGE: {
    kinds: ['warning'],
    meaning:
      "An unfinished change has given some nodes other kubelet flags. This one takes its place, starting from the cluster's own lists.",
    action: 'To keep those flags, name them in this intent too.',
  },
  ROLL_UNDER_WAY: {
    kinds: ['blocker', 'warning'],
    meaning:
      'Rancher is rolling the cluster by itself. That blocks a change of version. A change of image starts once every node is in service, and does what is left by then.',
    action: 'Let Rancher finish, or find out in Rancher why it does not.',
  },
  SERVERS_FIRST: {
    kinds: ['risk'],
    meaning:
      'An earlier change stopped at a node that Rancher has cordoned or that is down, and Rancher gives it new settings only after the servers have theirs. So each server would have to restart while that node is out.',
    action:
      'Accept the risk if the cluster can spare a second node. If the node that is out runs etcd, make sure first that etcd keeps its quorum. Or fix that node, finish the earlier change, and revert it afterwards.',
  },
  SINGLE_NODE_CLUSTER: {
    kinds: ['warning'],
    meaning:
      'The cluster has one node, so it is not drained by default. Its pods keep running, but its Kubernetes API is away during the restart.',
    action: 'To stop the pods first, set `rollout.drain: evict`.',
  },
  SKIPS_A_MINOR: {
    kinds: ['blocker'],
    meaning: 'The version is more than one minor ahead of the oldest node, and Kubernetes moves one minor at a time.',
    action: 'Upgrade to the next minor first.',
  },
  SNAPSHOT_DRAINS: {
    kinds: ['warning'],
    meaning:
      'Rancher before 2.12 cordons and drains a server for the etcd snapshot, so that node is out of service twice. Drover drains it first, like any other.',
    action: "To avoid it, turn off the control plane's drain in the cluster's upgrade strategy.",
  },
  SNAPSHOT_FAILED: {
    kinds: ['halt'],
    meaning: 'The etcd snapshot that comes before a new version failed, so the version was left as it is.',
    action: 'Find the cause in Rancher and fix it, then run `drover retry ID`.',
  },
  STALE_KUBELET_CHECKPOINT: {
    kinds: ['risk'],
    meaning:
      '`cpu-manager-policy` or `memory-manager-policy` changes on running nodes. Their kubelets would not start until `cpu_manager_state` or `memory_manager_state` in `/var/lib/kubelet` is deleted, which Drover cannot do.',
    action: 'Give the flag to a new pool. Or delete the file on each node as its turn comes, and accept the risk.',
  },
  TAINT_EVICTS: {
    kinds: ['warning'],
    meaning: 'A `NoExecute` taint evicts every pod on these nodes that does not tolerate it, DaemonSet pods included.',
    action: 'Add the tolerations first, and see that the other pods have somewhere to go.',
  },
  UNKNOWN_KUBELET_FLAG: {
    kinds: ['risk'],
    meaning:
      "This minor's kubelet has no such flag or feature gate, and would not start. Or a flag to remove is neither known nor set.",
    action: 'Use the name that the hint offers. If yours is right, accept the risk.',
  },
  VERSION_IS_CLUSTER_WIDE: {
    kinds: ['blocker'],
    meaning: 'The intent has `pools` or `scope: control-plane`, but the cluster has one version for all its nodes.',
    action: 'Leave that field out.',
  },
  WINDOWS_WORKERS: {
    kinds: ['blocker'],
    meaning:
      'The change reaches Windows workers. Rancher calls no drain hook for them, so Drover could not hold their restarts back.',
    action: 'Make this change in Rancher.',
  },
} satisfies Record<string, Entry>;

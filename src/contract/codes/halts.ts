import type { Entry } from './entry.js';

export const HALTS = {
  CHECK_FAILED: {
    kinds: ['halt'],
    meaning: "One of your checks did not pass within its deadline, during an upgrade or a wave's soak.",
    action:
      'Fix what it measures; `drover doctor` tries it. Then run `drover retry ID`, or `drover campaigns retry NAME`. A campaign can also `skip` the clusters. If the change is at fault, revert or abort.',
    see: 'concepts/health-checks.md',
  },
  CONTROL_PLANE_FAILED: {
    kinds: ['halt'],
    meaning: 'IBM Cloud could not update the control plane.',
    action: 'Fix what IBM names. `drover retry ID` then requests the update again.',
  },
  CONTROL_PLANE_TIMEOUT: {
    kinds: ['halt'],
    meaning: "The control plane's update was not done within `rollout.controlPlaneTimeout`.",
    action:
      'Check the control plane at the provider. `drover retry ID` reads its state first, and goes on if the update has ended.',
  },
  DRAIN_BLOCKED: {
    kinds: ['halt'],
    meaning:
      "A node did not empty. The message gives each pod's state and the API server's reason: a PodDisruptionBudget, several budgets, a pod that is not Ready, a webhook, a finalizer, no controller, or a workload's last Ready pod. It may instead name a volume that is still attached, or a pod annotated do-not-disrupt. Drover uncordons the node.",
    action:
      'Follow the hint for that cause, and run `drover retry ID`. Or leave the node as it is with `drover skip ID`. On RKE2 and K3s a skip can leave a pool one machine over its size, and Rancher cannot pass over a node in a change of version, labels or taints.',
    see: 'concepts/workloads.md',
  },
  HOOK_FAILED: {
    kinds: ['halt'],
    meaning: 'One of your hooks answered `fail`. The nodes in flight were finished first.',
    action: 'Fix what the hook checks, or the hook itself. `drover retry ID` asks it again.',
    see: 'concepts/health-checks.md#hooks',
  },
  HOOK_TIMEOUT: {
    kinds: ['halt'],
    meaning: 'One of your hooks did not answer `go` before its deadline.',
    action: 'Fix what the hook checks, or the hook itself. `drover retry ID` asks it again.',
    see: 'concepts/health-checks.md#hooks',
  },
  NODE_FAILED: {
    kinds: ['halt'],
    meaning:
      "The provider could not build, reimage or restart a node, or the node's kubelet does not start with its new flags.",
    action:
      'Fix the cause, such as a quota, and run `drover retry ID`. On RKE2 and K3s the logs of rancher-system-agent and the kubelet on the node say why; a kubelet that took over 3 minutes to start needs only the retry. For a bad image or flag, run `drover revert ID`, or submit a corrected intent with `--supersedes ID`.',
  },
  NODE_GONE: {
    kinds: ['halt'],
    meaning: 'A worker was removed while it was being updated.',
    action: 'Run `drover skip ID` to go on without it.',
  },
  NODE_TIMEOUT: {
    kinds: ['halt'],
    meaning:
      "A node or node group did not show the change and become Ready in time. On EKS, AKS and GKE the change stays in Rancher's config, unless Drover has set an imported cluster's list of node groups back to null. Rancher may then repeat a failed EKS roll without limit, whatever the window.",
    action:
      "Check the node at the provider, or the cloud's update history. `drover retry ID` goes on if it has recovered, and `drover skip ID` even if it is down. For a bad image on RKE2 or K3s, run `drover revert ID`. For slow nodes, such as bare metal, raise `rollout.nodeTimeout`. On EKS, let the roll finish: putting the old value back can make Rancher delete the launch template version in use.",
  },
  NODE_UNCHANGED: {
    kinds: ['halt'],
    meaning: 'A worker came back without the change.',
    action: 'Ask IBM which version new workers get. Then run `drover retry ID`, or `drover skip ID`.',
  },
  NO_PROGRESS: {
    kinds: ['halt'],
    meaning: 'One step was started several times in a row, was given up each time, and is still to do.',
    action:
      "`drover events ID` says why each attempt ended. Fix that, and run `drover retry ID`. If you find no cause, report it with the server's log.",
  },
  PREDECESSOR_FAILED: {
    kinds: ['halt', 'error'],
    meaning: 'The upgrade or campaign that `after` names has ended without succeeding, so this one can never start.',
    action: 'Abort this one. If it should still run, submit it again without `after`; a campaign needs a new name.',
  },
  REQUEST_REFUSED: {
    kinds: ['halt'],
    meaning: 'The provider refused a write, and trying again did not or would not help.',
    action: 'Fix what the message names, such as a missing role, and run `drover retry ID`.',
  },
  SOAK_FAILED: {
    kinds: ['halt'],
    meaning:
      'A changed node did not stay healthy for its whole soak time before the deadline. In a campaign, a wave was unhealthy or could not be read for `rollout.nodeTimeout`.',
    action:
      'Find out why it does not stay healthy. Then run `drover retry ID` or `drover skip ID`; for a wave, `drover campaigns retry NAME` or `drover campaigns skip NAME`. If the change is at fault, revert or abort.',
  },
  SPARE_LEFT: {
    kinds: ['halt', 'warning'],
    meaning:
      "A pool has a node too many. On IBM Cloud it is a halt: a zone still has an extra worker from `rollout.maxSurge`, and none that Drover may remove, as after you skip a spare. On RKE2 and K3s it is a warning: a hand-back drains nothing, so it has left the extra machine of a recycle, and the pool's `quantity` stays one higher.",
    action:
      'On IBM Cloud, drain and remove a worker of that zone, then run `drover retry ID`. On RKE2 and K3s, drain the extra machine, annotate its Machine with `cluster.x-k8s.io/delete-machine`, and only then lower `quantity`. If Terraform lowers it first, Rancher chooses which machine goes.',
  },
  STEP_TIMEOUT: {
    kinds: ['halt'],
    meaning:
      'A step that disrupts no node, such as one that prepares a pool or cleans up after it, was not done in time.',
    action:
      'Check what the message names at the provider. `drover retry ID` reads its state first, and goes on if the step is done.',
  },
  WORKLOADS_UNHEALTHY: {
    kinds: ['halt'],
    meaning:
      "A workload that was moved, or a DaemonSet on the changed node, was not Ready within `rollout.workloadTimeout`. The message names a pod, its node and Kubernetes' reason.",
    action:
      'Fix it and run `drover retry ID`, which waits again. `drover skip ID` accepts the workloads as they are. For a bad image or flag, run `drover revert ID`.',
    see: 'concepts/workloads.md',
  },
  WRITE_UNCERTAIN: {
    kinds: ['halt'],
    meaning:
      'Drover cannot tell whether a write reached the provider, as when a process died while sending it. No effect shows, and sending it twice would do harm, such as reimaging a worker again.',
    action: 'Check at the provider that nothing is under way. `drover retry ID` then sends it.',
  },
} satisfies Record<string, Entry>;

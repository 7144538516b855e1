import type { Entry } from './entry.js';

export const WAITS = {
  AFTER: {
    kinds: ['wait'],
    meaning: 'The upgrade or campaign that `after` names has to succeed first.',
    action: 'Nothing, unless that one has halted or is paused. Then resolve that first.',
  },
  APPROVAL: {
    kinds: ['wait'],
    meaning:
      "A policy requires a second person's approval of the upgrade. In a campaign, a wave waits for approval: the campaign or a policy asks for it, the wave before had no cluster to test on, or a newer fix pack has appeared.",
    action:
      'Run `drover approve ID` as an operator or admin other than the submitter. For a wave, run `drover campaigns approve NAME`.',
    see: 'reference/access.md#policies',
  },
  CHECK: {
    kinds: ['warning', 'wait'],
    meaning:
      "One of your Prometheus or Alertmanager checks does not pass at present. An upgrade, or a wave's soak, waits for it until the check's deadline.",
    action: 'Fix what the check measures. `drover doctor` tries each check.',
    see: 'concepts/health-checks.md',
  },
  CLUSTER_BUSY: {
    kinds: ['warning', 'wait', 'halt'],
    meaning:
      'Another upgrade is in progress on this cluster, or is queued ahead. Upgrades of one cluster go in order, but one that supersedes goes first. A campaign halts with this code if the other upgrade has halted.',
    action:
      'Wait, or check the other upgrade with `drover status ID`. To get an urgent change past it, submit that with `--supersedes ID`, which aborts the other between two steps. That is refused with `CLUSTER_HELD` if the other has begun on the nodes and the urgent change cannot take over its holds.',
    see: 'guides/urgent-patch.md#if-a-routine-upgrade-has-the-cluster',
  },
  CLUSTER_SHRUNK: {
    kinds: ['wait'],
    meaning:
      "Most of the cluster is missing from the provider's answer. Drover drops the steps of the missing nodes only after reads have said the same for a minute.",
    action: 'Nothing. If the nodes should be there, look at the provider.',
    see: 'reference/limits.md#answers-that-make-no-sense',
  },
  CONFIRMING: {
    kinds: ['wait'],
    meaning:
      'The steps that were left seem to be unnecessary. A second read has to confirm that before they are dropped.',
    action: 'Nothing. It takes seconds.',
    see: 'reference/limits.md#answers-that-make-no-sense',
  },
  CONTROL_PLANE_BUSY: {
    kinds: ['warning', 'wait', 'halt'],
    meaning:
      'The control plane is being updated, or its last update failed. No node starts until it is ready. The upgrade halts after `rollout.nodeTimeout`, or `rollout.controlPlaneTimeout` if that is shorter. Other waits do not renew that deadline.',
    action:
      'Let the update end, or fix what the provider names. After a halt, run `drover retry ID`. On EKS, Rancher keeps retrying a node group whose roll has failed, even after a skip: fix that group first.',
  },
  DO_NOT_DISRUPT: {
    kinds: ['warning', 'wait'],
    meaning:
      'Pods are annotated do-not-disrupt. Their nodes go last, and are not drained until those pods have ended. The wait has no deadline, except after an abort.',
    action: 'Let the pods end, or remove the annotation from those that may be evicted.',
    see: 'concepts/workloads.md',
  },
  DRAINING: {
    kinds: ['wait'],
    meaning:
      'Drover is evicting the pods of a node, within their PodDisruptionBudgets. If that is slow, the message names the pods that are still there.',
    action:
      'Nothing. A node that does not empty within `rollout.drainTimeout` is tried again, and in the end halts the upgrade with `DRAIN_BLOCKED`.',
  },
  HOOK: {
    kinds: ['wait'],
    meaning:
      'One of your hooks has answered `wait`, or has given no usable answer yet. Drover asks it again until its deadline.',
    action: "Read the hook's message, and check that the hook is up.",
    see: 'concepts/health-checks.md#hooks',
  },
  KUBERNETES_UNREACHABLE: {
    kinds: ['warning', 'wait', 'halt'],
    meaning:
      "The cluster's Kubernetes API does not answer. A plan only warns if Drover would drain nothing, but no node or node group starts unless the intent accepts `CANNOT_DRAIN`. The upgrade halts after `rollout.nodeTimeout`.",
    action: 'Restore access, and test it with `drover doctor`. After a halt, run `drover retry ID`.',
  },
  LIFTING_CORDON: {
    kinds: ['wait'],
    meaning:
      "Drover is removing what it put in the cluster for a drain: its cordon, its taints, or a workload's second replica.",
    action: 'Nothing. If it lasts, check with `drover doctor` that Drover can reach the Kubernetes API.',
  },
  NODE_OUT: {
    kinds: ['wait', 'halt'],
    meaning:
      'Another node of the cluster is out of service, so Drover disrupts no other. The upgrade halts after `rollout.nodeTimeout`. Other waits do not renew that deadline.',
    action:
      'Bring the node back. After a halt, run `drover retry ID`, or `drover skip ID` so that the upgrade no longer waits for it. On RKE2 and K3s, Rancher still waits for a dead node that it has to restart, or whose probes fail: repair or delete that Machine.',
  },
  NOT_BEFORE: {
    kinds: ['wait'],
    meaning: "The intent's `notBefore` has not come yet.",
    action: 'Nothing. To start sooner, supersede the upgrade with one that has no `notBefore`.',
  },
  PAUSED: {
    kinds: ['wait'],
    meaning: 'A person has paused the upgrade or the campaign. Steps in flight are finished, and no other starts.',
    action: 'Run `drover resume ID`, or `drover campaigns resume NAME`.',
  },
  PROVIDER: {
    kinds: ['wait'],
    meaning:
      'A step is in flight: the provider is building, restarting or updating something, and Drover waits to see the result. The message says what was last seen.',
    action: 'Nothing. If the step is not done by its deadline, the upgrade halts.',
  },
  PROVIDER_THROTTLED: {
    kinds: ['wait', 'error'],
    meaning: "The provider's rate limit is reached. Drover waits for its turn.",
    action: 'Nothing: it passes by itself. If a request of yours failed, send it again.',
  },
  PROVIDER_UNREACHABLE: {
    kinds: ['wait', 'halt', 'error'],
    meaning:
      "IBM Cloud or Rancher gives no usable answer, or this process does not have the cluster's connection. An upgrade halts after `rollout.nodeTimeout`. So does a campaign that cannot read a cluster, or its Kubernetes API, when its turn has come.",
    action:
      'Find the cause with `drover doctor`, and give every Drover process the same connections. After a halt, run `drover retry ID`, or `drover campaigns retry NAME`. A campaign can also `skip` the cluster.',
    see: 'reference/config.md#connections',
  },
  QUEUED: {
    kinds: ['wait'],
    meaning: "The upgrade or campaign waits for one of Drover's worker processes to pick it up.",
    action: 'Nothing. If it lasts, check that a worker process is running, and run `drover doctor`.',
  },
  RETRYING: {
    kinds: ['wait'],
    meaning:
      'The provider refused a request, or a drain was blocked. Drover waits a while, and then tries again, up to `rollout.retries` times.',
    action: 'Fix the cause in the message before the tries run out.',
  },
  SOAK: {
    kinds: ['wait'],
    meaning:
      'A node that has the change, or a whole wave, has to stay healthy for a set time before the next one starts.',
    action: 'Nothing. The time starts again whenever it is unhealthy.',
  },
  WORKLOADS: {
    kinds: ['wait'],
    meaning:
      'The workloads that a drain moved, and the DaemonSets on the changed node, have to be Ready again. The wait lasts `rollout.workloadTimeout` at most.',
    action: 'Nothing. If it lasts, look at the pods of the workloads that the message names.',
    see: 'concepts/workloads.md',
  },
} satisfies Record<string, Entry>;

import type { Entry } from './entry.js';

export const WORKLOADS = {
  AUTOSCALED_POOL: {
    kinds: ['warning'],
    meaning:
      'A pool that Drover rolls is autoscaled, so its nodes may come and go. On RKE2 and K3s Drover suspends the autoscaler while it works, and then puts its settings back.',
    action:
      'Where Drover suspends it, make sure that the present size carries the load; after an aborted image change it stays suspended for as long as the pool is paused. Elsewhere, pause the autoscaling until the upgrade has ended.',
  },
  BUDGETS_OVERLAP: {
    kinds: ['warning'],
    meaning: 'A pod that would be evicted has several PodDisruptionBudgets, and Kubernetes evicts no such pod.',
    action: 'Narrow the selectors until each pod has one budget.',
  },
  BUDGET_ALLOWS_NO_EVICTION: {
    kinds: ['warning'],
    meaning:
      'The PodDisruptionBudget of a pod that would be evicted allows no eviction now, so the upgrade would halt at its node. It is not raised where a custom resource owns the pod or the budget: Longhorn and database operators allow the eviction once the node is cordoned.',
    action: 'Add replicas, or loosen the budget.',
  },
  CANNOT_DRAIN: {
    kinds: ['risk'],
    meaning: "Nodes would be drained, but the cluster's Kubernetes API is out of reach.",
    action:
      "Give Drover access to it. On IBM Cloud that takes the Administrator role, and a network that the account's context-based restrictions allow. If you accept the risk, pods are stopped whatever their PodDisruptionBudgets say, and Drover can only go by what the provider reports of each node.",
  },
  CHECK_SKIPPED: {
    kinds: ['warning'],
    meaning:
      "A read for one of the plan's checks failed, so that check was not made. Without the right to `list persistentvolumes`, local volumes go unchecked for the whole upgrade.",
    action: 'Plan again, or make the check yourself. `drover doctor` tests the access.',
  },
  DRAIN_REQUIRED: {
    kinds: ['blocker'],
    meaning:
      'The intent has `rollout.drain: none`, but no pod outlives this change of its node, or the cloud always drains.',
    action: 'Leave `rollout.drain` out.',
  },
  EMPTY_DIR_LOST: {
    kinds: ['warning'],
    meaning: 'Pods that would be evicted have `emptyDir` volumes, whose contents are lost. The message names up to 20.',
    action: 'Save whatever must outlive those pods first.',
  },
  LOCAL_VOLUMES_LOST: {
    kinds: ['risk', 'halt'],
    meaning:
      'A claim keeps its data in a `local` or `hostPath` PersistentVolume, on a machine that would be replaced or reimaged. It is checked again before each node or node group. A change in place does not raise it.',
    action: 'Move the data first. Accept the risk only if the data may be lost.',
  },
  MISSING_RIGHTS: {
    kinds: ['blocker'],
    meaning:
      "Drover may not patch nodes, list pods or evict them. For a change in place on RKE2 or K3s, it may instead lack access to the Secrets that hold Rancher's plan for each node.",
    action: "Grant the rights that the message names to the connection's user, and test them with `drover doctor`.",
  },
  NODE_CORDONED: {
    kinds: ['warning'],
    meaning:
      'Someone else has cordoned a node. Drover does not lift that cordon, but a node that is replaced comes back without it.',
    action: 'Find out why it was cordoned before you start.',
  },
  NODE_NOT_READY: {
    kinds: ['warning'],
    meaning:
      'A node is unhealthy, or missing from its pool. If it is down and needs the change, it goes first. For any other the upgrade waits.',
    action: 'Bring the node back, or remove it.',
  },
  NOT_ENOUGH_ROOM: {
    kinds: ['warning'],
    meaning:
      'The pods of a node do not fit on the other nodes, and no spare node is built. The check assumes that one node is out of service at a time, whatever `rollout.maxUnavailable` says.',
    action: 'Add a node first. Otherwise those pods stay Pending until their node is back.',
    see: 'concepts/upgrades.md#the-plan',
  },
  PODS_IGNORE_CORDON: {
    kinds: ['warning'],
    meaning:
      'A pod tolerates the cordon, or has `nodeName` in its template. It is evicted, but a replacement that lands on the cordoned node goes down with it, whatever its budget says.',
    action: 'Narrow the tolerations, or remove `nodeName`.',
  },
  REMOVED_API_IN_USE: {
    kinds: ['warning'],
    meaning:
      'The metric `apiserver_requested_deprecated_apis` shows calls to an API that the new version does not serve.',
    action:
      "Update those clients first. The cluster's audit log names them, under the annotation `k8s.io/removed-release`.",
  },
  SILENCE_FAILED: {
    kinds: ['warning'],
    meaning: 'Drover could not create or end a silence in Alertmanager. The upgrade goes on.',
    action: 'Expect alerts for the node, or end the silence yourself. `drover doctor` tries Alertmanager.',
    see: 'concepts/health-checks.md',
  },
  SINGLETON_GAP: {
    kinds: ['warning'],
    meaning: 'Workloads have one replica, so they are down while their pod moves.',
    action:
      'Add a replica. Where Drover drains the node, `rollout.singletons: surge` gives a Deployment a second pod first.',
    see: 'concepts/workloads.md',
  },
  SINGLE_NODE_POOL: {
    kinds: ['risk'],
    meaning:
      'A chosen pool has one node, and no spare is built. What can run only there is down until the node is back.',
    action: "Add a second node, set `rollout.maxSurge` on IBM's VPC clusters, or accept the risk.",
  },
  STORAGE_NEEDS_HOOK: {
    kinds: ['risk'],
    meaning:
      "Portworx or OpenShift Data Foundation keeps data on a chosen node, and no hook covers the cluster. A Ready node does not show that the storage's replicas have caught up.",
    action: "Add a hook that checks the storage's health before and after each node, or accept the risk.",
    see: 'concepts/health-checks.md#hooks',
  },
  SURGE_IGNORED: {
    kinds: ['warning'],
    meaning: '`rollout.maxSurge` has no effect on this cluster. It is for IKS and ROKS on VPC.',
    action: 'Leave it out.',
  },
  SURGE_NOT_ALLOWED: {
    kinds: ['warning'],
    meaning:
      '`rollout.singletons: surge` cannot give a workload its second pod: Drover lacks a right, or the API server refused. The one pod is evicted, and the workload is down while it moves.',
    action: 'Grant the right, or fix what the API server names.',
    see: 'concepts/workloads.md',
  },
  SURGE_UNSAFE: {
    kinds: ['warning'],
    meaning:
      'Workloads of one replica cannot safely have a second pod, for the reason given. They are evicted, and are down while their pod moves.',
    action: 'Roll their nodes at a time when that does no harm.',
    see: 'concepts/workloads.md',
  },
  UNMANAGED_PODS: {
    kinds: ['risk'],
    meaning: 'A pod that would be evicted has no controller, so nothing would bring it back.',
    action: 'Put it under a controller, delete it, or accept the risk.',
  },
  WORKLOADS_ALREADY_UNHEALTHY: {
    kinds: ['warning'],
    meaning: 'Workloads are unhealthy before the upgrade begins. It does not wait for the pods that are not Ready now.',
    action: 'Fix any workload that has just one Ready pod of several, since Drover does not evict its last Ready pod.',
    see: 'concepts/workloads.md',
  },
  WORKLOADS_UNCHECKED: {
    kinds: ['warning'],
    meaning:
      'Drover lacks rights to read workloads or volumes. The roll goes on, but does not wait for what it cannot read.',
    action: 'Grant the rights in the message for the whole cluster, with a ClusterRoleBinding.',
    see: 'concepts/workloads.md',
  },
} satisfies Record<string, Entry>;

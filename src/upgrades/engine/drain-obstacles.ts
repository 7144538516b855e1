// What keeps a node from emptying, and what a person can do about it.
import type { LingeringVolume } from '../../kubernetes/attachments.js';
import type { Refusal } from '../../kubernetes/drain.js';
import { type DisruptionBudget, isReady, type Pod, qualifiedName } from '../../kubernetes/objects.js';
import { budgetsOf, hasOperator, isTerminating } from '../../kubernetes/pods.js';
import { describeShortfall, isServing, wantedBy, type WorkloadSnapshot } from '../../kubernetes/workload-health.js';
import { redact } from '../../platform/secrets.js';

export interface Obstacle {
  description: string;
  hint: string;
}

const HINTS = {
  budget: 'Add replicas or loosen the budget.',
  overlap: 'Narrow the selectors of the budgets until the pod has only one.',
  unready: 'Fix or delete the pod that is not Ready, or set unhealthyPodEvictionPolicy: AlwaysAllow in its budget.',
  unreadyPeers: 'Find out why other pods under that budget are not Ready; they may have no node to run on.',
  staleBudget: "Check the budget's events and kube-controller-manager, which has not caught up with it.",
  operator:
    "The operator of that pod did not allow its eviction after the node was cordoned. Its log says why, such as a volume's last replica.",
  admission: 'Ask whoever runs that admission webhook or policy why it refuses or does not answer.',
  rights: "Grant the connection's user that right for the whole cluster, with a ClusterRoleBinding.",
  finalizer: 'Check the controller that should remove the finalizer.',
  stopping: "Check the node's kubelet, and that drainTimeout is longer than the pod's terminationGracePeriodSeconds.",
  unmanaged:
    'Delete the pod that has no controller, or supersede the upgrade with an intent that accepts UNMANAGED_PODS.',
  pace: "Find out why the workload's other pods are not Ready, or allow a longer drainTimeout if they are only slow.",
  lastPod:
    "Fix the workload's other pods or make room for them. To let it go down, delete its pod, or supersede the upgrade with workloadTimeout: 0s.",
  surge: 'Make room for the second pod or fix it, or supersede the upgrade with singletons: evict.',
  attachment: "Check the volume's CSI driver, which has not detached it from the node.",
  time: 'Nothing refuses it at present, so the drain may only need a longer drainTimeout.',
  noNode: 'Find out why the machine has no Node.',
  other: 'Fix what the API server names.',
};
type Cause = keyof typeof HINTS;

function stateOf(pod: Pod): string {
  if (isTerminating(pod)) return 'Terminating';
  const { phase = 'Unknown', containerStatuses = [] } = pod.status ?? {};
  const waiting = new Set(containerStatuses.flatMap(({ state }) => state?.waiting?.reason ?? []));
  return [phase, isReady(pod) ? 'Ready' : 'not Ready', ...waiting].join(', ');
}

const about = (pod: Pod, cause: Cause, why: string): Obstacle => ({
  description: `pod ${qualifiedName(pod)} (${stateOf(pod)}; ${why})`,
  hint: HINTS[cause],
});

const quote = ({ reason }: Refusal): string => `the API server says: ${reason.replace(/\.$/, '')}`;

/** Admission comes first, since a webhook may answer with any status and any words. */
function generalCause({ status, reason }: Refusal): Cause | undefined {
  if (/admission webhook|failed calling webhook|ValidatingAdmissionPolicy/.test(reason)) return 'admission';
  return status === 403 && /\bcannot (create|patch) /.test(reason) ? 'rights' : undefined;
}

function budgetCause(pod: Pod, { reason }: Refusal, budget: DisruptionBudget | undefined): Cause | undefined {
  if (reason.includes('more than one PodDisruptionBudget')) return 'overlap';
  if (!reason.includes("violate the pod's disruption budget")) return undefined;
  if (/still being processed|failed sync/.test(reason)) return 'staleBudget';
  if (!isReady(pod)) return 'unready';
  const { currentHealthy = 0, expectedPods = 0 } = budget?.status ?? {};
  if (currentHealthy < expectedPods) return 'unreadyPeers';
  return hasOperator(pod) || (budget && hasOperator(budget)) ? 'operator' : 'budget';
}

/** A pod that Drover asks to leave. `refusal` is the answer to its eviction. */
export function stayingPod(pod: Pod, refusal: Refusal | undefined, budgets: DisruptionBudget[]): Obstacle {
  if (!refusal) return about(pod, 'time', 'it could be evicted only as time ran out');
  const general = generalCause(refusal);
  const own = budgetsOf(pod, budgets);
  const cause = general ? undefined : budgetCause(pod, refusal, own[0]);
  const under = cause && own.length > 0 ? `under PodDisruptionBudget ${own.map(qualifiedName).join(' and ')}; ` : '';
  return about(pod, general ?? cause ?? 'other', under + quote(refusal));
}

/** A pod that Drover has not asked to leave, since its workload cannot spare it. */
export function keptPod(pod: Pod, workload: WorkloadSnapshot): Obstacle {
  const shortfall = describeShortfall(workload.before, workload.pods, wantedBy(workload));
  return workload.pods.filter(isServing).length > 1
    ? about(pod, 'pace', `kept while ${shortfall}`)
    : about(pod, 'lastPod', `kept as the last Ready pod, since ${shortfall}`);
}

export function attachedVolume({ attachment, claim, detachError }: LingeringVolume): Obstacle {
  const why = detachError ? `; ${redact(detachError).slice(0, 300)}` : '';
  return {
    description: `VolumeAttachment ${attachment} (the volume of claim ${claim} is still attached${why})`,
    hint: HINTS.attachment,
  };
}

export function terminatingPod(pod: Pod): Obstacle {
  const { finalizers = [], deletionGracePeriodSeconds } = pod.metadata;
  // The kubelet sets the grace period to zero once the containers have stopped.
  return finalizers.length > 0 && deletionGracePeriodSeconds === 0
    ? about(pod, 'finalizer', `kept by the finalizer ${finalizers.join(' and ')}`)
    : about(pod, 'stopping', 'it has not stopped');
}

export const surgingPod = (pod: Pod, why: string): Obstacle =>
  about(pod, 'surge', `kept as the only replica, since ${why}`);

export const unmanagedPod = (pod: Pod): Obstacle =>
  about(pod, 'unmanaged', 'no controller would bring it back, and UNMANAGED_PODS was not accepted');

export const uncordonedNode = (refusal: Refusal | undefined): Obstacle => ({
  description: `it could not be cordoned${refusal ? ` (${quote(refusal)})` : ' in time'}`,
  hint: HINTS[refusal ? (generalCause(refusal) ?? 'other') : 'time'],
});

export const MISSING_NODE: Obstacle = { description: 'its Node was not found', hint: HINTS.noNode };

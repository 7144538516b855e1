import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { rolloutOf } from '../../../contract/rollout.js';
import type { KubernetesClient } from '../../../kubernetes/client.js';
import { mustNotBeDisrupted } from '../../../kubernetes/do-not-disrupt.js';
import { type DisruptionBudget, type Pod, qualifiedName } from '../../../kubernetes/objects.js';
import {
  budgetsOf,
  hasOperator,
  ignoresCordon,
  isTerminating,
  isUnmanaged,
  mustLeave,
} from '../../../kubernetes/pods.js';
import type { NodeView } from '../../../providers/port/index.js';
import type { Proposal } from '../rules.js';
import { reviewBrokenWorkloads } from './broken-workloads.js';
import { reviewRoom } from './room.js';
import { reviewSingletons } from './singletons.js';
import { skipped } from './skipped.js';
import { drainedNodes } from './targets.js';

const MOST_LISTED = 20;
const names = (objects: (Pod | DisruptionBudget)[]): string => listSome(objects.map(qualifiedName), MOST_LISTED);

const STORAGE: Record<string, (pod: Pod) => boolean> = {
  Portworx: ({ metadata, spec }) =>
    metadata.labels?.name === 'portworx' ||
    /^portworx(-|$)/.test(metadata.name) ||
    !!spec?.containers?.some(({ image = '' }) => /(^|\/)portworx\/(oci-monitor|px-enterprise)\b/.test(image)),
  'OpenShift Data Foundation (Ceph)': ({ metadata }) => /^rook-ceph-(osd|mon)(-|$)/.test(metadata.name),
};

function storage(pods: Pod[]): Finding[] {
  return Object.entries(STORAGE).flatMap(([product, isPart]) => {
    const pod = pods.find(isPart);
    if (!pod) return [];
    return blocker(
      'STORAGE_NEEDS_HOOK',
      `${product} keeps data on these nodes (pod ${qualifiedName(pod)}). A Ready node does not show that its replicas have caught up.`,
      "Add a hook that checks the storage's health before and after each node, or accept STORAGE_NEEDS_HOOK.",
    );
  });
}

function unmanaged(leaving: Pod[]): Finding[] {
  const pods = leaving.filter(isUnmanaged);
  const hint = 'Put them under a controller or delete them, or accept UNMANAGED_PODS.';
  return pods.length > 0 ? [blocker('UNMANAGED_PODS', `No controller would bring back ${names(pods)}.`, hint)] : [];
}

function localData(leaving: Pod[]): Finding[] {
  const pods = leaving.filter(({ spec }) => spec?.volumes?.some(({ emptyDir }) => emptyDir));
  const message = `These pods lose the contents of their emptyDir volumes: ${names(pods)}.`;
  return pods.length > 0 ? [warning('EMPTY_DIR_LOST', message, 'Save whatever must outlive the pod first.')] : [];
}

function returning(leaving: Pod[]): Finding[] {
  const pods = leaving.filter((pod) => ignoresCordon(pod) && !isUnmanaged(pod) && !hasOperator(pod));
  const message = `These pods tolerate a cordon or name their node, so their replacements may land on the node that is being drained: ${names(pods)}.`;
  const hint =
    'Such a replacement goes down with the node, whatever its budget says. Narrow the tolerations, or remove nodeName.';
  return pods.length > 0 ? [warning('PODS_IGNORE_CORDON', message, hint)] : [];
}

function undisruptable(leaving: Pod[]): Finding[] {
  const pods = leaving.filter(mustNotBeDisrupted).map((pod) => `${qualifiedName(pod)} on ${pod.spec?.nodeName}`);
  const message = `These pods are annotated do-not-disrupt, so their nodes go last and wait for them to end: ${listSome(pods, MOST_LISTED)}.`;
  const hint = 'That wait has no deadline. Remove the annotation from a pod that need not run to its end.';
  return pods.length > 0 ? [warning('DO_NOT_DISRUPT', message, hint)] : [];
}

const needsOnePod = ({ spec = {} }: DisruptionBudget): boolean => 'minAvailable' in spec && spec.minAvailable === 1;

function budgets(leaving: Pod[], all: DisruptionBudget[], surged: Pod[]): Finding[] {
  const covered = leaving.map((pod) => ({ pod, own: budgetsOf(pod, all) }));
  // An operator may lift its budget or move its pod once the node is cordoned, so until then its budget says nothing.
  const fixed = covered.flatMap(({ pod, own }) => (hasOperator(pod) ? [] : own.filter((one) => !hasOperator(one))));
  const eased = surged.flatMap((pod) => budgetsOf(pod, all)).filter(needsOnePod);
  const tight = new Set(fixed.filter((one) => one.status?.disruptionsAllowed === 0 && !eased.includes(one)));
  const twice = covered.filter(({ own }) => own.length > 1).map(({ pod }) => pod);
  const shut = warning(
    'BUDGET_ALLOWS_NO_EVICTION',
    `These PodDisruptionBudgets allow no eviction now: ${names([...tight])}.`,
    'Add replicas or loosen the budget. Drover never overrides a budget, so the upgrade would halt at that node.',
  );
  const overlapping = warning(
    'BUDGETS_OVERLAP',
    `Kubernetes evicts no pod that has several PodDisruptionBudgets, as these have: ${names(twice)}.`,
    'Narrow the selectors until each pod has one budget.',
  );
  return [...(tight.size > 0 ? [shut] : []), ...(twice.length > 0 ? [overlapping] : [])];
}

/** The findings about the pods that draining these nodes would evict. */
export async function reviewWorkloads(
  kubernetes: KubernetesClient,
  nodes: NodeView[],
  proposal: Proposal,
): Promise<Finding[]> {
  if (nodes.length === 0) return [];
  const [pods, known] = await Promise.allSettled([kubernetes.pods(), kubernetes.budgets()]);
  if (pods.status === 'rejected') return skipped('The pods', pods.reason);
  const hosts = new Set(nodes.flatMap(({ kube }) => kube?.metadata.name ?? []));
  const hosted = pods.value.filter(({ spec }) => hosts.has(spec?.nodeName ?? ''));
  const leaving = hosted.filter((pod) => mustLeave(pod) && !isTerminating(pod));
  const waitsForWorkloads = rolloutOf(proposal.intent).workloadTimeoutMs > 0;
  // A cloud that drains its own node group knows nothing of Drover's annotation or of a second replica.
  const isOurDrain = drainedNodes(proposal).some((node) => nodes.includes(node));
  const surges = isOurDrain && proposal.intent.rollout?.singletons === 'surge';
  const spared = new Set(proposal.steps.flatMap(({ node, spares }) => (spares ? node : [])));
  const unspared = nodes.filter(({ id }) => !spared.has(id));
  const singletons = await reviewSingletons(kubernetes, leaving, pods.value, surges);
  return [
    ...unmanaged(leaving),
    ...(proposal.isChecked ? [] : storage(hosted)),
    ...(known.status === 'fulfilled'
      ? budgets(leaving, known.value, singletons.surged)
      : skipped('The disruption budgets', known.reason)),
    ...(proposal.traits.capacity === 'surge' ? [] : reviewRoom(unspared, proposal.observation.view.nodes, pods.value)),
    ...(waitsForWorkloads ? await reviewBrokenWorkloads(kubernetes, hosted, pods.value) : []),
    ...returning(leaving),
    ...localData(leaving),
    ...(isOurDrain ? undisruptable(leaving) : []),
    ...singletons.findings,
  ];
}

import { type DisruptionBudget, type Pod, selects, type Taint } from './objects.js';

const controllerOf = (pod: Pod): string | undefined =>
  pod.metadata.ownerReferences?.find(({ controller }) => controller)?.kind;

/** These API versions hold the controllers of Kubernetes itself, none of which reacts to a cordon. */
const BUILT_IN = ['v1', 'apps/v1', 'batch/v1'];

/** An object that a custom resource owns is managed by an operator. */
export const hasOperator = ({ metadata }: Pod | DisruptionBudget): boolean =>
  metadata.ownerReferences?.some(({ apiVersion = 'v1' }) => !BUILT_IN.includes(apiVersion)) ?? false;

export const hasFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** DaemonSet and static pods belong to the node, and finished ones run nothing. */
export function mustLeave(pod: Pod): boolean {
  const isStatic = pod.metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined;
  return !isStatic && !hasFinished(pod) && controllerOf(pod) !== 'DaemonSet';
}

export const isTerminating = (pod: Pod): boolean => pod.metadata.deletionTimestamp !== undefined;

/** No controller would recreate such a pod after an eviction. */
export const isUnmanaged = (pod: Pod): boolean => controllerOf(pod) === undefined;

export const budgetsOf = (pod: Pod, budgets: DisruptionBudget[]): DisruptionBudget[] =>
  budgets.filter(
    ({ metadata, spec }) =>
      metadata.namespace === pod.metadata.namespace && spec?.selector && selects(spec.selector, pod.metadata.labels),
  );

export const tolerates = ({ spec }: Pick<Pod, 'spec'>, taint: Taint): boolean =>
  (spec?.tolerations ?? []).some(
    ({ key, operator, value = '', effect }) =>
      (!key || key === taint.key) &&
      (!effect || effect === taint.effect) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );

/** The pod's creator set `spec.nodeName`. A scheduler's binding leaves no entry in `managedFields`. */
export const isPinned = ({ metadata }: Pod): boolean =>
  metadata.managedFields?.some(({ fieldsV1 }) => fieldsV1?.['f:spec']?.['f:nodeName'] !== undefined) ?? false;

/** A cordon does not keep such a pod off a node. */
export const ignoresCordon = (pod: Pod): boolean =>
  isPinned(pod) || tolerates(pod, { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' });

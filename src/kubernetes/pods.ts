import { type DisruptionBudget, type Pod, selects, type Taint } from './objects.js';

const controllerOf = (pod: Pod): string | undefined =>
  pod.metadata.ownerReferences?.find(({ controller }) => controller)?.kind;

export const hasFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** DaemonSet and static pods belong to the node, and finished ones run nothing. */
export function mustLeave(pod: Pod): boolean {
  const isStatic = pod.metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined;
  return !isStatic && !hasFinished(pod) && controllerOf(pod) !== 'DaemonSet';
}

export const isTerminating = (pod: Pod): boolean => pod.metadata.deletionTimestamp !== undefined;

/** No controller would bring it back. */
export const isUnmanaged = (pod: Pod): boolean => controllerOf(pod) === undefined;

export const budgetsOf = (pod: Pod, budgets: DisruptionBudget[]): DisruptionBudget[] =>
  budgets.filter(
    ({ metadata, spec }) =>
      metadata.namespace === pod.metadata.namespace && spec?.selector && selects(spec.selector, pod.metadata.labels),
  );

export const tolerates = ({ spec }: Pod, taint: Taint): boolean =>
  (spec?.tolerations ?? []).some(
    ({ key, operator, value = '', effect }) =>
      (!key || key === taint.key) &&
      (!effect || effect === taint.effect) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );

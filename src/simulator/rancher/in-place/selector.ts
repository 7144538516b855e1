import type { LabelSelector } from '../../../kubernetes/objects.js';
import type { Strings } from '../objects.js';

export function matchesSelector({ matchLabels, matchExpressions }: LabelSelector, labels: Strings): boolean {
  const equalities = Object.entries(matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...equalities, ...(matchExpressions ?? [])].every(({ key, operator, values }) => {
    const found = operator.endsWith('In') ? (values ?? []).some((value) => value === labels[key]) : key in labels;
    return found === (operator === 'In' || operator === 'Exists');
  });
}

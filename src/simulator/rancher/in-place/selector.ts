import type { LabelSelector } from '../../../kubernetes/objects.js';
import type { RkeSettings, Strings } from '../objects.js';

type Entry = NonNullable<RkeSettings['machineSelectorConfig']>[number];

/** Rancher's Go types drop the empty parts of an entry's selector, and always write a `config`. */
export function copiedEntry({ machineLabelSelector, config }: Entry): Entry {
  const { matchLabels, matchExpressions } = machineLabelSelector ?? {};
  const expressions = matchExpressions?.map(({ values, ...rest }) => (values?.length ? { ...rest, values } : rest));
  const selector = {
    ...(Object.keys(matchLabels ?? {}).length > 0 && { matchLabels }),
    ...(!!expressions?.length && { matchExpressions: expressions }),
  };
  return { ...(machineLabelSelector && { machineLabelSelector: selector }), config: config ?? null };
}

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

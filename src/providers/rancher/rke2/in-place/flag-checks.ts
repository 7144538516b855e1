import { shown } from '../../../../contract/fields.js';
import { listSome, nearest } from '../../../../contract/nearest.js';
import { parseFlag } from '../../../../contract/node-changes.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import { booleanOf, pairsOf, valueTypeOf } from './flag-values.js';
import { KUBELET_FLAGS, TABLED_MINORS } from './kubelet-flag-table.js';
import { KUBELET_GATES } from './kubelet-gate-table.js';

/** Keys of RKE2's and K3s's own config that are often taken for kubelet flags, each with what would work. */
const TOP_LEVEL_KEYS = new Map([
  ['cloud-provider-name', 'The kubelet flag is cloud-provider, as in cloud-provider=external.'],
  ['cloud-provider-config', "Set it beside kubelet-arg, in the cluster's configuration in Rancher."],
  ['kubelet-arg', 'Give the flag itself, as in max-pods=200.'],
  ['node-label', 'Use a node-metadata change.'],
  ['node-taint', 'Use a node-metadata change.'],
  ...['profile', 'kubelet-path', 'selinux', 'node-name', 'node-external-ip', 'snapshotter', 'pause-image'].map(
    (key) => [key, "Set it beside kubelet-arg, in the cluster's configuration in Rancher."] as const,
  ),
]);

/** The next newer table stands in for a missing one, so that no removed flag is accepted. */
const tableFor = (minor: number): number =>
  TABLED_MINORS.find((tabled) => tabled >= minor) ?? Math.max(...TABLED_MINORS);

/** The flags of a minor's kubelet, each with its type. */
export function flagsOfMinor(minor: number): Map<string, string> {
  const table = tableFor(minor);
  const rows = KUBELET_FLAGS.filter(([, , first, last]) => first <= table && table <= last);
  return new Map(rows.map(([name, type]) => [name, type]));
}

export function tableWarnings(minor: number): Finding[] {
  if (tableFor(minor) === minor) return [];
  const message = `Drover has no table of kubelet flags for Kubernetes 1.${minor}, so it checked them against 1.${tableFor(minor)}.`;
  const hint = `Read the release notes of 1.${minor}. A flag that stops the kubelet halts the upgrade at the first node.`;
  return [warning('KUBELET_FLAGS_UNVERIFIED', message, hint)];
}

/** The feature gates of a minor's kubelet, each with the value that it is locked to, if any. */
function gatesOfMinor(minor: number): Map<string, boolean | null> {
  const table = tableFor(minor);
  const rows = KUBELET_GATES.filter(([, , first, last]) => first <= table && table <= last);
  return new Map(rows.map(([name, lockedTo]) => [name, lockedTo]));
}

/** The gates that these flags set and this minor's kubelet refuses. One with no `lockedTo` is unknown to it. */
function refusedGates(items: string[], minor: number): { gate: string; lockedTo?: boolean }[] {
  const known = gatesOfMinor(minor);
  return items
    .map(parseFlag)
    .flatMap(({ name, value }) => (name === 'feature-gates' ? pairsOf(value) : []))
    .flatMap(([gate, value]) => {
      const lockedTo = known.get(gate);
      const isTaken = lockedTo === null || (lockedTo !== undefined && lockedTo === booleanOf(value));
      return isTaken ? [] : [{ gate, lockedTo }];
    });
}

function checkGates(item: string, minor: number): Finding[] {
  const kubelet = `The kubelet of Kubernetes 1.${minor}`;
  return refusedGates([item], minor).map(({ gate, lockedTo }) => {
    const vouch = 'If this kubelet does take it, accept UNKNOWN_KUBELET_FLAG.';
    if (lockedTo === undefined) {
      const isGone = KUBELET_GATES.some(([name, , first]) => name === gate && first < tableFor(minor));
      const meant = isGone ? undefined : nearest(gate, [...gatesOfMinor(minor).keys()]);
      const advice = meant ? `Did you mean "${meant}"?` : 'Leave it out.';
      const message = `${kubelet} has no feature gate ${shown(gate)}, and would not start.`;
      return blocker('UNKNOWN_KUBELET_FLAG', message, `${advice} ${vouch}`);
    }
    const message = `${kubelet} has the feature gate ${gate} locked to ${lockedTo}, and would not start.`;
    // Another minor's table may be wrong about this one, so a person can overrule it.
    return tableFor(minor) === minor
      ? blocker('BAD_KUBELET_VALUE', message, 'Leave it out.')
      : blocker('UNKNOWN_KUBELET_FLAG', message, `Leave it out. ${vouch}`);
  });
}

/** Checks that the feature gates of running kubelets are still accepted by the minor `target`. */
export function checkGatesInForce(kubelets: { flags: string[]; minor: number }[], target: number): Finding[] {
  const faults = kubelets.flatMap(({ flags, minor }) => {
    // Without a table of the target, a gate that is refused now too is one that the user has vouched for.
    const vouched = tableFor(target) === target ? [] : refusedGates(flags, minor).map(({ gate }) => gate);
    return refusedGates(flags, target)
      .filter(({ gate }) => !vouched.includes(gate))
      .map(({ gate, lockedTo }) => `${gate} (${lockedTo === undefined ? 'removed' : `locked to ${lockedTo}`})`);
  });
  if (faults.length === 0) return [];
  const message = `The kubelet of 1.${target} would not start with these feature gates, which kubelet-arg sets: ${listSome([...new Set(faults)])}.`;
  const hint = 'First submit a kubelet-args change that sets feature-gates without them, or removes feature-gates.';
  return [blocker('KUBELET_FLAG_REMOVED', message, hint)];
}

function checkFlag(item: string, minor: number, known: Map<string, string>): Finding | undefined {
  const { name, value } = parseFlag(item);
  const instead = TOP_LEVEL_KEYS.get(name);
  if (instead)
    return blocker('NOT_A_KUBELET_FLAG', `${name} is a key of RKE2's or K3s's config, and no kubelet flag.`, instead);
  if (!known.has(name)) {
    const meant = nearest(name, [...known.keys()]);
    const hint = `${meant ? `Did you mean "${meant}"? ` : ''}If this kubelet does have it, accept UNKNOWN_KUBELET_FLAG.`;
    return blocker(
      'UNKNOWN_KUBELET_FLAG',
      `The kubelet of Kubernetes 1.${minor} has no flag ${shown(name)}, and would not start.`,
      hint,
    );
  }
  const type = valueTypeOf(name, known.get(name) ?? '');
  if (!type || type.fits(value)) return undefined;
  return blocker(
    'BAD_KUBELET_VALUE',
    `The kubelet would not start with ${shown(value)} as ${name}.`,
    `Give ${type.wants}.`,
  );
}

export function checkFlags(items: string[], minor: number): Finding[] {
  const known = flagsOfMinor(minor);
  const faults = items.flatMap((item) => checkFlag(item, minor, known) ?? checkGates(item, minor));
  return items.length > 0 ? [...faults, ...tableWarnings(minor)] : [];
}

import { z } from 'zod';
import type { ChangeOf } from '../../../../contract/changes.js';
import { listSome } from '../../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import type { PlanInputs } from '../../../kit/strategy.js';
import { minorOf } from '../../../../contract/versions.js';
import { compareVersions, minorNumber } from '../../../kit/versions.js';
import type { Goal } from '../../../port/index.js';
import { type Machine, type Rke2Snapshot, versionOf } from '../snapshot.js';
import { versionPinSchema } from '../traits.js';
import type { PatchOperation } from '../../client/writes.js';
import { checkGatesInForce, flagsOfMinor, tableWarnings } from './flag-checks.js';
import { nameOf } from './flags.js';
import { configuredFlags } from './kubelet/lists.js';
import { joined, namesOf, terraformResource } from './nodes.js';
import { definePlannerStrategy, type PlannedChange, type PlannerTypes } from './planner/strategy.js';
import { type SpecChange, upgradeStrategyOf } from './planner/roll.js';
import { hasAnyHook } from './planner/upgrade-strategy.js';
import { isOpenEnded, resolveRelease, unlisted, type VersionChange } from './releases.js';
import { nextForSnapshot, SNAPSHOT_KEY, snapshotDrains, snapshotStep } from './etcd-snapshot.js';
import type { InPlaceSnapshot } from './reader.js';

const HOLD = 'planner: version';

type VersionPin = z.infer<typeof versionPinSchema>;
type VersionGoal = Goal<VersionChange, VersionPin>;

function scopeFault({ pools, change }: VersionGoal, { name, distribution }: Rke2Snapshot): Finding | undefined {
  const field = pools
    ? 'pools'
    : change.type === 'kubernetes-version' && change.scope === 'control-plane'
      ? 'scope'
      : undefined;
  return (
    field &&
    blocker(
      'VERSION_IS_CLUSTER_WIDE',
      `${name} has one ${distribution} version for all its nodes, so ${field} cannot narrow it.`,
      `Leave ${field} out.`,
    )
  );
}

/** The versions of the nodes, oldest first. */
const runningVersions = (snapshot: Rke2Snapshot): string[] =>
  joined(snapshot).map(versionOf).filter(Boolean).sort(compareVersions);

export function belowFloor({ atLeast }: ChangeOf<'patch'>, { name }: Rke2Snapshot, target: string): Finding[] {
  if (!atLeast || compareVersions(target, atLeast) >= 0) return [];
  const message = `The newest patch for ${name} is ${target}, which is older than ${atLeast}.`;
  return [blocker('PATCH_UNAVAILABLE', message, 'Wait until Rancher lists it, or upgrade to its minor.')];
}

function pathFindings({ change }: VersionGoal, snapshot: Rke2Snapshot, target: string, current: string): Finding[] {
  const running = runningVersions(snapshot);
  const [oldest = current, newest = current] = [running[0], running.at(-1)];
  if (compareVersions(target, newest) < 0) {
    const hint = 'Only restoring an etcd snapshot in Rancher takes a cluster back.';
    return [blocker('DOWNGRADE', `${snapshot.name} already runs ${newest}, which is newer than ${target}.`, hint)];
  }
  if (minorNumber(target) > minorNumber(oldest) + 1) {
    const message = `Kubernetes moves one minor at a time, and ${snapshot.name} has nodes on ${minorOf(oldest)}.`;
    return [blocker('SKIPS_A_MINOR', message, `Upgrade to 1.${minorNumber(oldest) + 1} first.`)];
  }
  if (change.type === 'patch' && minorOf(target) !== minorOf(oldest) && hasAnyHook(upgradeStrategyOf(snapshot))) {
    const message = `${snapshot.name} is part of the way from ${minorOf(oldest)} to ${minorOf(target)}. A patch would finish that move, which has no way back.`;
    return [blocker('MINOR_UNDER_WAY', message, `Finish the upgrade to ${minorOf(target)} first.`)];
  }
  return change.type === 'patch' ? belowFloor(change, snapshot, target) : [];
}

function flagFindings(snapshot: Rke2Snapshot, target: string): Finding[] {
  const minor = minorNumber(target);
  const moving = joined(snapshot).filter((machine) => minorNumber(versionOf(machine)) < minor);
  const flagged = moving.filter((machine) => configuredFlags(snapshot, machine).length > 0);
  const known = flagsOfMinor(minor);
  // A flag that neither table knows is one that the user has vouched for.
  const lostOn = (machine: Machine): string[] => {
    const had = flagsOfMinor(minorNumber(versionOf(machine)));
    return configuredFlags(snapshot, machine)
      .map(nameOf)
      .filter((name) => had.has(name) && !known.has(name));
  };
  const lost = [...new Set(flagged.flatMap(lostOn))];
  const gates = checkGatesInForce(
    flagged.map((machine) => ({ flags: configuredFlags(snapshot, machine), minor: minorNumber(versionOf(machine)) })),
    minor,
  );
  if (lost.length === 0) return flagged.length > 0 ? [...gates, ...tableWarnings(minor)] : [];
  const message = `The kubelet of ${minorOf(target)} no longer has ${listSome(lost)}, which kubelet-arg sets, and would not start.`;
  return [
    blocker('KUBELET_FLAG_REMOVED', message, `First submit a kubelet-args change with remove: [${lost.join(', ')}].`),
    ...gates,
  ];
}

function specChange({ cluster, controlPlane }: Rke2Snapshot, target: string, from: string): SpecChange<string> {
  const current = cluster.spec.kubernetesVersion ?? '';
  const to = (value: string): PatchOperation[] =>
    value === current ? [] : [{ op: 'replace', path: '/spec/kubernetesVersion', value }];
  const isDue = (machine: Machine): boolean => versionOf(machine) !== target;
  return {
    summary: `set the version to ${target}`,
    operations: to(target),
    before: current,
    operationsBack: to(from),
    isPassedOn: controlPlane?.spec.kubernetesVersion === current,
    isDue,
    lacks: (machine) => (isDue(machine) ? `it still runs ${versionOf(machine)}` : undefined),
  };
}

/** `release` is undefined if Rancher lists none for the version that was `asked` for. */
export function resolveVersion(
  { change, pinned }: VersionGoal,
  snapshot: InPlaceSnapshot,
): Record<'current' | 'asked' | 'pinKey', string> & { release?: string } {
  const current = snapshot.cluster.spec.kubernetesVersion ?? '';
  const isHeld = hasAnyHook(upgradeStrategyOf(snapshot));
  // A patch keeps the minor that the nodes run, also where a held roll has written the next one and reached no node.
  const newest = runningVersions(snapshot).at(-1) ?? current;
  const base = change.type === 'patch' && isHeld && minorNumber(newest) < minorNumber(current) ? newest : current;
  const asked = change.type === 'patch' ? minorOf(base) : change.version;
  const pinKey = `${snapshot.distribution} ${minorOf(asked)}`;
  // A roll under way keeps its release, even if Rancher has listed a newer one since.
  const isUnderWay = isOpenEnded(change) && isHeld && minorOf(current) === asked;
  const fixed = pinned?.versions?.[pinKey] ?? (isUnderWay ? current : undefined);
  return { current, asked, pinKey, release: resolveRelease(change, base, snapshot.releases, fixed) };
}

export function versionRefusal(goal: VersionGoal, snapshot: InPlaceSnapshot): Finding | undefined {
  const { current, asked, release } = resolveVersion(goal, snapshot);
  return scopeFault(goal, snapshot) ?? (release ? undefined : unlisted(snapshot, asked, current, snapshot.releases));
}

export function versionChange(
  inputs: PlanInputs<PlannerTypes<VersionChange, string, VersionPin>>,
): PlannedChange<string, VersionPin> {
  const { goal, snapshot, held, holds, completed } = inputs;
  const { releases, drainedBySnapshot } = snapshot;
  // A goal without a release has been refused before this.
  const { current, pinKey, release: target = current } = resolveVersion(goal, snapshot);
  const from = held?.before ?? current;
  const change = specChange(snapshot, target, from);
  return {
    change,
    adopts: () => holds.every(({ id }) => id === HOLD),
    describe: (machine) => ({ action: 'upgrade', from: versionOf(machine), to: target }),
    next: (step, context) => nextForSnapshot(snapshot, step, context),
    plan(steps) {
      const findings = [...pathFindings(goal, snapshot, target, current), ...flagFindings(snapshot, target)];
      if (target !== current && !releases.includes(target))
        findings.push(unlisted(snapshot, target, current, releases));
      const behind = joined(snapshot).filter((machine) => change.isDue(machine) && versionOf(machine) !== '');
      if (target === current && !held && behind.length > 0) {
        const message = `${snapshot.name} is set to ${target}, but Rancher has not brought ${namesOf(behind)} there.`;
        findings.push(
          blocker('ROLL_UNDER_WAY', message, 'Let Rancher finish, or find out in Rancher why it does not.'),
        );
      }
      // In mid-roll a snapshot would give the etcd nodes the new version outside the hooks.
      const snapshots = target !== current && !held && !completed.includes(SNAPSHOT_KEY);
      if (snapshots) {
        const message = `Drover takes an etcd snapshot first. Once a server runs ${target}, restoring that snapshot is the only way back.`;
        findings.push(warning('NO_WAY_BACK', message, 'Try the version on another cluster first.'));
        if (drainedBySnapshot) findings.push(snapshotDrains(drainedBySnapshot));
      } else if (held && behind.length > 0) {
        const message = `Once a server runs ${target}, the only way back is to restore the etcd snapshot from before this roll.`;
        findings.push(warning('NO_WAY_BACK', message, 'Try the version on another cluster first.'));
      }
      return {
        steps: snapshots ? [snapshotStep(drainedBySnapshot), ...steps] : steps,
        findings,
        pinned: { versions: { [pinKey]: target, ...goal.pinned?.versions } },
        sourceChanges:
          from === target
            ? []
            : [{ resource: terraformResource(snapshot), attribute: 'kubernetes_version', from, to: target }],
      };
    },
  };
}

/** Takes an etcd snapshot, sets the Cluster's version, and lets Rancher's planner upgrade one node at a time. */
export const versionStrategy = definePlannerStrategy<VersionChange, string, VersionPin>({
  id: 'rke2-version',
  changes: ['kubernetes-version', 'patch'],
  holdId: HOLD,
  stored: { before: z.string(), pinned: versionPinSchema },
  refusal: versionRefusal,
  changeFor: versionChange,
});

import { listSome } from '../../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import type { Goal, History, BoundStrategy } from '../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import type { PatchOperation } from '../../client/writes.js';
import { checkGatesInForce, flagsOfMinor, minorOf, tableWarnings } from './flag-checks.js';
import { nameOf } from './flags.js';
import { configuredFlags } from './kubelet/lists.js';
import { joined, terraformResource, versionOf } from './nodes.js';
import { plannerStrategy } from './planner/strategy.js';
import { holdDataIn, type SpecChange, upgradeStrategyOf } from './planner/roll.js';
import { hasAnyHook } from './planner/upgrade-strategy.js';
import {
  compareVersions,
  isOpenEnded,
  resolveRelease,
  seriesOf,
  unlisted,
  type VersionChange,
  type VersionPin,
} from './releases.js';
import { nextForSnapshot, SNAPSHOT_KEY, snapshotDrains, snapshotStep } from './etcd-snapshot.js';
import type { PlannerFacts } from './view.js';

const HOLD = 'planner: version';

type VersionGoal = Goal & { change: VersionChange };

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

function pathFindings({ change }: VersionGoal, snapshot: Rke2Snapshot, target: string, current: string): Finding[] {
  const running = joined(snapshot).map(versionOf).filter(Boolean).sort(compareVersions);
  const [oldest = current, newest = current] = [running[0], running.at(-1)];
  if (compareVersions(target, newest) < 0) {
    const hint = 'Only restoring an etcd snapshot in Rancher takes a cluster back.';
    return [blocker('DOWNGRADE', `${snapshot.name} already runs ${newest}, which is newer than ${target}.`, hint)];
  }
  if (minorOf(target) > minorOf(oldest) + 1) {
    const message = `Kubernetes moves one minor at a time, and ${snapshot.name} has nodes on ${seriesOf(oldest)}.`;
    return [blocker('SKIPS_A_MINOR', message, `Upgrade to 1.${minorOf(oldest) + 1} first.`)];
  }
  if (change.type !== 'patch' || !change.atLeast || compareVersions(target, change.atLeast) >= 0) return [];
  const message = `The newest patch for ${snapshot.name} is ${target}, which is older than ${change.atLeast}.`;
  return [blocker('PATCH_UNAVAILABLE', message, 'Wait until Rancher lists it, or upgrade to its minor.')];
}

function flagFindings(snapshot: Rke2Snapshot, target: string): Finding[] {
  const minor = minorOf(target);
  const moving = joined(snapshot).filter((machine) => minorOf(versionOf(machine)) < minor);
  const flagged = moving.filter((machine) => configuredFlags(snapshot, machine).length > 0);
  const known = flagsOfMinor(minor);
  // A flag that neither table knows is one that the user has vouched for.
  const lostOn = (machine: Machine): string[] => {
    const had = flagsOfMinor(minorOf(versionOf(machine)));
    return configuredFlags(snapshot, machine)
      .map(nameOf)
      .filter((name) => had.has(name) && !known.has(name));
  };
  const lost = [...new Set(flagged.flatMap(lostOn))];
  const gates = checkGatesInForce(
    flagged.map((machine) => ({ flags: configuredFlags(snapshot, machine), minor: minorOf(versionOf(machine)) })),
    minor,
  );
  if (lost.length === 0) return flagged.length > 0 ? [...gates, ...tableWarnings(minor)] : [];
  const message = `The kubelet of ${seriesOf(target)} no longer has ${listSome(lost)}, which kubelet-arg sets, and would not start.`;
  return [
    blocker('KUBELET_FLAG_REMOVED', message, `First submit a kubelet-args change with remove: [${lost.join(', ')}].`),
    ...gates,
  ];
}

function specChange({ cluster, controlPlane }: Rke2Snapshot, target: string): SpecChange<string> {
  const current = cluster.spec.kubernetesVersion ?? '';
  const to = (value: string): PatchOperation[] =>
    value === current ? [] : [{ op: 'replace', path: '/spec/kubernetesVersion', value }];
  const isDue = (machine: Machine): boolean => versionOf(machine) !== target;
  return {
    holdId: HOLD,
    summary: `set the version to ${target}`,
    operations: to(target),
    before: current,
    operationsBack: to,
    isPassedOn: controlPlane?.spec.kubernetesVersion === current,
    isDue,
    lacks: (machine) => (isDue(machine) ? `it still runs ${versionOf(machine)}` : undefined),
  };
}

export function versionStrategy(
  goal: VersionGoal,
  snapshot: Rke2Snapshot,
  { secrets, drainedBySnapshot }: PlannerFacts,
  releases: string[],
): BoundStrategy | Finding {
  const current = snapshot.cluster.spec.kubernetesVersion ?? '';
  const asked = goal.change.type === 'patch' ? seriesOf(current) : goal.change.version;
  const pinKey = `${snapshot.distribution} ${seriesOf(asked)}`;
  const { versions } = (goal.pinned ?? {}) as VersionPin;
  // A roll under way keeps its release, also when Rancher has come to list a newer one.
  const underWay =
    isOpenEnded(goal.change) && hasAnyHook(upgradeStrategyOf(snapshot)) && seriesOf(current) === asked
      ? current
      : undefined;
  const target = resolveRelease(goal.change, current, releases, versions?.[pinKey] ?? underWay);
  const fault = scopeFault(goal, snapshot);
  if (fault || !target) return fault ?? unlisted(snapshot, asked, current, releases);

  const change = specChange(snapshot, target);
  const adopts = ({ holds }: History): boolean => holds.every(({ id }) => id === HOLD);
  return plannerStrategy(goal, snapshot, secrets, {
    change,
    adopts,
    describe: (machine) => ({ action: 'upgrade', from: versionOf(machine), to: target }),
    next: (step, context) => nextForSnapshot(snapshot, step, context),
    plan(steps, { holds, completed }) {
      const held = holdDataIn<string>(holds, HOLD);
      const from = held?.before ?? current;
      const findings = [...pathFindings(goal, snapshot, target, current), ...flagFindings(snapshot, target)];
      if (target !== current && !releases.includes(target))
        findings.push(unlisted(snapshot, target, current, releases));
      const behind = joined(snapshot).filter((machine) => change.isDue(machine) && versionOf(machine) !== '');
      if (target === current && !held && behind.length > 0) {
        const message = `${snapshot.name} is set to ${target}, but Rancher has not brought ${listSome(behind.map(({ name }) => name))} there.`;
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
      }
      const pinned: VersionPin = { versions: { [pinKey]: target, ...versions } };
      return {
        steps: snapshots ? [snapshotStep(drainedBySnapshot), ...steps] : steps,
        findings,
        pinned,
        sourceChanges:
          from === target
            ? []
            : [{ resource: terraformResource(snapshot), attribute: 'kubernetes_version', from, to: target }],
      };
    },
  });
}

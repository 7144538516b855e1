// A version, flags, labels and taints are one edit of the Cluster's spec, and one pass through Rancher's planner.
import { z } from 'zod';
import type { Change, ChangeOf } from '../../../../contract/changes.js';
import { partOf } from '../../../../contract/parts.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import { minorOf } from '../../../../contract/versions.js';
import { mergePlans } from '../../../kit/combined.js';
import type { PlanInputs } from '../../../kit/strategy.js';
import { compareVersions } from '../../../kit/versions.js';
import type { Step, StrategyPlan } from '../../../port/index.js';
import { wayBackSchema } from '../in-place/kubelet/stored.js';
import { takeBackSchema } from '../in-place/kubelet/edits.js';
import { formerSchema, MetadataChange, metadataRefusal } from '../in-place/metadata/strategy.js';
import { joined, namesOf } from '../in-place/nodes.js';
import type { HoldData, SpecChange } from '../in-place/planner/roll.js';
import { definePlannerStrategy, type PlannedChange, type PlannerTypes } from '../in-place/planner/strategy.js';
import type { InPlaceSnapshot } from '../in-place/reader.js';
import { isOpenEnded, newestOf, type VersionChange } from '../in-place/releases.js';
import { belowFloor, resolveVersion, versionChange, versionRefusal } from '../in-place/version.js';
import type { Machine } from '../snapshot.js';
import { versionPinSchema } from '../traits.js';
import { withLabels, withLists, withVersion } from './end-state.js';
import { FlagsChange } from './flags-change.js';

export const COMBINED_HOLD = 'planner: combined';

/** Each field is set if that part edits the spec. */
const beforeSchema = z.object({
  version: z.string().optional(),
  flags: wayBackSchema.optional(),
  marks: formerSchema.optional(),
});
type Before = z.infer<typeof beforeSchema>;

const pinSchema = versionPinSchema
  .unwrap()
  .extend({ takeBack: takeBackSchema.optional(), former: formerSchema.optional() })
  .optional();
type Pin = z.infer<typeof pinSchema>;
type Inputs = PlanInputs<PlannerTypes<Change, Before, Pin>>;

/** A minor means its newest patch, so beside a version a patch adds only conditions. */
const versionIn = (change: Change): VersionChange | undefined =>
  partOf(change, 'kubernetes-version') ?? partOf(change, 'patch');

function patchFindings({ goal, snapshot, holds }: Inputs, target: string): Finding[] {
  const [version, patch] = [partOf(goal.change, 'kubernetes-version'), partOf(goal.change, 'patch')];
  if (!version || !patch) return [];
  const newest = newestOf(snapshot.releases, minorOf(target)) ?? target;
  if (isOpenEnded(version) || holds.length > 0 || compareVersions(newest, target) <= 0)
    return belowFloor(patch, snapshot, target);
  const message = `The change asks both for ${target} and for the newest patch, which is ${newest}.`;
  return [blocker('CHANGES_CONFLICT', message, `Ask for version ${minorOf(target)}, or leave the patch out.`)];
}

function versionGoesOn(snapshot: InPlaceSnapshot, { change }: PlannedChange<string, unknown>): Finding[] {
  const behind = joined(snapshot).filter((machine) => change.isDue(machine));
  const message = `An unfinished change has set ${snapshot.name} to ${change.before}, so ${namesOf(behind)} will get that version too.`;
  const hint = 'Rancher has one version for all nodes. Only restoring the etcd snapshot takes it back.';
  return behind.length > 0 ? [warning('VERSION_GOES_ON', message, hint)] : [];
}

function mergeSpecChanges(all: SpecChange[], before: Before): SpecChange<Before> {
  const editing = all.filter(({ operations }) => operations.length > 0);
  return {
    summary: (editing.length > 0 ? editing : all).map(({ summary }) => summary).join(', and '),
    operations: all.flatMap(({ operations }) => operations),
    before,
    operationsBack: all.flatMap(({ operationsBack }) => operationsBack),
    isPassedOn: all.every(({ isPassedOn }) => isPassedOn),
    setsFlags: all.some(({ setsFlags }) => setsFlags),
    isDue: (machine) => all.some((change) => change.isDue(machine)),
    lacks: (machine) => all.map((change) => change.lacks(machine)).find(Boolean),
    finish: (machine) => all.map((change) => change.finish?.(machine)).find(Boolean),
  };
}

function describeAll(parts: PlannedChange<unknown, unknown>[], machine: Machine): Pick<Step, 'action' | 'from' | 'to'> {
  const all = parts.map((part) => part.describe(machine));
  const differing = all.filter(({ from, to }) => from !== to);
  const shown = differing.length > 0 ? differing : all;
  return {
    action: shown[0]?.action ?? 'restart',
    from: shown.map(({ from }) => from).join(', '),
    to: shown.map(({ to }) => to).join(', '),
  };
}

const ifEditing = <Was>(part: PlannedChange<Was, unknown> | undefined): Was | undefined =>
  part?.change.operations.length ? part.change.before : undefined;

/** Each part is worked out on the cluster as the others leave it. */
function changeFor(inputs: Inputs): PlannedChange<Before, Pin> {
  const { goal, snapshot, held, holds } = inputs;
  const heldWith = <Was>(before: Was | undefined): HoldData<Was> | undefined =>
    held && before !== undefined ? { ...held, before } : undefined;
  const current = snapshot.cluster.spec.kubernetesVersion ?? '';
  const named = versionIn(goal.change);
  // Rancher has one version for all nodes, so whoever takes over a roll that has set it must finish it.
  const carried: ChangeOf<'kubernetes-version'> | undefined =
    named || held?.before.version === undefined
      ? undefined
      : { type: 'kubernetes-version', version: current.replace(/^v/, '') };
  const asked = named ?? carried;
  const target = (asked && resolveVersion({ ...goal, change: asked }, snapshot).release) ?? current;

  const [marksPart, flagsPart] = [partOf(goal.change, 'node-metadata'), partOf(goal.change, 'kubelet-args')];
  const marks =
    marksPart &&
    new MetadataChange({ ...inputs, goal: { ...goal, change: marksPart }, held: heldWith(held?.before.marks) });
  const labelled = marks ? withLabels(snapshot, (machine) => marks.labelsAfter(machine)) : snapshot;
  const flags =
    flagsPart &&
    new FlagsChange(
      { ...inputs, goal: { ...goal, change: flagsPart }, snapshot: withVersion(labelled, target) },
      held && { back: held.before.flags },
    );
  const version =
    asked &&
    versionChange({
      ...inputs,
      goal: { ...goal, change: asked },
      snapshot: flags ? withLists(labelled, flags.target.final) : labelled,
      held: heldWith(held?.before.version ?? current),
    });
  const parts = [version, flags, marks].filter((part) => part !== undefined);
  const before = { version: ifEditing(version), flags: ifEditing(flags), marks: ifEditing(marks) };

  return {
    change: mergeSpecChanges(
      parts.map(({ change }) => change),
      before,
    ),
    describe: (machine) => describeAll(parts, machine),
    // A roll that began with no version has taken no etcd snapshot, and cannot take one now.
    adopts: () =>
      holds.every(({ id }) => id === COMBINED_HOLD) &&
      (before.version === undefined || held?.before.version !== undefined) &&
      (!held?.before.flags || flags !== undefined) &&
      (!held?.before.marks || (marks?.adopts() ?? false)),
    next(step, context) {
      const owner = step.action === 'snapshot' ? version : marks;
      return owner?.next(step, context) ?? { do: 'obsolete', reason: 'No part of the change needs it.' };
    },
    plan(restarts) {
      const plans: StrategyPlan<undefined>[] = [];
      for (const part of parts) plans.push(part.plan(plans.at(-1)?.steps ?? restarts));
      const merged = mergePlans(plans, goal);
      const findings = [
        ...merged.findings,
        ...patchFindings(inputs, target),
        ...(carried && version ? versionGoesOn(snapshot, version) : []),
      ];
      return {
        ...merged,
        steps: plans.at(-1)?.steps ?? restarts,
        findings,
        pinned: pinSchema.parse(merged.pinned),
      };
    },
  };
}

/** It also takes a change of one kind, which may have to take over from a combined one. */
export const combinedPlannerStrategy = definePlannerStrategy<Change, Before, Pin>({
  id: 'rke2-combined-in-place',
  changes: ['combined', 'kubernetes-version', 'patch', 'kubelet-args', 'node-metadata'],
  holdId: COMBINED_HOLD,
  stored: { before: beforeSchema, pinned: pinSchema },
  refusal(goal, snapshot) {
    const version = versionIn(goal.change);
    return (
      (version && versionRefusal({ ...goal, change: version }, snapshot)) ??
      (partOf(goal.change, 'node-metadata') && metadataRefusal(snapshot))
    );
  },
  changeFor,
});

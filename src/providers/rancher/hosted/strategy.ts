import type { Finding } from '../../../contract/problem.js';
import { fail } from '../../kit/moves.js';
import { defineStrategy, type Strategy, strategyFor } from '../../kit/strategy.js';
import { type BoundStrategy, type Goal, hiddenStep, mayHaveLanded, type Step } from '../../port/index.js';
import { controlPlaneTarget } from './control-plane-target.js';
import { type Edit, editSchema } from './edit.js';
import { groupTarget } from './group-target.js';
import { groupNamed } from './groups.js';
import { isHeld, nextForHolds } from './holds.js';
import { followCloud } from './moves.js';
import { type CombinedTypes, planCombined } from './plan-combined.js';
import { type ImageTypes, planImage, revertPinSchema } from './plan-image.js';
import { planVersion, versionPinSchema, type VersionTypes } from './plan-version.js';
import { planHosted, unsupportedChange } from './plan.js';
import type { HostedSnapshot } from './snapshot.js';
import { hostedHolds, type HostedInputs, type HostedMove, type HostedTypes, LIST_HOLD, notesSchema } from './stored.js';
import { nextForUpdate } from './update-step.js';
import { CLOUDS } from './wire.js';
import type { HostedWrite } from './writes.js';

function nextForGroup(step: Step, edit: Edit, inputs: HostedInputs): HostedMove {
  const { snapshot, sent } = inputs;
  const group = groupNamed(snapshot, edit.group);
  if (group) return nextForUpdate({ ...inputs, step, target: groupTarget(edit, group, inputs) });
  // Rancher would create the group again if it stayed in the list.
  const dropping = followCloud({ temporary: isHeld(inputs, LIST_HOLD) }, inputs);
  const hasWritten = sent.some((one) => one.effect === 'commits' && mayHaveLanded(one));
  if (hasWritten && dropping) return dropping;
  const reason = `${CLOUDS[snapshot.cloud].title} no longer shows node group ${edit.group}.`;
  return hasWritten ? fail('GROUP_GONE', reason, 'If it was meant to go, skip it.') : { do: 'obsolete', reason };
}

const stored = { data: editSchema.optional(), notes: notesSchema, held: hostedHolds };

/** The strategies plan different steps, and run them alike. */
const moves: Pick<Strategy<HostedTypes>, 'next' | 'restore' | 'upkeep'> = {
  next: (step, inputs) =>
    step.data
      ? nextForGroup(step, step.data, inputs)
      : nextForUpdate({ ...inputs, step, target: controlPlaneTarget(step, inputs.snapshot) }),
  restore: (reason, inputs) => nextForHolds(inputs, reason),
  upkeep: {
    step: () => ({
      ...hiddenStep('idle', 'upkeep', 'Setting the fields that Drover filled in back to null'),
      action: 'restore',
    }),
    next: nextForHolds,
  },
};

/** It adopts the holds, since a second blocker about them would only distract from the finding. */
const refusing = (finding: Finding): BoundStrategy<HostedWrite> => ({
  plan: () => ({ steps: [], findings: [finding], adoptsHolds: true }),
  next: () => fail(finding.code, finding.message, finding.hint),
});

const STRATEGIES = [
  defineStrategy<VersionTypes>({
    id: 'hosted-version',
    changes: ['kubernetes-version'],
    stored: { ...stored, pinned: versionPinSchema },
    plan: (inputs) => planHosted(inputs, planVersion),
    ...moves,
  }),
  defineStrategy<ImageTypes>({
    id: 'hosted-image',
    changes: ['image'],
    stored: { ...stored, pinned: revertPinSchema },
    plan: (inputs) => planHosted(inputs, planImage),
    ...moves,
  }),
  defineStrategy<CombinedTypes>({
    id: 'hosted-combined',
    changes: ['combined'],
    stored: { ...stored, pinned: versionPinSchema },
    plan: (inputs) => planHosted(inputs, planCombined),
    ...moves,
  }),
];

export function hostedStrategy(goal: Goal, snapshot: HostedSnapshot): BoundStrategy<HostedWrite> | Finding {
  return strategyFor(STRATEGIES, goal, snapshot) ?? refusing(unsupportedChange(goal.change, snapshot));
}

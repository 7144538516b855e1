import type { Finding } from '../../contract/problem.js';
import type { Ending } from '../../contract/status.js';
import { hiddenStep, type Restore } from '../../providers/port/index.js';
import { isBetweenPhases, isVisible, type UpgradeState } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';
import { startStep } from './step.js';

function restoreReason(state: UpgradeState): Restore['reason'] {
  if (state.purpose === 'hand-back') return state.abort ? 'midway' : 'hand-back';
  const isWhole = !state.remaining.some(isVisible) && state.finished.every(({ status }) => status === 'done');
  return (isWhole || isBetweenPhases(state)) && (state.touched || !state.abort)
    ? 'complete'
    : state.touched
      ? 'midway'
      : 'untouched';
}

/** A campaign follows such an upgrade with the next, and nothing follows one that stands alone. */
const stopsShort = ({ resolution, parent }: UpgradeState): boolean => resolution?.goesOnTo !== undefined && !parent;

const endingOf = (state: UpgradeState, unknowns: Finding[]): Ending =>
  state.abort
    ? 'aborted'
    : unknowns.length > 0 || stopsShort(state) || state.finished.some(({ status }) => status === 'skipped')
      ? 'partial'
      : 'succeeded';

/** Lifts the holds that are safe to lift, and then ends the upgrade. `unknowns` is what its last plan could not tell. */
export async function conclude(decision: DecisionBuilder, unknowns: Finding[] = []): Promise<void> {
  const { state } = decision;
  const reason = restoreReason(state);
  if (state.restoreBegun || !state.holds.some(({ brake }) => !brake || reason !== 'midway'))
    return decision.record('UpgradeEnded', {
      status: endingOf(state, unknowns),
      ...(unknowns.length > 0 && { unknowns }),
    });
  await startStep(decision, {
    ...hiddenStep('restore', 'restore', "Removing Drover's holds from the cluster"),
    data: { reason },
  });
}

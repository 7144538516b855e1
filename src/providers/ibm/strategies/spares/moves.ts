import type { IbmMove, IbmStepInputs, WorkerStep } from '../stored.js';
import { nextForGrow } from './grow-step.js';
import { nextForRemove } from './remove-step.js';
import { nextForShrink } from './shrink-step.js';

/** Gives the move of a step that only a roll with spare workers has. */
export function nextForSpares(step: WorkerStep, inputs: IbmStepInputs): IbmMove | undefined {
  switch (step.action) {
    case 'grow':
      return nextForGrow(step, inputs);
    case 'replace by spare':
    case 'remove spare':
      return nextForRemove(step, inputs);
    case 'shrink':
      return nextForShrink(
        inputs.held.filter(({ poolId }) => poolId === step.data.poolId),
        inputs,
      );
    default:
      return undefined;
  }
}

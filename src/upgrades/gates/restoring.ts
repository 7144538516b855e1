import { stepsForDown } from '../domain/taken-down.js';
import { BEFORE_NEW_WORK, type Gate, type GateInputs } from './gate.js';

/** These permit a new disruption. A check is among them, since the node that is down may be what makes it fail. */
const WAIVED: Gate['name'][] = ['APPROVAL', 'CALENDAR', 'POLICY', 'CHECK'];

/** Bringing back a node that Drover took down finishes a disruption, so for that part of a revert some gates are not asked. */
export async function isWaived({ name }: Gate, { moment, state, step, own, read }: GateInputs): Promise<boolean> {
  const { restores, remaining } = state;
  if (!restores || !step || !WAIVED.includes(name) || !BEFORE_NEW_WORK.includes(moment)) return false;
  const isRestored = ({ node }: { node?: string }): boolean => node !== undefined && restores.includes(node);
  if (moment === 'before-plan' || step.kind === 'prepare')
    return remaining.some(isRestored) && stepsForDown(remaining, restores, (await read.cluster()).view).length > 0;
  // A node that has come back by itself would be disrupted anew.
  return (
    isRestored(step) &&
    (await read.cluster()).view.nodes.some(({ id, health }) => health === 'down' && own.includes(id))
  );
}

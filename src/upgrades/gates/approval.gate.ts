import { BEFORE_NEW_WORK, type Gate, PASS, waitFor } from './gate.js';

export const approvalGate: Gate = {
  name: 'APPROVAL',
  at: BEFORE_NEW_WORK,
  check: ({ state, step }) =>
    step && state.needsApproval
      ? { is: 'wait', wait: waitFor('APPROVAL', 'A second person has to approve this upgrade.') }
      : PASS,
};

import { isCommitted } from '../domain/state.js';
import { type Gate, PASS, waitFor } from './gate.js';

/** An upgrade that is paused, halted or over finishes what it has committed to, and commits to nothing new. */
export const pauseGate: Gate = {
  name: 'PAUSED',
  at: ['before-step'],
  check({ state: { pause, halt, ended, active }, step }) {
    const hasCommitted = active.some((one) => one.step.key === step?.key && isCommitted(one));
    return (pause ?? halt ?? ended) && !hasCommitted
      ? { is: 'wait', wait: waitFor('PAUSED', 'The upgrade was paused.') }
      : PASS;
  },
};

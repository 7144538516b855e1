import { type Gate, PASS, waitFor } from './gate.js';

export const notBeforeGate: Gate = {
  name: 'NOT_BEFORE',
  at: ['before-plan'],
  check({ state, read }) {
    const { notBefore } = state.intent;
    return notBefore && read.now() < Date.parse(notBefore)
      ? { is: 'wait', wait: waitFor('NOT_BEFORE', `The intent says not before ${notBefore}.`, Date.parse(notBefore)) }
      : PASS;
  },
};

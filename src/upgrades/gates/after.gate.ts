import { fail, type Gate, PASS, waitFor } from './gate.js';

/** Holds an upgrade until the one that its `after` names has succeeded. */
export const afterGate: Gate = {
  name: 'AFTER',
  at: ['before-plan'],
  async check({ state, read }) {
    const { after } = state.intent;
    if (!after || state.tenure) return PASS;
    const ending = (await read.upgrade(after))?.ended?.status;
    if (ending === 'succeeded') return PASS;
    if (!ending)
      return { is: 'wait', wait: waitFor('AFTER', `Upgrade ${after} has to succeed first.`), pace: 'rarely' };
    return fail(
      'PREDECESSOR_FAILED',
      `Upgrade ${after} had to succeed first, but ended as ${ending}.`,
      'Abort this upgrade, and submit it again without "after" if it should still run.',
    );
  },
};

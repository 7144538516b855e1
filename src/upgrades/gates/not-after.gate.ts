import { BEFORE_NEW_WORK, fail, type Gate, PASS } from './gate.js';

export const notAfterGate: Gate = {
  name: 'NOT_AFTER',
  at: BEFORE_NEW_WORK,
  check({ state, step, read }) {
    const { notAfter } = state.intent;
    if (!notAfter || !step) return PASS;
    if (read.now() < Date.parse(notAfter)) return { is: 'pass', until: Date.parse(notAfter) };
    return fail(
      'NOT_AFTER_PASSED',
      `The intent lets no step start after ${notAfter}, and work is left.`,
      'Abort it, or supersede it with an intent that has a later notAfter.',
    );
  },
};

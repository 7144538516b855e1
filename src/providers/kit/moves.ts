import type { Problem } from '../../contract/problem.js';

/** Ends the step with a problem, on which the upgrade halts. */
export const fail = (code: string, message: string, hint: string): { do: 'fail'; problem: Problem } => ({
  do: 'fail',
  problem: { code, message, hint },
});

import type { CodeOrStored } from '../../contract/codes/table.js';
import type { Problem } from '../../contract/problem.js';

/** Ends the step with a problem, on which the upgrade halts. */
export const fail = <Given extends string>(
  code: CodeOrStored<Given>,
  message: string,
  hint: string,
): { do: 'fail'; problem: Problem } => ({
  do: 'fail',
  problem: { code, message, hint },
});

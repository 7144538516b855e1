import type { Finding } from './problem.js';
import { STATE_UNKNOWN } from './unknown.js';

export const SPARE_LEFT = 'SPARE_LEFT';

/** The findings that a person still has to see to once the upgrade is over. */
export const leftToDo = (findings: Finding[]): Finding[] =>
  findings.filter(({ code }) => code === STATE_UNKNOWN || code === SPARE_LEFT);

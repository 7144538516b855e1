import type { Finding } from './problem.js';

/** The code of the warning that names nodes of which Drover cannot tell whether they match. */
export const STATE_UNKNOWN = 'STATE_UNKNOWN';

/** With any of these, a plan with no steps does not mean that the cluster matches. */
export const unknownsIn = (findings: Finding[]): Finding[] => findings.filter(({ code }) => code === STATE_UNKNOWN);

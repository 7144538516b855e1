import type { Plan } from '../../../contract/plan.js';
import { warning } from '../../../contract/problem.js';
import { type Reading, resultOf } from '../../domain/checks.js';

/** Adds the checks' present results to a plan. They say nothing of the time when it starts, so they block nothing. */
export function withReadings(plan: Plan, readings: Reading[]): Plan {
  if (readings.length === 0) return plan;
  const hint = 'The upgrade waits for it, and halts at its deadline.';
  const warnings = readings.flatMap(({ passes, message }) => (passes ? [] : warning('CHECK', message, hint)));
  return { ...plan, findings: [...plan.findings, ...warnings], checks: readings.map(resultOf) };
}

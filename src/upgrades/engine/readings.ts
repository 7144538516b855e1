import { type Reading, sightingOf, timerOf } from '../domain/checks.js';
import type { DecisionBuilder } from './decision-builder.js';

/** Puts on record each check that has changed from pass to fail, or back. */
export function recordReadings(decision: DecisionBuilder, readings: Reading[] = []): void {
  for (const reading of readings) {
    const wasFailing = decision.state.failingChecks?.includes(reading.check) ?? false;
    if (reading.passes === wasFailing) decision.record(wasFailing ? 'CheckPassed' : 'CheckFailed', sightingOf(reading));
    if (reading.passes) decision.stopTimer(timerOf(reading));
  }
}

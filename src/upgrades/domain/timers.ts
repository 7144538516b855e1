import type { Step } from '../../providers/port/index.js';
import type { UpgradeState } from './state.js';

/** Names the timer of a step that waits for a hook after its proof. */
export const hookTimerOf = ({ key }: Step): string => `HOOK ${key}`;

/** The timers that belong to the steps in flight. They run on when another step starts. */
export function timersOfSteps({ timers = {}, active }: UpgradeState): UpgradeState['timers'] {
  const kept = Object.entries(timers).filter(([name]) => active.some(({ step }) => name === hookTimerOf(step)));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

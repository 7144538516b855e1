import { rolloutOf } from '../../contract/rollout.js';
import type { Member, Wave } from './state.js';

/**
 * Nobody asks a deferred cluster while it is at the back of its wave, or while the campaign is paused or halted. So one
 * failure past its deadline shows little, and it is given up only if it goes on failing for this long.
 */
const GRACE_MS = 2 * 60_000;

/** Whether the cluster's deadline has passed, and no try has failed since. */
export const isNewlyOverdue = (wave: Wave, { deferred }: Member, now: number): boolean =>
  deferred !== undefined &&
  deferred.overdueSince === undefined &&
  now >= deferred.since + rolloutOf(wave.intent).nodeTimeoutMs;

export const isLastTry = ({ deferred }: Member, now: number): boolean =>
  now >= (deferred?.overdueSince ?? Infinity) + GRACE_MS;

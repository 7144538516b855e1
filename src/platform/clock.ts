import { setTimeout } from 'node:timers/promises';

/** Times are epoch milliseconds inside Drover, and RFC 3339 in events and answers. */
export abstract class Clock {
  abstract now(): number;
  abstract sleep(ms: number): Promise<void>;
}

/** A number from 0 up to, but not including, 1. */
export type Random = () => number;

export const systemClock: Clock = { now: () => Date.now(), sleep: (ms) => setTimeout(ms) };

export const iso = (ms: number): string => new Date(ms).toISOString();

/** Doubles with each attempt, from `firstMs` up to `longestMs`. */
export const backoffMs = (attempt: number, firstMs: number, longestMs: number): number =>
  Math.min(longestMs, firstMs * 2 ** Math.max(0, attempt - 1));

import { Temporal } from 'temporal-polyfill';

// A wall time is what a zone's clocks show, counted in milliseconds as if that were UTC.

export const DAY_MS = 86_400_000;

const zoned = (at: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(Math.floor(at)).toZonedDateTimeISO(zone);

export const wallTimeOf = (at: number, zone: string): number => at + zoned(at, zone).offsetNanoseconds / 1e6;

/** When the clocks first reach a wall time. One that a clock change skips is reached at that change. */
export function instantOf(wall: number, zone: string): number {
  const plain = zoned(wall, 'UTC').toPlainDateTime();
  const earlier = plain.toZonedDateTime(zone, { disambiguation: 'earlier' });
  const skipped = earlier.epochMilliseconds + earlier.offsetNanoseconds / 1e6 < wall;
  return ((skipped ? earlier.getTimeZoneTransition('next') : null) ?? earlier).epochMilliseconds;
}

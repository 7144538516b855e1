import { Temporal } from 'temporal-polyfill';

// A wall time is what a zone's clocks show, counted in milliseconds as if that were UTC.

export const DAY_MS = 86_400_000;
const MOST_REMEMBERED = 20_000;

const zoned = (at: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(Math.floor(at)).toZonedDateTimeISO(zone);

const offsetAt = (at: number, zone: string): number => zoned(at, zone).offsetNanoseconds / 1e6;

const steadyOffsets = new Map<string, number | undefined>();

/** Gives the zone's offset, unless its clocks change within a day or two. It is cached, since forecasts ask often. */
function steadyOffset(near: number, zone: string): number | undefined {
  const day = Math.floor(near / DAY_MS);
  const key = `${zone} ${day}`;
  if (!steadyOffsets.has(key)) {
    if (steadyOffsets.size > MOST_REMEMBERED) steadyOffsets.clear();
    const before = offsetAt((day - 1) * DAY_MS, zone);
    steadyOffsets.set(key, before === offsetAt((day + 2) * DAY_MS, zone) ? before : undefined);
  }
  return steadyOffsets.get(key);
}

export const wallTimeOf = (at: number, zone: string): number => at + (steadyOffset(at, zone) ?? offsetAt(at, zone));

/** Finds when the clocks first reach a wall time. A time that a clock change skips is reached at that change. */
export function instantOf(wall: number, zone: string): number {
  const offset = steadyOffset(wall, zone);
  if (offset !== undefined) return wall - offset;
  const plain = zoned(wall, 'UTC').toPlainDateTime();
  const earlier = plain.toZonedDateTime(zone, { disambiguation: 'earlier' });
  const skipped = earlier.epochMilliseconds + earlier.offsetNanoseconds / 1e6 < wall;
  return ((skipped ? earlier.getTimeZoneTransition('next') : null) ?? earlier).epochMilliseconds;
}

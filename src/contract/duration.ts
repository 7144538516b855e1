const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
export const DURATION_PATTERN =
  /^(?=.)(?:(\d{1,9})d)?(?:(\d{1,9})h)?(?:(\d{1,9})m(?!s))?(?:(\d{1,9})s)?(?:(\d{1,9})ms)?$/;

/** Returns the milliseconds of a text such as `1h30m`, or undefined if it is not a duration. */
export function parseDuration(text: string): number | undefined {
  const match = DURATION_PATTERN.exec(text);
  if (!match) return undefined;
  return Object.values(UNIT_MS).reduce<number>((sum, unitMs, index) => sum + Number(match[index + 1] ?? 0) * unitMs, 0);
}

/** Use this for a duration that a schema has already accepted, since it throws on any other. */
export function durationMs(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new RangeError(`"${text}" is not a duration.`);
  return ms;
}

export function formatDuration(ms: number): string {
  let rest = Math.round(ms);
  let text = '';
  for (const [unit, unitMs] of Object.entries(UNIT_MS)) {
    if (rest >= unitMs) text += `${Math.floor(rest / unitMs)}${unit}`;
    rest %= unitMs;
  }
  return text || '0s';
}

/** Gives the largest whole unit, as kubectl does. */
export function shortAge(seconds: number): string {
  const unit = [86_400, 3600, 60].find((length) => seconds >= length) ?? 1;
  return formatDuration(Math.floor(seconds / unit) * unit * 1000);
}

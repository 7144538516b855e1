import { type ReactNode, useEffect, useState } from 'react';
import { formatDuration } from '../../contract/duration.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const offsetAt = (at: number): number => new Date(at).getTimezoneOffset();

/** Within a day of a clock change a time of day carries its offset, since the same one may come twice. */
const formatter = (options: Intl.DateTimeFormatOptions): ((at: number | string) => string) => {
  const plain = new Intl.DateTimeFormat(undefined, { hourCycle: 'h23', ...options });
  const exact = options.hour
    ? new Intl.DateTimeFormat(undefined, { hourCycle: 'h23', ...options, timeZoneName: 'shortOffset' })
    : plain;
  return (at) => {
    const ms = new Date(at).getTime();
    return (offsetAt(ms - DAY) === offsetAt(ms + DAY) ? plain : exact).format(ms);
  };
};
const DATE = { weekday: 'short', day: 'numeric', month: 'short' } as const;
const TIME = { hour: '2-digit', minute: '2-digit' } as const;

export const formatDay = formatter(DATE);
/** For a date without a time of day, which is the same in every zone. */
export const formatDate = formatter({ dateStyle: 'medium', timeZone: 'UTC' });
export const formatMinute = formatter(TIME);
export const formatSecond = formatter({ ...TIME, second: '2-digit' });
export const formatDayAndMinute = formatter({ ...DATE, ...TIME });
const formatWithYear = formatter({ ...DATE, ...TIME, year: 'numeric' });
const formatInFull = formatter({ dateStyle: 'full', timeStyle: 'long' });

export const viewerZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;
export const isToday = (at: number | string): boolean => new Date(at).toDateString() === new Date().toDateString();

const formatNearOrFar = (at: string): string =>
  Math.abs(Date.parse(at) - Date.now()) > 180 * DAY ? formatWithYear(at) : formatDayAndMinute(at);
const formatInstant = (at: string): string => (isToday(at) ? `today ${formatMinute(at)}` : formatNearOrFar(at));

/** Drover's messages give instants in UTC. */
export const inViewerZone = (message: string): string =>
  message.replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, (at) => (Date.parse(at) ? formatNearOrFar(at) : at));

/** Rounds to the two largest units, as in `2h 5m`. */
export function formatSpan(ms: number): string {
  const unit = ms >= DAY ? HOUR : ms >= 10 * MINUTE ? MINUTE : 1000;
  return formatDuration(Math.round(Math.max(0, ms) / unit) * unit).replace(/([a-z])(\d)/g, '$1 $2');
}

export function useNow(everyMs = 1000): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function When({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatInFull(at)}>
      {formatInstant(at)}
    </time>
  );
}

export function Countdown({ at }: { at: string }): ReactNode {
  const left = Date.parse(at) - useNow();
  return (
    <>
      <When at={at} />
      {left > 0 && `, in ${formatSpan(left)}`}
    </>
  );
}

import type { CheckResult } from '../../contract/plan.js';

/** What one of the user's checks showed when it was asked. */
export interface Sighting {
  check: string;
  /** The query's value, or the number of firing alerts. It is null where there was no finite number. */
  value: number | null;
  message: string;
}

export interface Reading extends Sighting {
  passes: boolean;
  /** The start of the message, which stays the same while only the value or the text of an error changes. */
  lead: string;
  deadlineMs: number;
}

export const sightingOf = ({ check, value, message }: Reading): Sighting => ({ check, value, message });

export const resultOf = ({ check, passes, value, message }: Reading): CheckResult => ({
  name: check,
  passes,
  value,
  message,
});

/** Each check has a timer of its own, so its deadline runs from its own first wait. */
export const timerOf = ({ check }: Reading): string => `CHECK ${check}`;

import { Cron } from 'croner';
import { z } from 'zod';
import { messageOf } from './errors.js';
import { actorSchema } from './event.js';
import { fields, instant, name, optional, shown, text, timeout } from './fields.js';
import { nearest, suggest } from './nearest.js';
import { LARGEST_PAGE } from './page.js';
import { type Finding, findingSchema, warning } from './problem.js';

export const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
const DAY_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const TIME = /^(?:([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?|24:00(:00)?)$/;

/** The name of a window or a freeze is restricted, because it appears in URLs and in stream ids. */
export const calendarName = z
  .string()
  .max(100)
  .regex(/^[A-Za-z0-9][\w.-]*$/, {
    error: ({ input }) => `${shown(input)} is not a name. Use letters and digits, and then also ".", "_" and "-".`,
  });

function isZone(zone: string): boolean {
  // Intl also takes offsets, which miss clock changes, and abbreviations, reading BST as Bangladesh.
  if (!/^(?:[a-z]+\/.+|UTC|GMT|CET|EET|WET|[a-z]{4}\w*|[a-z]{3}\d[a-z]{3})$/i.test(zone)) return false;
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
    return true;
  } catch {
    return false;
  }
}

function unknownZone(zone: string): string {
  const zones = Intl.supportedValuesOf('timeZone');
  const best = zones.find((known) => known.toLowerCase().endsWith(`/${zone.toLowerCase()}`)) ?? nearest(zone, zones);
  const advice = best ? `Did you mean "${best}"?` : 'Give an IANA name, such as Europe/Berlin or UTC.';
  return `${shown(zone)} is not a time zone. ${advice}`;
}

const timezone = text(100).refine(isZone, { error: ({ input }) => unknownZone(String(input)) });

const day = z.string().transform((given, context) => {
  const word = given.trim().toLowerCase();
  const known = word.length >= 3 ? DAYS[DAY_NAMES.findIndex((full) => full.startsWith(word))] : undefined;
  if (!known) context.addIssue(`${shown(given)} is not a day. ${suggest(word, word.length > 3 ? DAY_NAMES : DAYS)}`);
  return known ?? z.NEVER;
});

const notATime = ({ input }: { input?: unknown }): string =>
  `${shown(input)} is not a time of day. Write it on the 24-hour clock, as in "22:00".`;
const time = z
  .string({ error: notATime })
  .regex(TIME, { error: notATime })
  .transform((given) => given.replace(/^\d:/, '0$&'));

/** Reads wall-clock times as if they were UTC. The zone is applied afterwards, the same way for every window. */
export const cronOf = (pattern: string): Cron => new Cron(pattern, { utcOffset: 0 });

function cronFault(pattern: string): string | undefined {
  if (pattern.trim().split(/\s+/).length !== 5 || /[:?]/.test(pattern))
    return 'is not a cron expression. Give five fields: minute, hour, day of month, month and day of week.';
  try {
    return cronOf(pattern).nextRun(new Date(0)) ? undefined : 'matches no date, so the window would never open.';
  } catch (error) {
    return `is not a cron expression: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}.`;
  }
}

const cron = text(200).superRefine((pattern, context) => {
  const fault = cronFault(pattern);
  if (fault) context.addIssue(`${shown(pattern)} ${fault}`);
});

/** As in every cron, a day of the month and a day of the week together mean either, which is seldom what was meant. */
export function cronWarnings({ cron: pattern = '' }: { cron?: string }): Finding[] {
  const [minute, hour, date = '*', month, weekday = '*'] = pattern.trim().split(/\s+/);
  if (date === '*' || weekday === '*' || weekday.startsWith('+')) return [];
  const spelled = (dates: string, weekdays: string): string => `"${minute} ${hour} ${dates} ${month} ${weekdays}"`;
  return [
    warning(
      'CRON_EITHER_DAY',
      `${shown(pattern)} names days of the month and days of the week, and either is enough: it opens on those dates, and also on each of those weekdays.`,
      `For the last Saturday of the month write ${spelled('*', '6#L')}. To require both fields write ${spelled(date, `+${weekday}`)}.`,
    ),
  ];
}

const clusters = z
  .array(name)
  .min(1, 'An empty list names no cluster. Give patterns, or leave the field out.')
  .max(500);

const windowFields = {
  timezone: timezone.describe(
    'The time zone of its hours: an IANA name such as `Europe/Berlin`, or `UTC`. Offsets and abbreviations such as `BST` are refused.',
  ),
  days: optional(
    z.array(day).min(1, 'With the empty list [] the window would never open. Name its days.').max(50),
  ).describe('The days on which it opens, written as `sat`, `Sat` or `saturday`. Default: every day.'),
  start: optional(time).describe(
    'When it opens, on the 24-hour clock: `9:00`, `22:00` or `22:00:30`. A time that a clock change skips counts from the end of the gap, and one that comes twice counts the first time.',
  ),
  end: optional(time).describe(
    'When it closes. A time at or before `start` is on the next day, and `24:00` is midnight.',
  ),
  cron: optional(cron).describe(
    'When it opens, as five cron fields, in place of `days`, `start` and `end`. `6#2` is the second Saturday, `6#L` the last, and `L` the last day of the month. If both day fields are given, either is enough; `+6` requires both.',
  ),
  duration: optional(timeout).describe(
    'How long it stays open after each time that `cron` names. It is elapsed time, whatever the clocks do.',
  ),
  every: optional(
    fields({
      weeks: z.int().min(1).max(52).describe('The number of weeks from one open week to the next.'),
      from: z.iso
        .date({ error: ({ input }) => `${shown(input)} is not a date. Write it as in 2027-01-09.` })
        .describe('The first day of the first open week.'),
    }),
  ).describe(
    'Leaves weeks out. The window opens only in the seven days that begin on `from`, and again every so many `weeks`. Default: every week.',
  ),
  clusters: optional(clusters).describe(
    'Patterns of the clusters whose every upgrade obeys this window. Without it, only upgrades that name the window do.',
  ),
};

export const windowSchema = fields({
  kind: optional(z.literal('Window')).describe('The kind of document.'),
  name: optional(calendarName).describe(
    'The name by which upgrades and schedules refer to it. Letters and digits, and after the first also `.`, `_` and `-`.',
  ),
  ...windowFields,
}).superRefine((window, context) => {
  const refuse = (field: string, message: string): void => context.addIssue({ code: 'custom', path: [field], message });
  const forms = 'Give days, start and end, or else cron and duration.';
  const byCron = window.cron !== undefined;
  for (const field of byCron ? (['duration'] as const) : (['start', 'end'] as const))
    if (window[field] === undefined) refuse(field, `Is required. ${forms}`);
  for (const field of byCron ? (['days', 'start', 'end'] as const) : (['duration'] as const))
    if (window[field] !== undefined) refuse(field, `Does not go ${byCron ? 'with' : 'without'} cron. ${forms}`);
  if (window.start?.startsWith('24')) refuse('start', `${shown(window.start)} ends a day. Write "00:00" of the next.`);
});
export type WindowDocument = z.output<typeof windowSchema>;
export type Window = Omit<WindowDocument, 'kind' | 'name'> & { name: string; set?: string };

export const freezeSchema = fields({
  kind: optional(z.literal('Freeze')).describe('The kind of document.'),
  name: optional(calendarName).describe(
    'The name of the freeze. Letters and digits, and after the first also `.`, `_` and `-`.',
  ),
  from: optional(instant).describe(
    'When it begins. Applying the document again keeps the first beginning. Default: now.',
  ),
  to: optional(instant).describe('When it ends. Default: when it is deleted.'),
  clusters: optional(clusters).describe('Patterns of the clusters that it covers. Default: every cluster.'),
  reason: text(2000).describe('Why nothing may start. The upgrades that wait for it show this.'),
}).superRefine(({ from, to }, context) => {
  if (from && to && Date.parse(to) <= Date.parse(from))
    context.addIssue({ code: 'custom', path: ['to'], message: `${to} is not later than from, ${from}.` });
});
export type FreezeDocument = z.output<typeof freezeSchema>;
export type Freeze = Omit<FreezeDocument, 'kind' | 'name' | 'from'> & { name: string; from: string; set?: string };

export const occurrenceSchema = z.object({ start: z.string(), end: z.string() });
export type Occurrence = z.infer<typeof occurrenceSchema>;

export const occurrenceQuerySchema = fields({
  from: optional(instant).describe('Begins with the opening that contains or follows this instant. Default: now.'),
  count: z.coerce.number().int().min(1).max(LARGEST_PAGE).default(10).describe('How many openings to list.'),
});
export type OccurrenceQuery = z.output<typeof occurrenceQuerySchema>;

const savedSchema = z.object({
  name: z.string(),
  set: z.string().optional().describe('The set of files that it belongs to.'),
  updatedAt: z.string(),
  updatedBy: actorSchema,
  findings: z.array(findingSchema).optional().describe('Warnings, in the answer to a PUT.'),
});

const windowNowSchema = savedSchema.extend({
  kind: z.literal('Window'),
  open: z.boolean(),
  next: occurrenceSchema.nullable().describe('The opening that contains or follows the present.'),
});
export const windowAnswerSchema = windowNowSchema.extend(windowFields);
export type WindowAnswer = Window & z.infer<typeof windowNowSchema>;

export const freezeAnswerSchema = savedSchema.extend({
  kind: z.literal('Freeze'),
  from: z.string(),
  to: z.string().nullable(),
  clusters: z.array(z.string()),
  reason: z.string(),
  status: z.enum(['upcoming', 'active', 'over']),
  deleteRefusal: z.string().optional().describe('Why the caller may not delete it, in the answer to a GET.'),
});
export type FreezeAnswer = z.infer<typeof freezeAnswerSchema>;

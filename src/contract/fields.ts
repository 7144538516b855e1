import { z } from 'zod';
import { DURATION_PATTERN, parseDuration } from './duration.js';
import { suggest } from './nearest.js';

const TOGGLES = /^(force|force_?update|update_?all_?workers|(retry_?)?patch_?version|wait_?for_?worker_?update)$/i;
const LONGEST_DURATION_MS = 366 * 86_400_000;

/** Quotes a value for an error message, and cuts a long one short. */
export function shown(value: unknown): string {
  const json = JSON.stringify(value) ?? 'nothing';
  return json.length > 80 ? `${json.slice(0, 77)}...` : json;
}

function unknownField(key: string, known: string[]): string {
  return TOGGLES.test(key)
    ? `Unknown field ${shown(key)}: no toggle is needed. An intent states the outcome, and Drover updates every node that does not match it. Remove the field.`
    : `Unknown field ${shown(key)}. ${suggest(key, known)}`;
}

/** Makes an object schema that refuses unknown fields, a line for each, and offers the nearest known name. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => unknownField(key, Object.keys(shape))).join('\n')
        : undefined,
  });
}

/** Lets a field be left out. Null reads as left out, since an empty YAML value is null. */
export function optional<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodPipe<z.ZodNullable<Schema>, z.ZodTransform<z.output<Schema> | undefined>>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

/** PostgreSQL cannot keep a NUL or half a surrogate pair in a text column. */
export const text = (longest: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(longest)
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), 'Holds a NUL or a broken character. Remove it.');

export const name = text(253);

export const duration = z
  .string({ error: ({ input }) => `${shown(input)} is not a duration. Give a unit, as in 90s, 15m or 1h30m.` })
  .regex(DURATION_PATTERN, {
    error: ({ input }) => `${shown(input)} is not a duration. Write it as 500ms, 90s, 15m, 1h30m or 7d.`,
  })
  .refine((value) => (parseDuration(value) ?? 0) <= LONGEST_DURATION_MS, 'Is longer than the limit of 366d.');

export const timeout = duration.refine((value) => parseDuration(value) !== 0, 'Must be longer than 0s.');

/** RFC 3339 has four digits for the year. */
export const LAST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');

export const instant = z.iso
  .datetime({
    offset: true,
    error: ({ input }) => `${shown(input)} is not an instant. Write it with an offset, as in 2027-01-09T02:00:00Z.`,
  })
  .refine((value) => !(Date.parse(value) > LAST_INSTANT), 'Is past the year 9999 in UTC. Give an earlier instant.');

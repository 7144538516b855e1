// Building blocks for the schemas of what other servers answer. Every object keeps the fields that it does not name.
import { z } from 'zod';

/** A count makes Drover build as many entries, so an absurd one is nonsense. */
const LARGEST_COUNT = 100_000;

type Shape = Record<string, z.ZodType>;
type Fields = Record<string, unknown>;
type Flat<Value> = { [Key in keyof Value]: Value[Key] };
type Optional<Of extends Shape, Also = never> = { [Key in keyof Of]?: z.output<Of[Key]> | Also };

export const text = z.string();
export const flag = z.boolean();
export const number = z.number();
export const count = z.int().min(0).max(LARGEST_COUNT);

const isObject = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value);

function withoutNulls(value: unknown, keys?: string[]): unknown {
  if (!isObject(value)) return value;
  const nulls = new Set((keys ?? Object.keys(value)).filter((key) => value[key] === null));
  return nulls.size > 0 ? Object.fromEntries(Object.entries(value).filter(([key]) => !nulls.has(key))) : value;
}

/** An object whose content is not looked at. */
export const anyObject = z.custom<Fields>(isObject, 'expected an object');

/** Labels, annotations and the like. An entry that is null reads as absent. */
export const textMap: z.ZodType<Record<string, string>> = z.preprocess(
  (value) => withoutNulls(value),
  z.record(text, text),
);

/** An object whose `optional` fields may be absent or null, which reads as absent. The `exact` ones must fit as they are. */
export function wire<Of extends Shape, Exact extends Shape = Record<never, never>>(
  optional: Of,
  exact?: Exact,
): z.ZodType<Flat<Optional<Of> & (keyof Exact extends never ? unknown : z.output<z.ZodObject<Exact>>)>>;
export function wire(optional: Shape, exact: Shape = {}): z.ZodType {
  const keys = Object.keys(optional);
  return z.preprocess((value) => withoutNulls(value, keys), z.looseObject(optional).partial().extend(exact));
}

/** An object that Drover writes back or compares in a patch, so that a null in it has to stay a null. */
export function wireWithNulls<Of extends Shape>(optional: Of): z.ZodType<Optional<Of, null>>;
export function wireWithNulls(optional: Shape): z.ZodType {
  return z.looseObject(Object.fromEntries(Object.entries(optional).map(([key, field]) => [key, field.nullish()])));
}

/** Checks a value that Drover writes back against a schema that would drop its nulls, and hands it on as it came. */
export const verbatim = <Value>(schema: z.ZodType<Value>): z.ZodType<Value> =>
  z.custom<Value>((value) => schema.safeParse(value).success);

/** Says where an answer is wrong. It quotes no value, since that could be a secret. */
export function faultIn({ issues: [issue] }: z.ZodError): string {
  const message = issue?.message.replace(/^Invalid input: /, '');
  return `${issue?.path.join('.') || 'body'}: ${message}`.slice(0, 200);
}

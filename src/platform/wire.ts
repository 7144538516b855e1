// Building blocks for the schemas of what other servers answer. Unless told otherwise, an object keeps the fields that it does not name.
import { z } from 'zod';
import { compiled } from './compiled.js';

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

/** Drops the nulls under these keys, or under every key. */
function withoutNulls(value: Fields, keys?: string[]): Fields {
  if (!Object.values(value).includes(null)) return value;
  return Object.fromEntries(
    Object.entries(value).filter(([key, field]) => field !== null || keys?.includes(key) === false),
  );
}

const isTextMap = (value: unknown): boolean =>
  isObject(value) && Object.values(value).every((entry) => entry === null || typeof entry === 'string');

/** An object whose content is not looked at. */
export const anyObject = z.custom<Fields>(isObject, 'expected an object');

/** Labels and the like, where a null entry reads as absent. `z.record` would copy each map, which is slow for 1,000 Nodes. */
export const textMap = z
  .custom<Fields>(isTextMap, 'expected a map of strings')
  .transform((map) => withoutNulls(map) as Record<string, string>);

type Wire = <Of extends Shape, Exact extends Shape = Record<never, never>>(
  optional: Of,
  exact?: Exact,
) => z.ZodType<Flat<Optional<Of> & (keyof Exact extends never ? unknown : z.output<z.ZodObject<Exact>>)>>;

function wireOf(object: (shape: Shape) => z.ZodObject): Wire;
function wireOf(object: (shape: Shape) => z.ZodObject): unknown {
  return (optional: Shape, exact: Shape = {}) => {
    const keys = Object.keys(optional);
    return z.preprocess(
      (value) => (isObject(value) ? withoutNulls(value, keys) : value),
      object(optional).partial().extend(exact),
    );
  };
}

/** An object whose `optional` fields may be absent or null, which reads as absent. The `exact` ones must fit as they are. */
export const wire = wireOf(z.looseObject);

/** The same, but it drops the fields that it does not name. It is for objects that are read by the ten thousand. */
export const wireOnly = wireOf(z.object);

/** An object that Drover writes back or compares in a patch, so that a null in it has to stay a null. */
export function wireWithNulls<Of extends Shape>(optional: Of): z.ZodType<Optional<Of, null>>;
export function wireWithNulls(optional: Shape): z.ZodType {
  return z.looseObject(Object.fromEntries(Object.entries(optional).map(([key, field]) => [key, field.nullish()])));
}

/** Checks a value that Drover writes back against a schema that would drop its nulls, and hands it on as it came. */
export const verbatim = <Value>(schema: z.ZodType<Value>): z.ZodType<Value> =>
  z.custom<Value>((value) => compiled(schema).safeParse(value).success);

/** Says where an answer is wrong. It quotes no value, since that could be a secret. */
export function faultIn({ issues: [issue] }: z.ZodError): string {
  const message = issue?.message.replace(/^Invalid input: /, '');
  return `${issue?.path.join('.') || 'body'}: ${message}`.slice(0, 200);
}

import { z } from 'zod';

const compilations = new WeakMap<z.ZodType, z.ZodType>();

/** The same schema as generated code, which parses faster. Generating it is slow, so the schema should be a constant. */
export function compiled<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  if (!compilations.has(schema)) compilations.set(schema, z.compile(schema));
  return compilations.get(schema) as z.ZodType<Value>;
}

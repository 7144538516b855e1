import { z } from 'zod';

type Shape = z.core.JSONSchema.JSONSchema;

/** Keeps an unquoted number or boolean with its text, since only the schema can say whether `1.40` means text. */
export class BareScalar {
  constructor(
    readonly text: string,
    readonly value: number | boolean,
    readonly fromJson: boolean,
  ) {}
}

const shapes = new WeakMap<z.ZodType, Shape>();

function shapeOf(schema: z.ZodType): Shape {
  const shape = shapes.get(schema) ?? z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  shapes.set(schema, shape);
  return shape;
}

function alternatives(shape: unknown): Shape[] {
  if (typeof shape !== 'object' || shape === null) return [];
  const { anyOf, oneOf, allOf } = shape as Shape;
  return (anyOf ?? oneOf ?? allOf)?.flatMap(alternatives) ?? [shape as Shape];
}

function settleScalar({ text, value, fromJson }: BareScalar, allowed: Shape[]): unknown {
  const types: unknown[] = allowed.flatMap(({ type }) => type ?? 'any');
  const takesText = types.includes('string') || types.includes('any');
  const takesValue = types.some((type) => (type === 'integer' ? 'number' : type) === typeof value);
  if (types.length > 0 && takesText !== takesValue) return takesText && !fromJson ? text : value;
  // Where either will do, or nothing is known, the value stands only if it loses nothing of what was written.
  return String(value) === text ? value : text;
}

function settle(tree: unknown, allowed: Shape[]): unknown {
  if (tree instanceof BareScalar) return settleScalar(tree, allowed);
  // YAML's own timestamps, and the libraries that write them, put a space between date and time.
  if (typeof tree === 'string' && allowed.some(({ format }) => format === 'date-time'))
    return tree.replace(/^([\d-]{10}) /, '$1T');
  if (typeof tree !== 'object' || tree === null) return tree;
  if (Array.isArray(tree)) {
    const ofItems = allowed.flatMap(({ items }) => alternatives(items));
    return tree.map((item) => settle(item, ofItems));
  }
  const ofField = (key: string): Shape[] =>
    allowed.flatMap(({ properties, additionalProperties }) => alternatives(properties?.[key] ?? additionalProperties));
  return Object.fromEntries(Object.entries(tree).map(([key, value]) => [key, settle(value, ofField(key))]));
}

/** Replaces each `BareScalar` in a tree by its text or its value, whichever the schema expects there. */
export const settleScalars = (tree: unknown, schema?: z.ZodType): unknown =>
  settle(tree, schema ? alternatives(shapeOf(schema)) : []);

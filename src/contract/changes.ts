import { z } from 'zod';
import { fields, shown } from './fields.js';
import { suggest } from './nearest.js';

const version = z
  .string({
    error: ({ input }) =>
      typeof input === 'number'
        ? `The number ${input} is ambiguous as a version, since 1.40 and 1.4 are the same number. Write it as text, in quotes.`
        : undefined,
  })
  .trim()
  .max(64)
  .regex(/^[vV]?\d{1,4}\.\d{1,4}(\.\d{1,6})?([_+-][\w.+-]+)?$/, {
    error: ({ input }) => `${shown(input)} is not a version. Write it as 1.35 or 1.35.9.`,
  })
  .overwrite((value) => value.replace(/^v/i, ''));

const changes = [
  fields({
    type: z.literal('kubernetes-version'),
    version: version.describe('The control plane, then the nodes, run this version.'),
  }),
  fields({ type: z.literal('patch') }).describe('Every node has the newest patch of its own minor.'),
] as const;

function unknownType(input: unknown): string {
  const types = changes.map((change) => change.shape.type.value);
  const { type } = input as { type?: unknown };
  if (typeof type === 'string') return `${shown(type)} is not a kind of change. ${suggest(type, types)}`;
  return `Is required. ${suggest('', types)}`;
}

export const changeSchema = z.discriminatedUnion('type', changes, {
  error: (issue) => (issue.code === 'invalid_union' ? unknownType(issue.input) : undefined),
});
export type Change = z.output<typeof changeSchema>;
export type ChangeOf<Type extends Change['type']> = Extract<Change, { type: Type }>;

import type { z } from 'zod';
import { DroverError } from './errors.js';
import { shown } from './fields.js';
import { suggest } from './nearest.js';
import type { FieldError } from './problem.js';

const MOST_ERRORS = 20;
const KINDS: Record<string, string> = {
  array: 'a list',
  object: 'a map of fields',
  record: 'a map',
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      const expected = KINDS[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `Is required. Give ${expected}.`;
      const quote = issue.expected === 'string' && typeof issue.input !== 'object' ? ' Put it in quotes.' : '';
      return `Must be ${expected}, but is ${shown(issue.input)}.${quote}`;
    }
    case 'invalid_value': {
      const choices = suggest(typeof issue.input === 'string' ? issue.input : '', issue.values.map(String));
      return issue.input === undefined ? `Is required. ${choices}` : `${shown(issue.input)} is not allowed. ${choices}`;
    }
    case 'too_small':
      return issue.origin === 'string' || issue.origin === 'array'
        ? 'Is empty. Give a value, or leave the field out.'
        : `Must be at least ${issue.minimum}, but is ${shown(issue.input)}.`;
    case 'too_big':
      if (issue.origin === 'string') return `Is longer than the limit of ${issue.maximum} characters.`;
      if (issue.origin === 'array') return `Has more than the limit of ${issue.maximum} items.`;
      return `Must be at most ${issue.maximum}, but is ${shown(issue.input)}.`;
    default:
      return undefined;
  }
}

const pointerTo = (path: PropertyKey[]): string =>
  path.map((part) => `/${String(part).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

function fieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== 'unrecognized_keys') return [{ pointer: pointerTo(issue.path), message: issue.message }];
  const lines = issue.message.split('\n');
  return issue.keys.map((key, index) => ({
    pointer: pointerTo([...issue.path, key]),
    message: lines[index] ?? issue.message,
  }));
}

/** Returns the parsed value, or throws one error that names every faulty field. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: describe });
  if (result.success) return result.data;
  const errors = result.error.issues.flatMap(fieldErrors).slice(0, MOST_ERRORS);
  const detail = errors.map(({ pointer, message }) =>
    pointer ? `${pointer.slice(1).replaceAll('/', '.')}: ${message}` : message,
  );
  throw new DroverError('invalid', 'INVALID_INPUT', detail.join(' '), { errors });
}

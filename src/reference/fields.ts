import { z } from 'zod';
import { DURATION_PATTERN } from '../contract/duration.js';
import { code, count, described, either, splitDefault, table } from './markdown.js';

export type Shape = z.core.JSONSchema.JSONSchema;

/** More choices than this would widen the column of types, so they follow the meaning. */
const MOST_CHOICES = 3;
const LONGEST_NAME = 253;

export const shapeOf = (schema: z.ZodType): Shape => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

const asShape = (value: unknown): Shape => (typeof value === 'object' && value !== null ? (value as Shape) : {});

export const fieldOf = (shape: Shape, name: string): Shape => asShape(formsOf(shape)[0]?.properties?.[name]);
export const itemOf = (shape: Shape): Shape => asShape(formsOf(shape)[0]?.items);

/** Lists the forms that a value may take, apart from null. */
export function formsOf(shape: Shape): Shape[] {
  const forms = (shape.anyOf ?? shape.oneOf)?.flatMap(formsOf);
  const types = [shape.type].flat();
  return (forms ?? types.map((type) => ({ ...shape, type }))).filter(({ type }) => type !== 'null');
}

const isSecret = ({ properties = {} }: Shape): boolean => ['env', 'file'].includes(Object.keys(properties).join());

function range(least: number | undefined, most: number | undefined): string {
  if (most === undefined || most === Number.MAX_SAFE_INTEGER) return least ? ` (from ${least})` : '';
  return least === undefined ? ` (up to ${count(most)})` : ` (${least} to ${count(most)})`;
}

function nameOf(form: Shape): string {
  const choices = form.enum ?? (form.const === undefined ? [] : [form.const]);
  if (choices.length > 0 && choices.length <= MOST_CHOICES) return either(choices.map(String).map(code));
  if (form.pattern === DURATION_PATTERN.source) return 'duration';
  if (form.format === 'date-time') return 'instant';
  if (form.format === 'date') return 'date';
  if (form.type === 'object') return isSecret(form) ? 'secret' : form.properties ? 'object' : 'map';
  if (form.type === 'array') return 'list';
  return form.maxLength === LONGEST_NAME ? 'name' : String(form.type ?? 'any');
}

function typeOf(form: Shape): string {
  const name = nameOf(form);
  if (name === 'integer') return name + range(form.minimum, form.maximum);
  if (name === 'string') return name + range(undefined, form.maxLength);
  if (name !== 'list') return name;
  const [item = '', another] = new Set(formsOf(itemOf(form)).map(nameOf));
  const items = another ? '' : ` of ${item}${item.startsWith('`') ? '' : 's'}`;
  return `list${items}${range(undefined, form.maxItems)}`;
}

function choicesOf(shape: Shape): string {
  const choices = [shape, itemOf(shape)].flatMap(formsOf).flatMap((form) => form.enum ?? []);
  return choices.length > MOST_CHOICES ? `Values: ${choices.map(String).map(code).join(', ')}.` : '';
}

export interface TableOptions {
  /** Fields whose own fields are listed elsewhere, each with what to show as its type. */
  elsewhere?: Record<string, string>;
  without?: string[];
}

function rowsOf(shape: Shape, options: TableOptions, prefix = ''): string[][] {
  const { elsewhere = {}, without = [] } = options;
  const [{ properties = {}, required = [] } = {}] = formsOf(shape);
  return Object.keys(properties)
    .filter((name) => !without.includes(prefix + name))
    .flatMap((name) => {
      const [field, path] = [fieldOf(shape, name), prefix + name];
      const forms = formsOf(field);
      const { meaning, fallback } = splitDefault(described(`The field ${path}`, field.description));
      const given = field.default === undefined ? fallback : code(field.default as string | number);
      const type = elsewhere[path] ?? either([...new Set(forms.map(typeOf))]);
      const row = [
        code(path),
        type,
        required.includes(name) ? 'required' : given,
        `${meaning} ${path in elsewhere ? '' : choicesOf(field)}`.trim(),
      ];
      if (path in elsewhere || forms.some(isSecret)) return [row];
      return [row, ...rowsOf(field, options, `${path}.`), ...rowsOf(itemOf(field), options, `${path}[].`)];
    });
}

/** Lists the fields of an object that a user writes, and those of the objects within it. */
export const fieldTable = (shape: Shape, options: TableOptions = {}, heading = 'Field'): string =>
  table([heading, 'Type', 'Default', 'Meaning'], rowsOf(shape, options));

/** Lists the fields of an object that Drover writes. They have no defaults, and their own fields are left to /docs. */
export function answerTable(shape: Shape): string {
  const rows = Object.keys(formsOf(shape)[0]?.properties ?? {}).map((name) => {
    const field = fieldOf(shape, name);
    const meaning = `${described(`The field ${name}`, field.description)} ${choicesOf(field)}`;
    return [code(name), either(formsOf(field).map(typeOf)), meaning.trim()];
  });
  return table(['Field', 'Type', 'Meaning'], rows);
}

/** Gives a section for each form of a union whose forms differ in their `type`. */
export const sectionsByType = (union: Shape, marks: string, options: TableOptions = {}): string[] =>
  formsOf(union).flatMap((form) => {
    const type = String(fieldOf(form, 'type').const);
    return [
      `${marks} type: ${type}`,
      described(`The type ${type}`, form.description),
      fieldTable(form, { ...options, without: ['type'] }),
    ];
  });
